// Puts operands into the fields of an array instruction, and fails if one cannot go there.
#pragma once

#include "assembler/value.hpp"
#include "compiler/ir.hpp"

namespace twistor::assembly {

struct ArrayCode : ArrayOp {
  Regions regions = {};
};

// What the second port of local memory can read.
inline bool is_unindexed_memory(const Operand& operand) {
  return operand.is(Type::kMemory) && operand.value.index == 0;
}

int address_offset(const Operand& memory);

void set_a(ArrayCode& op, const Operand& a);
void set_b(ArrayCode& op, const Operand& b);
void set_c(ArrayOp& op, const Operand& c);
void set_d(ArrayCode& op, const Operand& d);

}  // namespace twistor::assembly
