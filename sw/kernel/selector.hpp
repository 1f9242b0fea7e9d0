// Chooses the instructions of a pass.
#pragma once

#include "kernel/code.hpp"
#include "kernel/sweep.hpp"

namespace twistor::kernel {

// The code reaches memory through names that sweep_writer.cpp defines around it.
Code select_instructions(const Sweep& sweep, int pass);

}  // namespace twistor::kernel
