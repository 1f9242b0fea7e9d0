#pragma once

#include <string>
#include <vector>

#include "isa/array_op.hpp"

namespace twistor::assembly {

// Ways to write a legal array instruction with its routing part, shortest first. The last one is the general form.
// Each needs checking by the assembler: it may place an operand elsewhere, and it cannot show unused fields.
std::vector<std::string> array_texts(const ArrayOp& op);

}  // namespace twistor::assembly
