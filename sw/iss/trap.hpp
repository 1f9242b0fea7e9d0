#pragma once

#include "isa/host_registers.hpp"

namespace twistor::iss {

// Thrown where a word faults. Run catches it and ends the run.
struct Trap {
  Fault cause;
};

}  // namespace twistor::iss
