// The programs of asm/NAME/main.s, assembled by the build. Link $(BUILTIN_PROGRAMS) to call these.
#pragma once

#include <string_view>

#include "isa/geometry.hpp"
#include "isa/program.hpp"

namespace twistor {

// The geometry that this build's programs and RTL have.
Geometry built_geometry();

// Throws std::runtime_error if there is no such program, or if it needs other sizes of memory, which it names.
Program builtin_program(std::string_view name);

}  // namespace twistor
