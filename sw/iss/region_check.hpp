#pragma once

#include "isa/program.hpp"
#include "iss/checked_device.hpp"

namespace twistor::iss {

// From now on, the device throws WordError if the program breaks what its regions promise: that an access stays within
// its region's size, and that two regions do not use one word between two separations, unless both only read it.
// A program image has no regions.
void check_regions(const Program& program, CheckedDevice& device);

}  // namespace twistor::iss
