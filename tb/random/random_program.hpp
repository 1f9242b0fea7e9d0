#pragma once

#include <cstdint>
#include <vector>

#include "isa/program.hpp"

namespace twistor::test {

// A legal program that reads nothing undefined and races with no transfer, and the window that it needs.
// Its fields come from the tables of sw/isa. Registers and addresses are drawn from few, so hazards are dense.
struct RandomProgram {
  Program program;
  std::vector<std::uint8_t> memory;
};

// The random part runs `passes` times, each time on what the last has left. For one seed in three it is spread out, to
// make a long program whose pages displace each other.
RandomProgram random_program(const Geometry& geometry, std::uint32_t seed, int passes);

}  // namespace twistor::test
