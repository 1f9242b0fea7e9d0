// One walk over arrays of one shape, as passes over a chunk of rows. What is read at an offset is a plane, which an
// earlier pass has computed once. With local loops, chunks overlap instead: a pass computes all rows that later ones
// read.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "isa/geometry.hpp"
#include "kernel/graph.hpp"

namespace twistor::kernel {

// What a sweep does with the values that it computes. A scalar is stored as the sum over its one pixel.
struct Sink {
  enum Kind : std::uint8_t { kStore, kSum, kGreatest, kCount };

  Kind kind = kStore;
  std::vector<int> values;  // the channels
  Place place;
  int step = -1;  // whose home the place then is, if any
};

// What is known as a sweep starts.
struct Setting {
  const Graph* graph = nullptr;
  Geometry geometry;
  Homes homes = {};

  // Whether a sweep takes it from memory, rather than computing it.
  [[nodiscard]] bool is_given(int step) const;
  [[nodiscard]] bool is_table_read(int number) const;
  [[nodiscard]] std::vector<int> operands(int number) const;  // what a sweep needs for it at the same pixel, or near it
  [[nodiscard]] std::set<int> needed_by(const std::vector<Sink>& sinks) const;
};

// Passes from one to another.
struct Span {
  int first = 0;
  int last = 0;

  [[nodiscard]] bool contains(int pass) const { return first <= pass && pass <= last; }
};

struct Plane {
  enum Kind : std::uint8_t { kInput, kStage, kPlain };  // each has its pitch, and the last no halos

  std::string name = {};
  int words = 1;
  int pass = -1;  // that first stores it, unless it is loaded
  Border border = {};
  int lag = 0;     // rows behind the inputs
  int redone = 0;  // rows that the next chunk has too
  Reach reach = {};
  int history = 0;     // rows that are kept from the chunk before
  Range entries = {};  // a table has a chunk for each
  Span live = {};

  [[nodiscard]] bool is_input() const { return pass < 0; }
  [[nodiscard]] Kind kind() const { return is_input() ? kInput : reach.columns() > 0 ? kStage : kPlain; }
  [[nodiscard]] int chunks() const { return static_cast<int>(entries.high - entries.low + 1); }
  [[nodiscard]] std::string digit_name(int digit, int counter = -1) const;
};

struct Access {
  int plane = 0;
  int counter = -1;  // in a table, the step that `dy` is added to
  int dy = 0;
  int dx = 0;
};

struct Store {
  Access to;
  int value = 0;
  int first_word = 0;
};

// Rows of a buffer. They go to a plane, with one word to a column, or else land as they are for one lag.
struct Load {
  Place place;
  View view;
  int lag = 0;
  int redone = 0;
  int plane = -1;
  int last_words = 1;  // that are used of a column
  int packing = 1;     // 2 if a word takes two bytes, which halves the transfer

  [[nodiscard]] int column_words() const { return view.column_step * place.pixel_words() / packing; }
};

// Reads at computed places around one anchor. A pass leaves the anchors in the plane, and later passes read.
struct Window {
  int source = 0;
  int anchor_y = 0;
  int anchor_x = 0;
  int plane = 0;
  Reach reach = {};
};

struct Pass {
  std::vector<Store> stores;
  int lag = 0;
  int redone = 0;
  std::map<int, int> uses = {};                    // of each step that it needs
  std::map<int, std::pair<int, int>> landed = {};  // by step: its load, and its first number in a column
  std::set<std::pair<int, int>> touched = {};      // planes, each with the counter of an access
};

class Sweep {
 public:
  Sweep(Setting setting, Shape domain, const std::vector<Sink>& ends);

  [[nodiscard]] const Table<Step>& steps() const { return setting_.graph->steps; }
  [[nodiscard]] const Place& home(int step) const { return setting_.homes.at(step); }
  [[nodiscard]] bool is_given(int step) const { return setting_.is_given(step); }
  [[nodiscard]] bool is_offset(int step) const { return steps()[step].is(Operation::kOffset) && !is_given(step); }
  [[nodiscard]] std::vector<int> operands(int step) const { return setting_.operands(step); }
  [[nodiscard]] bool is_fetched(int step) const;
  [[nodiscard]] std::vector<int> read_in_pass(int step) const;
  [[nodiscard]] std::optional<Access> access(int pass, int step) const;  // if this pass finds the step in a plane
  [[nodiscard]] int pass_of(const Window& window) const { return planes.at(window.plane).pass; }
  [[nodiscard]] int loop_around(int pass) const;  // the innermost, or -1
  [[nodiscard]] bool uses_coordinate(int pass, int axis) const;
  [[nodiscard]] int table_length(int number) const;
  [[nodiscard]] int column_words(const Sink& sink) const;
  [[nodiscard]] int bins(const Sink& sink) const;  // whole groups of them, as lib/stencil_folds.s takes

  Shape shape;
  Table<Sink> sinks;
  std::map<int, Plane> planes;  // by step; those of windows and tables have numbers beyond all steps
  Table<Load> loads;
  Table<Window> windows;
  std::map<int, int> window_of;  // by step

  // Without loops, they come in pairs of one lag. The first finds the anchors for the second, and is empty if there are
  // none. The last feeds the sinks.
  Table<Pass> passes;

  bool has_loops = false;
  std::map<int, Span> loops;         // by step
  std::map<int, int> first_entries;  // by loop: the first plane of its table

  std::map<int, int> scalars;  // by step: its first word among them
  int scalar_words = 0;
  std::map<int, int> table_starts;  // by step; each word of a wide table follows the other
  std::vector<int> tables;          // a step that reads each
  int table_words = 0;
  Reach reach;  // in columns of the inputs

 private:
  [[nodiscard]] Load load_of(int number) const;
  void add_leaf(int step, const Reach& need);
  void add_table(int number);
  void count_uses(int pass);
  void count_use(int pass, int step);
  void drop_needless_planes();
  void settle_reads(int pass);
  void land(Pass& reader, int step);
  void find_lives();

  Setting setting_;
};

// Gives the sweep its passes, loops and windows, and all planes but those of its inputs.
void arrange_passes(Sweep& sweep, const Needs& needs);

}  // namespace twistor::kernel
