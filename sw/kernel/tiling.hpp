// How a sweep runs: the size of a chunk, where everything is in local memory, and its instructions.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "kernel/code.hpp"
#include "kernel/sweep.hpp"

namespace twistor::kernel {

struct Tiling {
  int block = 0;  // the most columns in a PE
  int rows = 0;

  // Planes of a kind have one pitch, so that one pointer serves them all.
  struct Rows {
    int pitch = 0;
    int left_halo = 0;
  };
  std::array<Rows, 3> kinds = {};

  [[nodiscard]] int pitch(const Plane& plane) const { return kinds.at(plane.kind()).pitch; }
  [[nodiscard]] int chunk_words(const Plane& plane) const {
    return (plane.history + rows + plane.redone) * pitch(plane);
  }

  // Addresses.
  std::map<int, int> planes = {};  // of the first digit's, which the others follow
  Table<int> loads = {};           // of those that have no plane
  Table<int> outputs = {};         // by sink
  Table<int> totals = {};          // by sink: what it keeps from chunk to chunk
  int scalars = 0;
  int spilled = 0;
  int spilled_words = 0;
  Table<int> boxes = {};      // by window
  Table<int> box_words = {};  // by window
  int end = 0;

  int side_words = 0;  // loads and outputs, which are there twice
};

// Overlapping a longer loop gains little, and takes many words.
inline constexpr int kLongestOverlapped = 200;

// In a loop, the words after a window's boxes say what they hold.
inline constexpr int kWordsAboutBox = 4;

// Whether a pass has its instructions once for each column of a block, which spares a loop for each.
bool unrolls_columns(const Sweep& sweep, int pass, const Code& code, int block);

// A sweep with all that is needed to write it.
struct Schedule {
  // Chooses the instructions, and the tiling with the least estimated time.
  Schedule(Sweep walk, const Geometry& geometry, bool serves_any_size);

  Sweep sweep;
  Table<Code> codes;  // by pass
  Tiling tiling;
  std::string refusal;      // why it does not fit, or empty
  double cycles = 0;        // an estimate
  double least_cycles = 0;  // what its instructions or its transfers alone would take
};

// The code reaches memory through names that sweep_writer.cpp defines around it.
Code select_instructions(const Sweep& sweep, int pass);

// A sink that keeps a step in memory of its own.
Sink scratch_sink(const Graph& graph, int step);

// As one sweep or several. Throws KernelError, with the user's line, if a single operation is too large.
std::vector<Schedule> schedules_for(const Setting& setting, Shape shape, const std::vector<Sink>& sinks,
                                    bool serves_any_size);

}  // namespace twistor::kernel
