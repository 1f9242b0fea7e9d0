// One walk over arrays of one shape, as passes over a chunk of rows. What is read at an offset is a plane, which an
// earlier pass has computed once.
#pragma once

#include <map>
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

// Pixels on each side of one.
struct Reach {
  int above = 0;
  int below = 0;
  int left = 0;
  int right = 0;

  void include(const Reach& other);
};

struct Plane {
  std::string name;
  int words = 1;
  int pass = -1;  // that stores it, unless it is loaded
  Border border = {};
  int lag = 0;  // rows behind the inputs
  Reach reach = {};
  int history = 0;  // rows that are kept from the chunk before

  [[nodiscard]] bool is_input() const { return pass < 0; }
  [[nodiscard]] bool is_read_across_rows() const { return reach.above + reach.below > 0; }
  [[nodiscard]] std::string digit_name(int digit) const;
};

// Rows of a buffer. They go to a plane, with one word to a column, or else land as they are for one lag.
struct Load {
  Place place;
  View view;
  int lag = 0;
  int plane = -1;
  int last_words = 1;  // that are used of a column

  [[nodiscard]] int column_words() const { return view.column_step * place.pixel_words(); }
};

// Reads at computed places around one anchor. A pass leaves the anchors in the plane, and the next pass reads.
struct Window {
  int source = 0;
  int anchor_y = 0;
  int anchor_x = 0;
  int pass = 0;
  int plane = 0;
  Reach reach = {};
};

struct Pass {
  std::vector<int> planes;                    // the steps that it stores
  std::map<int, int> uses;                    // of each step that it needs
  std::map<int, std::pair<int, int>> landed;  // by step: its load, and its first word in a column
  int lag = 0;
};

class Sweep {
 public:
  Sweep(Setting setting, Shape domain, const std::vector<Sink>& ends);

  [[nodiscard]] const Table<Step>& steps() const { return setting_.graph->steps; }
  [[nodiscard]] const Place& home(int step) const { return setting_.homes.at(step); }
  [[nodiscard]] bool is_given(int step) const { return setting_.is_given(step); }
  [[nodiscard]] bool is_offset(int step) const { return steps()[step].is(Operation::kOffset) && !is_given(step); }
  [[nodiscard]] bool is_stored_before(int pass, int step) const {
    return planes.contains(step) && planes.at(step).pass < pass;
  }
  // Whether this pass finds the step in a plane.
  [[nodiscard]] bool reads(int pass, int step) const { return is_stored_before(pass, step) || is_offset(step); }
  [[nodiscard]] int plane_read(int pass, int step) const {
    return is_stored_before(pass, step) ? step : steps()[step].arguments[0];
  }
  [[nodiscard]] int table_length(int number) const;
  [[nodiscard]] int column_words(const Sink& sink) const;
  [[nodiscard]] int bins(const Sink& sink) const;  // whole groups of them, as lib/stencil_folds.s takes

  Shape shape;
  Table<Sink> sinks;
  std::map<int, Plane> planes;  // by step; a window's has a number beyond all steps
  Table<Load> loads;
  Table<Window> windows;
  std::map<int, int> window_of;  // by step

  // They come in pairs of one lag. The first finds the anchors for the second, and is empty if there are none. The last
  // feeds the sinks.
  Table<Pass> passes;

  std::map<int, int> scalars;  // by step: its first word among them
  int scalar_words = 0;
  std::map<int, int> table_starts;  // by step; each word of a wide table follows the other
  std::vector<int> tables;          // a step that reads each
  int table_words = 0;
  Reach reach;  // in columns of the inputs

 private:
  [[nodiscard]] bool is_fetched(int step) const;
  [[nodiscard]] std::vector<int> read_in_pass(int step) const;
  [[nodiscard]] Reach reach_of_read(int number) const;
  [[nodiscard]] Load load_of(int number) const;
  void add_leaf(int step);
  void add_table(int number);
  void add_plane(int step, int pass);
  void add_to_window(int step, int pass);
  std::map<int, int> find_earliest_passes(const std::set<int>& needed);
  [[nodiscard]] std::map<int, int> costs_of(const std::set<int>& needed, const std::set<int>& shifted) const;
  void want_operands(int step, std::map<int, std::set<int>>& wanted);
  void assign_passes(const std::set<int>& needed);
  void count_uses(int pass);
  void count_use(int pass, int step);
  void drop_needless_planes();
  void settle_reads(int pass);

  Setting setting_;
};

}  // namespace twistor::kernel
