// The size of a chunk, and where everything is in local memory.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "kernel/code.hpp"
#include "kernel/sweep.hpp"

namespace twistor::kernel {

struct Tiling {
  int block = 0;  // the most columns in a PE
  int rows = 0;

  // Inputs have one pitch, and stages another, so that one pointer serves each kind.
  struct Rows {
    int pitch = 0;
    int left_halo = 0;
  };
  Rows inputs = {};
  Rows stages = {};

  // Addresses.
  std::map<int, int> planes = {};  // of the first digit's, which the others follow
  Table<int> loads = {};           // of those that have no plane
  Table<int> outputs = {};         // by sink
  Table<int> totals = {};          // by sink: what it keeps from chunk to chunk
  int scalars = 0;
  int spilled = 0;
  Table<int> boxes = {};  // by window, and then their end

  int side_words = 0;  // loads and outputs, which are there twice
};

// Overlapping a longer loop gains little, and takes many words.
inline constexpr int kLongestOverlapped = 200;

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

}  // namespace twistor::kernel
