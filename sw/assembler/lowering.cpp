#include "assembler/lowering.hpp"

#include <fmt/format.h>

#include <map>

#include "assembler/arithmetic.hpp"
#include "isa/names.hpp"

namespace twistor::assembly {

using compiler::Arithmetic;
using compiler::kNoReg;
using compiler::Source;

namespace {

bool is_local_address(const Value& value) { return value.type == Type::kMemory || value.type == Type::kBoth; }

compiler::Reg content_of(const Value& value) {
  if (is_local_address(value)) return compiler::base_reg(value.base);
  if (value.type == Type::kVector) return compiler::pe_reg(value.reg);
  return value.type == Type::kScalar || value.type == Type::kScalars || value.type == Type::kDisplaced ? value.reg
                                                                                                       : kNoReg;
}

}  // namespace

bool is_load(std::string_view name) {
  const ScalarInstruction* instruction = find_named(kScalarInstructions, name);
  return instruction != nullptr && instruction->operands.has(ScalarOperand::kAddress) &&
         !effects_of(instruction->op).stores;
}

Source source_of(const Operand& operand) {
  if (operand.is(Type::kScalar)) return {operand.value.reg};
  if (!operand.is(Type::kNumber)) operand.reject("a scalar or a number");
  return {kNoReg, static_cast<std::int32_t>(operand.any_bits(32, "the constant"))};
}

std::vector<Operand> spread(const Operand& operand) {
  if (!operand.is(Type::kScalars) && !operand.is(Type::kVectors)) return {operand};
  std::vector<Operand> members(static_cast<std::size_t>(operand.value.number), operand);
  for (int number = 0; Operand & member : members) member.value = member_of(operand.value, number++);
  return members;
}

Value Lowering::result(Source source) {
  latest_ = source.reg;
  return {.type = Type::kScalar, .reg = source.reg};
}

bool Lowering::is_shared(const Value& value) const {
  const compiler::Reg reg = content_of(value);
  return reg != kNoReg && module_->values[reg].procedure == compiler::kShared;
}

Value Lowering::copy(Value value) {
  const compiler::Reg original = content_of(value);
  const compiler::Reg first = module_->values.count();
  for (int member = 0; member < (value.type == Type::kScalars ? value.number : 1); ++member) {
    builder_.assign_any(builder_.temporary(module_->file_of(original)), {original + member});
  }
  (is_local_address(value) ? value.base : value.reg) = first;
  return value;
}

Value Lowering::unary(Operator op, const Operand& operand) {
  if (op == Operator::kNot) fail(operand.where, "`not` takes a scalar only in a condition");
  if (op == Operator::kNegate) return result(builder_.compute(Arithmetic::kSubtract, {}, source_of(operand)));
  const compiler::Reg inverse = builder_.temporary();
  builder_.emit(compiler::scalar_op(ScalarOp::kNor, inverse, operand.scalar()));
  return result({inverse});
}

Value Lowering::binary(Operator op, const Operand& left, const Operand& right) {
  using enum Operator;
  static const std::map<Operator, Arithmetic> operations = {
      {kAdd, Arithmetic::kAdd},       {kSubtract, Arithmetic::kSubtract},   {kMultiply, Arithmetic::kMultiply},
      {kModulo, Arithmetic::kModulo}, {kFloorDivide, Arithmetic::kDivide},  {kBitAnd, Arithmetic::kAnd},
      {kBitOr, Arithmetic::kOr},      {kShiftLeft, Arithmetic::kShiftLeft}, {kShiftRight, Arithmetic::kShiftRight},
      {kBitXor, Arithmetic::kXor}};
  const Source a = source_of(left);
  const Source b = source_of(right);
  if (op == kDivide) fail(left.where, "a scalar is a whole number: divide it with `//`");
  if (right.is(Type::kNumber) && (op == kShiftLeft || op == kShiftRight))
    static_cast<void>(right.within(0, 31, "a shift count"));
  if (right.is(Type::kNumber) && (op == kModulo || op == kFloorDivide))
    static_cast<void>(right.within(1, INT32_MAX, "a scalar's divisor"));
  if (left.is(Type::kNumber) && left.whole() > INT32_MAX &&
      (op == kModulo || op == kFloorDivide || op == kShiftRight)) {
    fail(left.where, "scalars are signed, and this is not below 2^31: use `divu` or `srlv`");
  }
  if (const auto found = operations.find(op); found != operations.end())
    return result(builder_.compute(found->second, a, b));
  if (op == kEqual || op == kUnequal) {
    const compiler::Reg difference = builder_.compute(Arithmetic::kXor, a, b).reg;
    const compiler::Reg flag = builder_.temporary();
    builder_.emit(op == kEqual ? compiler::scalar_op(ScalarOp::kSltiu, flag, difference, kNoReg, 1)
                               : compiler::scalar_op(ScalarOp::kSltu, flag, kNoReg, difference));
    return result({flag});
  }
  const bool swaps = op == kGreater || op == kLessEqual;
  const Source less = builder_.compute(Arithmetic::kLess, swaps ? b : a, swaps ? a : b);
  return result(op == kLess || op == kGreater ? less : builder_.compute(Arithmetic::kXor, less, {kNoReg, 1}));
}

Value Lowering::function(const Expr& call, const std::vector<Operand>& arguments) {
  const bool folds = call.name == "min" || call.name == "max";
  if (!folds && call.name != "abs" && !is_load(call.name)) {
    fail(call.where, fmt::format("`{}` takes numbers, not scalars", call.name));
  }
  if (!folds || arguments.size() < 2) check_argument_count(call.name, folds ? 2 : 1, arguments.size(), call.where);
  Source total = source_of(arguments[0]);
  if (folds) {
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      total =
          builder_.compute(call.name == "min" ? Arithmetic::kMin : Arithmetic::kMax, total, source_of(arguments[i]));
    }
    return result(total);
  }
  if (call.name == "abs") {
    const Source sign = builder_.compute(Arithmetic::kShiftRight, total, {kNoReg, 31});
    return result(builder_.compute(Arithmetic::kSubtract, builder_.compute(Arithmetic::kXor, total, sign), sign));
  }
  const Operand address = as_address(arguments[0]);
  const auto offset = address.offset().signed_bits(kImmediateField.bits, "the address");
  return result(
      builder_.load(find_named(kScalarInstructions, call.name)->op, address.value.reg, static_cast<int>(offset)));
}

