// Chooses the instructions of a pass.
#pragma once

#include <string>

#include "kernel/code.hpp"
#include "kernel/pipeline.hpp"

namespace twistor::kernel {

// The code reads and writes memory through functions that its surroundings define: `NAME(dy, dx)` for each digit of a
// plane, and `outputN(digit)` for result N.
Code select_instructions(const Pipeline& pipeline, int pass);

// The name of one digit of a plane.
std::string digit_name(const Pipeline& pipeline, int step, int digit);

}  // namespace twistor::kernel
