#include "assembler/array_operands.hpp"

namespace twistor::assembly {

int address_offset(const Operand& memory) {
  const Operand offset{number_value(memory.value.number), memory.where};
  return static_cast<int>(offset.signed_bits(kOffsetBits, "the offset"));
}

void set_a(ArrayCode& op, const Operand& a) {
  if (a.is(Type::kVector)) {
    op.a_reg = a.value.reg;
  } else if (a.is(Type::kId)) {
    op.a_kind = AKind::kId;
  } else if (is_unindexed_memory(a)) {
    op.a_kind = AKind::kMemory;
    op.a_base = a.value.base;
    op.a_offset = address_offset(a);
    op.regions[0] = a.value.region;
  } else {
    a.reject("a PE register, `id` or memory without an index as operand a");
  }
}

void set_b(ArrayCode& op, const Operand& b) {
  switch (b.value.type) {
    case Type::kVector:
    case Type::kScalar:
      op.b_kind = b.is(Type::kVector) ? BKind::kRegister : BKind::kScalar;
      op.b_value = b.value.reg;
      break;
    case Type::kMemory:
      op.b_kind = BKind::kMemory;
      op.set_b_address(b.value.base, address_offset(b));
      op.b_index = b.value.index;
      op.regions[1] = b.value.region;
      break;
    case Type::kNumber:
      op.b_kind = BKind::kConstant;
      op.b_value = static_cast<std::uint16_t>(b.any_bits(kOperandBits, "a constant b"));
      break;
    case Type::kRouting:
      op.b_kind = BKind::kRoute;
      op.direction = static_cast<Direction>(b.value.reg);
      break;
    default:
      b.reject("a register, memory, a constant, `rr` or a neighbour as operand b");
  }
}

void set_c(ArrayOp& op, const Operand& c) {
  if (c.is(Type::kNumber)) {
    op.c_value = static_cast<int>(c.signed_bits(kFactorBits, "a constant c"));
  } else if (c.is(Type::kScalar) || (c.is(Type::kVector) && (c.value.reg < kNarrowRegisters || c.is_named()))) {
    op.c_kind = c.is(Type::kScalar) ? CKind::kScalar : CKind::kRegister;
    op.c_value = c.value.reg;
  } else {
    c.reject("one of `v0`..`v15`, a constant or a scalar register as operand c");
  }
}

void set_d(ArrayCode& op, const Operand& d) {
  if (d.is(Type::kMemory) || d.is(Type::kBoth)) {
    op.store = true;
    op.d_base = d.value.base;
    op.d_offset = address_offset(d);
    op.d_index = d.value.index;
    op.regions[2] = d.value.region;
  } else if (d.is(Type::kSum) || d.is(Type::kColumns)) {
    op.tree = d.is(Type::kSum) ? Tree::kSum : Tree::kColumns;
  } else if (!d.is(Type::kVector) && !d.is(Type::kAcc)) {
    d.reject("a PE register, memory, `acc`, `sum` or `columns` as the destination");
  }
  op.d_reg = d.value.reg;
}

}  // namespace twistor::assembly