Value Lowering::call(int procedure, const std::vector<Operand>& arguments) {
  std::vector<Source> sources;
  for (const Operand& argument : arguments) {
    for (const Operand& member : spread(argument)) sources.push_back(source_of(member));
  }
  const compiler::Reg value = builder_.temporary();
  builder_.call(procedure, sources, {value});
  return result({value});
}

void Lowering::keep(const Value& value, std::string_view name) {
  if (is_unnamed(value)) module_->values[value.reg].name = name;
  keep_all();
}

compiler::Op* Lowering::maker_of(const Value& value) {
  auto& ops = builder_.ops();
  return is_unnamed(value) && !ops.empty() && ops.back().regs[compiler::kSlotD] == value.reg ? &ops.back() : nullptr;
}

void Lowering::assign(compiler::Reg result, const Operand& value) {
  compiler::Op* maker = maker_of(value.value);
  maker == nullptr ? builder_.assign(result, source_of(value)) : void(maker->regs[compiler::kSlotD] = result);
}

Operand Lowering::as_address(const Operand& operand) {
  const compiler::Op* maker = maker_of(operand.value);
  if (maker == nullptr || !maker->is(ScalarOp::kAddiu)) return operand;
  const Value address{.type = Type::kDisplaced,
                      .number = static_cast<double>(signed_immediate(maker->bits)),
                      .reg = maker->regs[compiler::kSlotA]};
  builder_.ops().pop_back();
  return {address, operand.where};
}

}  // namespace twistor::assembly
