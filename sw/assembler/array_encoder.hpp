#pragma once

#include <optional>

#include "assembler/array_operands.hpp"
#include "assembler/part.hpp"
#include "isa/array_op.hpp"

namespace twistor::assembly {

// The array half of a word, from its array instruction and its routing part.
ArrayCode encode_array(const std::optional<Part>& instruction, const std::optional<Part>& routing);

}  // namespace twistor::assembly
