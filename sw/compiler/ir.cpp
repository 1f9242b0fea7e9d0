#include "compiler/ir.hpp"

#include <algorithm>
#include <map>

namespace twistor::compiler {
namespace {

bool is_memory(ScalarOp op) { return effects_of(op).data_bytes != 0; }

int base_field(Reg reg) { return reg == kNoReg ? 0 : reg - kBaseRegisterBias; }
int wrapped_offset(int offset) { return sign_extend(static_cast<std::uint32_t>(offset), kOffsetBits); }

}  // namespace

bool Op::orders_local_memory() const {
  const bool to_data = static_cast<TransferMode>(kShiftField.get(bits)) == TransferMode::kControl;
  return is_barrier() || is(ScalarOp::kStage) || is(ScalarOp::kDmawait) || (is_transfer() && !to_data);
}

std::optional<Access> Op::access(std::size_t port) const {
  if (!is_array()) {
    if (port != 0 || !is_memory(scalar)) return std::nullopt;
    return Access{effects_of(scalar).stores, regs[kBaseA], kNoReg, signed_immediate(bits)};
  }
  const ArrayEffects effects = effects_of(array);
  if (port == 0 && effects.reads_second_port) return Access{false, regs[kBaseA], kNoReg, array.a_offset, regions[port]};
  if (port == 1 && effects.reads_first_port) {
    return Access{false, regs[kBaseB], regs[kIndexB], array.b_offset(), regions[port]};
  }
  if (port == 2 && effects.writes_memory) {
    return Access{true, regs[kBaseD], regs[kIndexD], array.d_offset, regions[port]};
  }
  return std::nullopt;
}

void Op::move_address(std::size_t port, int distance) {
  if (!is_array()) {
    bits = (bits & ~kImmediateField.mask()) | kImmediateField.put(signed_immediate(bits) + distance);
  } else if (port == 1) {
    array.set_b_address(0, array.b_offset() + distance);
  } else {
    int& offset = port == 0 ? array.a_offset : array.d_offset;
    offset = wrapped_offset(offset + distance);
  }
}

bool Op::reads_state(Reg state) const {
  if (!is_array()) return state == kHiLo && effects_of(scalar).reads_hi_lo;
  const ArrayEffects effects = effects_of(array);
  return state == kAcc     ? effects.reads_acc
         : state == kFlags ? effects.reads_flags
                           : state == kRouting && effects.reads_rr;
}

bool Op::writes_state(Reg state) const {
  if (!is_array()) return state == kHiLo && effects_of(scalar).writes_hi_lo;
  const ArrayEffects effects = effects_of(array);
  return state == kAcc     ? effects.writes_acc
         : state == kFlags ? effects.writes_flags
                           : state == kRouting && effects.writes_rr;
}

std::vector<Reg> Op::reads() const {
  std::vector<Reg> all;
  for (const Slot slot : kReadSlots) {
    if (regs[slot] != kNoReg) all.push_back(regs[slot]);
  }
  if (keeps_some) all.push_back(regs[kSlotD]);
  for (Reg state = kAcc; state < kFirstValue; ++state) {
    if (reads_state(state)) all.push_back(state);
  }
  return all;
}

std::vector<Reg> Op::writes() const {
  std::vector<Reg> all;
  if (regs[kSlotD] != kNoReg) all.push_back(regs[kSlotD]);
  for (Reg state = kAcc; state < kFirstValue; ++state) {
    if (writes_state(state)) all.push_back(state);
  }
  return all;
}

Op array_op(const ArrayOp& op, const Regions& regions) {
  Op result{.form = Op::Form::kArray, .array = op, .regions = regions};
  auto& regs = result.regs;
  regs[kSlotA] = pe_reg(op.a_reg);
  regs[kBaseA] = base_reg(op.a_base);
  if (op.b_kind == BKind::kRegister) regs[kSlotB] = pe_reg(op.b_value);
  if (op.b_kind == BKind::kScalar) regs[kSlotB] = op.b_value;
  if (op.b_kind == BKind::kMemory) regs[kBaseB] = base_reg(op.b_value >> kOffsetBits);
  regs[kIndexB] = pe_reg(op.b_index);
  if (op.c_kind != CKind::kConstant) regs[kSlotC] = op.c_kind == CKind::kScalar ? op.c_value : pe_reg(op.c_value);
  regs[kSlotD] = pe_reg(op.d_reg);
  regs[kBaseD] = base_reg(op.d_base);
  regs[kIndexD] = pe_reg(op.d_index);
  result.keeps_some = op.d_reg != 0 && effects_of(op).is_predicated;
  return result;
}

Op scalar_op(std::uint32_t bits, Reg rd, Reg rs, Reg rt) {
  const ScalarOp op = decode_scalar(bits)->op;
  return effects_of(op).writes_rt ? scalar_op(op, rt, rs, kNoReg, bits) : scalar_op(op, rd, rs, rt, bits);
}

Op scalar_op(ScalarOp op, Reg result, Reg rs, Reg rt, std::uint32_t low_bits) {
  Op made{.scalar = op, .bits = scalar_instruction(op).pattern.match | low_bits};
  made.regs[is_memory(op) ? kBaseA : kSlotA] = rs;
  made.regs[kSlotB] = rt;
  made.regs[kSlotD] = result;
  return made;
}

ArrayOp array_half(const Op& op) {
  const auto number = [&](Slot slot) { return op.regs[slot] % kRegisters; };
  ArrayOp half = op.array;
  half.a_reg = number(kSlotA);
  half.a_base = base_field(op.regs[kBaseA]);
  if (half.b_kind == BKind::kRegister || half.b_kind == BKind::kScalar) half.b_value = number(kSlotB);
  if (half.b_kind == BKind::kMemory) half.set_b_address(base_field(op.regs[kBaseB]), half.b_offset());
  half.b_index = number(kIndexB);
  if (half.c_kind != CKind::kConstant) half.c_value = number(kSlotC);
  half.d_reg = number(kSlotD);
  half.d_base = base_field(op.regs[kBaseD]);
  half.d_index = number(kIndexD);
  return half;
}

std::uint32_t scalar_half(const Op& op) {
  return op.bits | kRsField.put(op.regs[kSlotA] | op.regs[kBaseA]) | kRtField.put(op.regs[kSlotB]) |
         (effects_of(op.scalar).writes_rt ? kRtField : kRdField).put(op.regs[kSlotD]);
}

bool Procedure::makes_calls() const {
  return std::ranges::any_of(
      blocks, [](const Block& block) { return block.exit == Exit::kCall || block.exit == Exit::kCallPlain; });
}

Table<std::vector<int>> Procedure::successors() const {
  std::map<Label, int> places;
  for (int index = 0; index < blocks.count(); ++index) places[blocks[index].label] = index;
  Table<std::vector<int>> all;
  for (int index = 0; index < blocks.count(); ++index) {
    const Block& block = blocks[index];
    std::vector<int>& next = all.emplace_back();
    if (block.exit == Exit::kJump || block.exit == Exit::kBranch) next.push_back(places.at(block.target));
    if (block.exit == Exit::kRepeat) next.push_back(index);
    if (block.exit == Exit::kLoop && block.trips.least == 0) next.push_back(index + 2);
    if (block.exit != Exit::kJump && block.exit != Exit::kReturn && block.exit != Exit::kHalt &&
        block.exit != Exit::kUnwind)
      next.push_back(index + 1);
  }
  return all;
}

Reg Module::add_value(ValueInfo info) {
  values.push_back(std::move(info));
  return values.count() - 1;
}

File Module::file_of(Reg reg) const {
  if (is_value(reg)) return values[reg].file;
  return reg < kFirstPeRegister ? File::kScalar : File::kVector;
}

}  // namespace twistor::compiler
