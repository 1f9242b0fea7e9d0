// What each instruction reads and writes. The compiler orders instructions by this, and the model times them by it.
#pragma once

#include <cstdint>

#include "isa/array_op.hpp"
#include "isa/scalar_op.hpp"
#include "isa/timing.hpp"

namespace twistor {

struct ScalarEffects {
  bool reads_rs = false;
  bool reads_rt = false;
  bool writes_rt = false;
  bool writes_rd = false;
  bool links = false;  // writes $ra, which no field names
  bool reads_hi_lo = false;
  bool writes_hi_lo = false;
  bool stores = false;
  std::uint8_t data_bytes = 0;  // that it loads or stores
  std::uint8_t latency = 1;     // the cycles until a scalar instruction can use its result
};

constexpr ScalarEffects derive_effects(const ScalarInstruction& instruction) {
  using enum ScalarOp;
  const auto is = [&](auto... ops) { return ((instruction.op == ops) || ...); };
  const ScalarOperands& operands = instruction.operands;

  ScalarEffects effects;
  effects.stores = is(kSb, kSh, kSw);
  effects.data_bytes = is(kLw, kSw) ? 4 : is(kLh, kLhu, kSh) ? 2 : is(kLb, kLbu, kSb) ? 1 : 0;
  effects.reads_rs = operands.has(ScalarOperand::kRs) || operands.has(ScalarOperand::kAddress);
  effects.writes_rt =
      operands.has(ScalarOperand::kRt) && *operands.begin() == ScalarOperand::kRt && !effects.stores && !is(kMtc2);
  effects.reads_rt = operands.has(ScalarOperand::kRt) && !effects.writes_rt;
  effects.writes_rd = operands.has(ScalarOperand::kRd);
  effects.links = is(kJal, kBltzal, kBgezal);
  effects.reads_hi_lo = is(kMfhi, kMflo, kMthi, kMtlo);  // a move to one of the two keeps the other
  effects.writes_hi_lo = is(kMult, kMultu, kDiv, kDivu, kMthi, kMtlo);
  if (is(kMfc2) || (effects.data_bytes != 0 && !effects.stores)) effects.latency += kLoadUsePenalty;
  if (is(kMult, kMultu)) effects.latency += kMultiplyCycles;
  if (is(kDiv, kDivu)) effects.latency += kDivideCycles;
  return effects;
}

inline constexpr auto kScalarEffects = [] {
  std::array<ScalarEffects, kScalarInstructions.size()> table;
  for (std::size_t row = 0; row < table.size(); ++row) table[row] = derive_effects(kScalarInstructions[row]);
  return table;
}();

constexpr const ScalarEffects& effects_of(ScalarOp op) { return kScalarEffects[static_cast<std::size_t>(op)]; }

// Beside the registers, which its fields name.
struct ArrayEffects {
  bool reads_second_port = false;  // of local memory: operand a, or `route`
  bool reads_first_port = false;   // operand b, which shares it with stores
  bool writes_memory = false;
  bool is_predicated = false;  // PEs in which its condition fails keep their destination
  bool reads_acc = false;
  bool writes_acc = false;
  bool reads_flags = false;
  bool writes_flags = false;
  bool reads_rr = false;
  bool writes_rr = false;
  bool looks_up = false;
  bool writes_table = false;
  bool uses_rr_or_table = false;
  bool queues_result = false;
  bool by_columns = false;  // then one for each column
};

// For an instruction whose unused fields have their default values.
constexpr ArrayEffects effects_of(const ArrayOp& op) {
  const bool votes = op.kind == Kind::kAny || op.kind == Kind::kAll || op.kind == Kind::kFirst;
  return {.reads_second_port = op.a_kind == AKind::kMemory || op.route == Route::kMemory,
          .reads_first_port = op.b_kind == BKind::kMemory,
          .writes_memory = op.store,
          .is_predicated = op.kind == Kind::kCompute && op.cond != Cond::kAlways && op.alu != Alu::kSelect,
          .reads_acc = op.start == Start::kAcc || op.start == Start::kCarry,
          .writes_acc = op.kind == Kind::kCompute,
          .reads_flags = op.cond != Cond::kAlways || op.flags == Flags::kAnd || op.flags == Flags::kOr,
          .writes_flags = op.flags != Flags::kKeep,
          .reads_rr = op.b_kind == BKind::kRoute || op.route == Route::kShift,
          .writes_rr = op.route != Route::kNone,
          .looks_up = op.route == Route::kLookup,
          .writes_table = op.kind == Kind::kTableWrite,
          .uses_rr_or_table = op.b_kind == BKind::kRoute || op.route != Route::kNone || op.kind == Kind::kTableWrite,
          .queues_result = votes || op.tree != Tree::kNone,
          .by_columns = op.tree == Tree::kColumns};
}

}  // namespace twistor
