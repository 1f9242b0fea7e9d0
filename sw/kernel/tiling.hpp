// The size of a chunk, and where everything is in local memory.
#pragma once

#include <map>
#include <vector>

#include "isa/geometry.hpp"
#include "kernel/pipeline.hpp"

namespace twistor::kernel {

struct Tiling {
  int block = 0;  // the most columns in a PE
  int rows = 0;
  int reach_left = 0;
  int reach_right = 0;

  // Inputs have one pitch, and stages another, so that one pointer serves each kind.
  struct Rows {
    int pitch = 0;
    int left_halo = 0;
  };
  Rows inputs = {};
  Rows stages = {};

  std::map<int, std::vector<int>> planes = {};  // by step: the address of each digit's plane
  std::vector<int> results = {};
  int side_words = 0;  // inputs and results, which are there twice
  int spilled = 0;     // an address
  int words = 0;
};

// The tiling with the least estimated time. Throws KernelError if none fits.
Tiling choose_tiling(const Pipeline& pipeline, int instructions, int spilled_words, const Geometry& geometry);

}  // namespace twistor::kernel
