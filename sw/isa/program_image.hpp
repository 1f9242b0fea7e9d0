// Programs as files. docs/internals/encodings.md has the format.
#pragma once

#include <string>
#include <string_view>

#include "isa/program.hpp"

namespace twistor {

// True if the bytes start as an image does, so that they cannot be source text.
bool is_program_image(std::string_view bytes);

std::string write_program_image(const Program& program);

// Throws std::runtime_error with the cause if the image is damaged or of another version.
Program read_program_image(std::string_view bytes);

// C source that defines `const struct twistor_program NAME` for the driver, and a macro for each data label.
// Throws std::runtime_error if `name` is no C identifier.
std::string write_program_c(const Program& program, std::string_view name);

}  // namespace twistor
