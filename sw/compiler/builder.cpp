#include "compiler/builder.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

namespace twistor::compiler {
namespace {

bool fits_signed(std::int64_t constant) { return constant >= -0x8000 && constant <= 0x7fff; }
bool fits_unsigned(std::int64_t constant) { return constant >= 0 && constant <= 0xffff; }

bool commutes(Arithmetic operation) {
  using enum Arithmetic;
  return operation == kAdd || operation == kMultiply || operation == kAnd || operation == kOr || operation == kXor ||
         operation == kMin || operation == kMax;
}

Comparison mirrored(Comparison comparison) {
  using enum Comparison;
  constexpr std::array kMirrors = {kEqual, kUnequal, kGreater, kLessEqual, kLess, kGreaterEqual};
  return kMirrors.at(static_cast<std::size_t>(comparison));
}

}  // namespace

std::vector<Op> constant_ops(Reg scalar, std::int32_t constant) {
  using enum ScalarOp;
  const std::uint32_t low = kImmediateField.put(constant);
  if (fits_signed(constant)) return {scalar_op(kAddiu, scalar, kNoReg, kNoReg, low)};
  if (fits_unsigned(constant)) return {scalar_op(kOri, scalar, kNoReg, kNoReg, low)};
  const Op upper = scalar_op(kLui, scalar, kNoReg, kNoReg, kImmediateField.put(constant >> kImmediateField.bits));
  if (low == 0) return {upper};
  return {upper, scalar_op(kOri, scalar, scalar, kNoReg, low)};
}

Builder::Builder(Module& module, int procedure) : module_(&module), procedure_(procedure) {
  blocks().clear();
  place(new_label());
}

Reg Builder::temporary(File file) {
  return module_->add_value({.file = file, .procedure = procedure_, .origin = origin_});
}

void Builder::emit(Op op) {
  op.origin = origin_;
  ops().push_back(op);
}

void Builder::declare(Reg value) {
  Op op{.form = Op::Form::kDeclare};
  op.regs[kSlotD] = value;
  emit(op);
}

void Builder::assign(Reg scalar, Source source) {
  if (source.is_constant()) {
    for (const Op& op : constant_ops(scalar, source.constant)) emit(op);
  } else {
    emit(scalar_op(ScalarOp::kOr, scalar, source.reg));
    ops().back().is_copy = true;
  }
}

void Builder::assign_any(Reg result, Source source) {
  if (module_->file_of(result) == File::kScalar) return assign(result, source);
  const bool is_copy = module_->file_of(source.reg) == File::kVector;
  Op op = array_op({.kind = Kind::kCompute,
                    .b_kind = source.is_constant() ? BKind::kConstant
                              : is_copy            ? BKind::kRegister
                                                   : BKind::kScalar,
                    .b_value = static_cast<std::uint16_t>(source.constant),
                    .c_value = 1});
  op.regs[kSlotB] = source.reg;
  op.regs[kSlotD] = result;
  op.is_copy = is_copy;
  emit(op);
}

Reg Builder::in_register(Source source) {
  if (!source.is_constant() || source.constant == 0) return source.reg;
  const Reg result = temporary();
  assign(result, source);
  return result;
}

Source Builder::result_of(ScalarOp op, Reg rs, Reg rt, std::uint32_t low_bits) {
  const Reg result = temporary();
  emit(scalar_op(op, result, rs, rt, low_bits));
  return {result};
}

Source Builder::load(ScalarOp op, Reg base, int offset) {
  return result_of(op, base, kNoReg, kImmediateField.put(offset));
}

Source Builder::through_hi_lo(ScalarOp op, ScalarOp fetch, Reg left, Reg right) {
  emit(scalar_op(op, kNoReg, left, right));
  const Source result = result_of(fetch, kNoReg, kNoReg);
  ops().back().borrows_hi_lo = true;
  return result;
}

// Below zero, x // d is ~(~x // d), and x % d is d + ~(~x % d).
Source Builder::divide(Arithmetic operation, Reg left, Reg right) {
  using enum ScalarOp;
  const Reg sign = result_of(kSra, kNoReg, left, kShiftField.put(31)).reg;
  const bool is_quotient = operation == Arithmetic::kDivide;
  const Reg folded = through_hi_lo(kDivu, is_quotient ? kMflo : kMfhi, result_of(kXor, left, sign).reg, right).reg;
  const Source unfolded = result_of(kXor, folded, sign);
  return is_quotient ? unfolded : result_of(kAddu, unfolded.reg, result_of(kAnd, right, sign).reg);
}

std::optional<Source> Builder::compute_with_constant(Arithmetic operation, Reg left, std::int32_t right) {
  using enum ScalarOp;
  const auto immediate = [&](bool fits, ScalarOp op, std::int64_t constant) {
    return fits ? std::optional(result_of(op, left, kNoReg, kImmediateField.put(constant))) : std::nullopt;
  };
  const auto shift = [&](bool fits, ScalarOp op, int bits) {
    return fits ? std::optional(result_of(op, kNoReg, left, kShiftField.put(bits))) : std::nullopt;
  };
  const bool is_power = right > 0 && std::has_single_bit(static_cast<unsigned>(right));
  const int exponent = std::countr_zero(static_cast<unsigned>(right));
  // clang-format off
  switch (operation) {
    case Arithmetic::kAdd: return immediate(fits_signed(right), kAddiu, right);
    case Arithmetic::kSubtract: return immediate(fits_signed(-std::int64_t{right}), kAddiu, -std::int64_t{right});
    case Arithmetic::kMultiply: return shift(is_power, kSll, exponent);
    case Arithmetic::kDivide: return shift(is_power, kSra, exponent);
    case Arithmetic::kModulo: return is_power ? std::optional(compute(Arithmetic::kAnd, {left}, {kNoReg, right - 1})) : std::nullopt;
    case Arithmetic::kAnd: return immediate(fits_unsigned(right), kAndi, right);
    case Arithmetic::kOr: return immediate(fits_unsigned(right), kOri, right);
    case Arithmetic::kXor: return immediate(fits_unsigned(right), kXori, right);
    case Arithmetic::kShiftLeft: return shift(true, kSll, right);
    case Arithmetic::kShiftRight: return shift(true, kSra, right);
    case Arithmetic::kLess: return immediate(fits_signed(right), kSlti, right);
    case Arithmetic::kBelow: return immediate(fits_signed(right), kSltiu, right);
    case Arithmetic::kDivideUnsigned: return shift(is_power, kSrl, exponent);
    case Arithmetic::kMax: return right == 0 ? std::optional(result_of(kAnd, left, result_of(kNor, shift(true, kSra, 31)->reg, kNoReg).reg)) : std::nullopt;
    default: return std::nullopt;
  }
  // clang-format on
}

Source Builder::compute(Arithmetic operation, Source left, Source right) {
  using enum ScalarOp;
  if (left.is_constant() && commutes(operation)) std::swap(left, right);
  const Reg a = in_register(left);
  if (right.is_constant()) {
    if (const auto result = compute_with_constant(operation, a, right.constant)) return *result;
  }
  const Reg b = in_register(right);
  // clang-format off
  switch (operation) {
    case Arithmetic::kAdd: return result_of(kAddu, a, b);
    case Arithmetic::kSubtract: return result_of(kSubu, a, b);
    case Arithmetic::kMultiply: return through_hi_lo(kMultu, kMflo, a, b);
    case Arithmetic::kDivide:
    case Arithmetic::kModulo: return divide(operation, a, b);
    case Arithmetic::kAnd: return result_of(kAnd, a, b);
    case Arithmetic::kOr: return result_of(kOr, a, b);
    case Arithmetic::kXor: return result_of(kXor, a, b);
    case Arithmetic::kShiftLeft: return result_of(kSllv, b, a);
    case Arithmetic::kShiftRight: return result_of(kSrav, b, a);
    case Arithmetic::kLess: return result_of(kSlt, a, b);
    case Arithmetic::kBelow: return result_of(kSltu, a, b);
    case Arithmetic::kDivideUnsigned: return through_hi_lo(kDivu, kMflo, a, b);
    default: break;
  }
  // clang-format on

  // Without a branch, so that they can stand in a hardware loop.
  const Source mask = result_of(kSubu, kNoReg, result_of(kSlt, a, b).reg);
  const Source change = result_of(kAnd, result_of(kXor, a, b).reg, mask.reg);
  return result_of(kXor, operation == Arithmetic::kMin ? b : a, change.reg);
}

// The span from `from` to `to` may need all 32 bits, so nothing is added to it.
Source Builder::count_steps(Source from, Source to, Source step) {
  using enum Arithmetic;
  const Source one{kNoReg, 1};
  if (from.is_constant() && to.is_constant() && step.is_constant()) {
    const std::int64_t span = std::max<std::int64_t>(std::int64_t{to.constant} - from.constant, 0);
    const Source count{kNoReg, static_cast<std::int32_t>((span + step.constant - 1) / step.constant)};
    return count.constant < 0 ? Source{in_register(count)} : count;
  }
  if (from == Source{} && step.is_constant()) {
    const Source span = compute(kMax, to, {});  // which has only 31
    return step == one ? span : compute(kDivideUnsigned, compute(kAdd, span, {kNoReg, step.constant - 1}), step);
  }
  const Source has_any = compute(kLess, from, to);
  const Source mask = compute(kSubtract, {}, has_any);
  const Source span = compute(kSubtract, to, from);
  if (step == one) return compute(kAnd, span, mask);
  return compute(kAdd, compute(kDivideUnsigned, compute(kAnd, compute(kSubtract, span, one), mask), step), has_any);
}

void Builder::place(Label label) { blocks().push_back({.label = label}); }

Block& Builder::end_block(Exit exit, Op last, int target) {
  place(new_label());
  Block& block = blocks()[blocks().count() - 2];
  block.exit = exit;
  block.last = last;
  block.last.origin = origin_;
  block.target = target;
  return block;
}

void Builder::jump(Label label) { end_block(Exit::kJump, scalar_op(ScalarOp::kBeq, kNoReg, kNoReg), label); }

void Builder::branch(Comparison comparison, Source left, Source right, Label label) {
  using enum Comparison;
  if (left.is_constant() && right.is_constant()) {
    const std::array outcomes = {left.constant == right.constant,
                                 left.constant<right.constant, left.constant> right.constant};
    const auto number = static_cast<std::size_t>(comparison);
    return outcomes.at(number / 2) == (number % 2 == 0) ? jump(label) : void();
  }
  if (left.is_constant()) return branch(mirrored(comparison), right, left, label);
  if (comparison == kEqual || comparison == kUnequal || right == Source{}) {
    using enum ScalarOp;
    constexpr std::array kBranches = {kBeq, kBne, kBltz, kBgez, kBgtz, kBlez};
    const Reg a = in_register(left);
    end_block(Exit::kBranch,
              scalar_op(kBranches.at(static_cast<std::size_t>(comparison)), kNoReg, a, in_register(right)), label);
  } else if (comparison == kLess || comparison == kGreaterEqual) {
    branch(comparison == kLess ? kUnequal : kEqual, compute(Arithmetic::kLess, left, right), {}, label);
  } else if (right.is_constant() && fits_signed(right.constant)) {
    branch(comparison == kGreater ? kGreaterEqual : kLess, left, {kNoReg, right.constant + 1}, label);
  } else {
    branch(comparison == kGreater ? kUnequal : kEqual, compute(Arithmetic::kLess, right, left), {}, label);
  }
}

void Builder::call(int procedure, std::vector<Source> arguments, std::vector<Reg> results) {
  Block& block = end_block(Exit::kCall, scalar_op(ScalarOp::kJal, kNoReg, kNoReg), procedure);
  block.arguments = std::move(arguments);
  block.results = std::move(results);
}

void Builder::call_plain(int offset) { end_block(Exit::kCallPlain, scalar_op(ScalarOp::kJal, kNoReg, kNoReg), offset); }
void Builder::leave(Exit exit) { end_block(exit, scalar_op(ScalarOp::kJr, kNoReg, kLinkRegister)); }
void Builder::halt(const Op& instruction) { end_block(Exit::kHalt, instruction); }

void Builder::finish() {
  leave();
  blocks().pop_back();
  blocks().insert(blocks().end(), aside_.begin(), aside_.end());
}

int Builder::begin_aside() {
  const Label start = new_label();
  jump(start);
  place(start);
  return blocks().count() - 1;
}

void Builder::end_aside(int first_block, Label resume) {
  jump(resume);
  aside_.insert(aside_.end(), blocks().begin() + first_block, blocks().end() - 1);
  blocks().erase(blocks().begin() + first_block, blocks().end());
}

void Builder::append(Block block) {
  blocks().push_back(std::move(block));
  place(new_label());
}

Builder::Repeat Builder::begin_repeat(Trips trips) {
  if (trips.count.is_constant()) trips.least = trips.count.constant;
  end_block(Exit::kLoop, scalar_op(ScalarOp::kLoop, kNoReg, trips.count.reg)).trips = trips;
  return {blocks().count() - 2, new_label()};
}

void Builder::end_repeat(const Repeat& repeat) {
  origin_ = blocks()[repeat.header].last.origin;
  if (blocks().count() == repeat.header + 2) {
    end_block(Exit::kRepeat, {});
    return;
  }
  // The header is written again, as the start of a loop that counts for itself.
  const auto body_start = blocks().begin() + repeat.header + 1;
  const std::vector<Block> body(std::make_move_iterator(body_start), std::make_move_iterator(blocks().end()));
  blocks().erase(body_start, blocks().end());
  const Trips trips = std::exchange(blocks().back().trips, {});
  blocks().back().exit = Exit::kFall;
  blocks().back().last = {};
  const Reg left = temporary();
  assign(left, trips.count);
  if (trips.least == 0) branch(Comparison::kEqual, {left}, {}, repeat.after);
  blocks().insert(blocks().end(), body.begin(), body.end());
  emit(scalar_op(ScalarOp::kAddiu, left, left, kNoReg, kImmediateField.put(-1)));
  branch(Comparison::kUnequal, {left}, {}, body.front().label);
  place(repeat.after);
}

}  // namespace twistor::compiler
