#include "assembler/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "assembler/arithmetic.hpp"

namespace twistor::assembly {

bool is_predefined_function(std::string_view name) { return name == "series" || is_built_in(name); }

Operand Evaluator::evaluate(const Expr& expr, const Scope& scope, std::string_view defining) {
  return operand(expr, {&scope, nullptr, defining});
}

bool Evaluator::holds(const Expr& condition, const Scope& scope) {
  is_static_ = true;
  const bool result = evaluate(condition, scope).number() != 0;
  is_static_ = false;
  return result;
}

std::optional<Value> Evaluator::define_of(std::string_view name) {
  const auto found = defines_.find(name);
  if (found == defines_.end()) return std::nullopt;
  used_defines_.insert(found->first);
  return number_value(found->second);
}

std::vector<const Expr*> Evaluator::unwind() {
  budget_.owe(std::int64_t{kStepsToUnwind} * (std::exchange(depth_, 0) + 1));
  is_static_ = false;
  return std::exchange(calls_, {});
}

void Evaluator::deepen(Location where) {
  budget_.spend(1, where);
  if (++depth_ > kMaxEvaluationDepth) {
    fail(where, fmt::format("operators and function calls nest more than {} deep", kMaxEvaluationDepth), Cause::kFatal);
  }
}

Operand Evaluator::operand(const Expr& expr, const Names& names) {
  deepen(expr.where);
  const Operand result{value(expr, names), expr.where};
  --depth_;
  return result;
}

Value Evaluator::value(const Expr& expr, const Names& names) {
  switch (expr.form) {
    case ExprForm::kLiteral:
      break;
    case ExprForm::kName:
      return named(expr, names);
    case ExprForm::kCall:
      return expr.name == "series" ? series(expr, names) : call(expr, names);
    case ExprForm::kUnary:
      return unary(expr, names);
    case ExprForm::kBinary:
      return binary(expr, names);
    case ExprForm::kConditional:
      return conditional(expr, names);
    case ExprForm::kMemory:
      return memory(expr, names);
    case ExprForm::kBoth:
      return both(expr, names);
    case ExprForm::kDisplaced:
      return displaced(expr, names);
  }
  return expr.literal;
}

Value Evaluator::named(const Expr& expr, const Names& names) {
  for (const Local* local = names.locals; local != nullptr; local = local->outer) {
    budget_.owe(1);
    if (local->name == expr.name) return local->value;
  }
  const bool is_own_name = expr.name == names.defining;
  const Symbol* symbol = symbols_.find(is_own_name ? names.scope->parent : names.scope, NameSpace::kValue, expr.name);
  if (symbol != nullptr && symbol->value) return *symbol->value;
  if (symbol != nullptr && symbol->members != nullptr) {
    fail(expr.where, fmt::format("`{0}` has no value of its own: name a member, as in `{0}.x`", expr.name));
  }
  if (symbol != nullptr || is_own_name) {
    fail(expr.where, fmt::format("`{}` has no value: its definition goes round in a circle", expr.name),
         symbol != nullptr ? Cause::kFailedName : Cause::kMistake);
  }
  if (const std::optional<Value> given = define_of(expr.name)) return *given;
  fail(expr.where, fmt::format("`{}` is not defined", expr.name), Cause::kUndefinedName);
}

Value Evaluator::conditional(const Expr& expr, const Names& names) {
  const Operand test = operand(expr.operands[0], names);
  if (lowers(test)) fail(test.where, "`? :` chooses while assembling, so it cannot test a scalar: use `if`");
  return operand(expr.operands[test.number() != 0 ? 1 : 2], names).value;
}

bool Evaluator::reaches_procedure(const Expr& expr, const Scope& scope, std::set<const Symbol*>& functions) {
  deepen(expr.where);
  bool reaches =
      std::ranges::any_of(expr.operands, [&](const Expr& part) { return reaches_procedure(part, scope, functions); });
  if (!reaches && expr.form == ExprForm::kCall) {
    const Symbol* function = symbols_.find(&scope, NameSpace::kFunction, expr.name);
    reaches = callable(expr.name, scope).value_or(Value{}).type == Type::kProcedure ||
              (function != nullptr && !without_calls_.contains(function) && functions.insert(function).second &&
               reaches_procedure(function->statement->operands[0], *function->scope, functions));
  }
  --depth_;
  return reaches;
}

bool Evaluator::calls_procedure(std::span<const Expr> exprs, const Scope& scope) {
  std::set<const Symbol*> functions;
  if (std::ranges::any_of(exprs, [&](const Expr& expr) { return reaches_procedure(expr, scope, functions); }))
    return true;
  without_calls_.merge(functions);
  return false;
}

void Evaluator::shield(Value& value, std::span<const Expr> following, const Names& names) {
  if (reads_shared_scalar(value) && calls_procedure(following, *names.scope)) value = lower().copy(value);
}

Operand Evaluator::operand_of(const Expr& whole, std::size_t index, const Names& names) {
  Operand result = operand(whole.operands[index], names);
  shield(result.value, std::span(whole.operands).subspan(index + 1), names);
  return result;
}

Value Evaluator::unary(const Expr& expr, const Names& names) {
  const Operand only = operand(expr.operands[0], names);
  return lowers(only) ? lower().unary(expr.op, only) : apply_unary(expr.op, only);
}

Value Evaluator::binary(const Expr& expr, const Names& names) {
  const Operand left = operand_of(expr, 0, names);
  if (expr.op != Operator::kAnd && expr.op != Operator::kOr) {
    const Operand right = operand(expr.operands[1], names);
    if (lowers(left) || lowers(right)) return lower().binary(expr.op, left, right);
    scalar_uses_ += left.is(Type::kScalar) || right.is(Type::kScalar) ? 1 : 0;
    return apply_binary(expr.op, left, right);
  }
  const bool decides = (left.number() != 0) == (expr.op == Operator::kOr);
  return number_value((decides ? left : operand(expr.operands[1], names)).number() != 0 ? 1 : 0);
}

std::vector<Operand> Evaluator::arguments_of(const Expr& call, const Names& names) {
  std::vector<Operand> arguments;
  arguments.reserve(call.operands.size());
  while (arguments.size() < call.operands.size()) arguments.push_back(operand_of(call, arguments.size(), names));
  return arguments;
}

// The group of named values, or the procedure, that this name with brackets stands for.
std::optional<Value> Evaluator::callable(std::string_view name, const Scope& scope) {
  const Symbol* symbol = symbols_.find(&scope, NameSpace::kValue, name);
  const Type type = symbol != nullptr && symbol->value ? symbol->value->type : Type::kNumber;
  const bool takes_brackets =
      type == Type::kScalars || type == Type::kVectors || (type == Type::kProcedure && lowering_ != nullptr);
  return takes_brackets ? symbol->value : std::nullopt;
}

Value Evaluator::call(const Expr& expr, const Names& names) {
  if (const std::optional<Value> called = callable(expr.name, *names.scope)) {
    const std::vector<Operand> arguments = arguments_of(expr, names);
    if (called->type == Type::kProcedure) return lower().call(called->reg, arguments);
    check_argument_count(expr.name, 1, arguments.size(), expr.where);
    const auto last = static_cast<int>(called->number) - 1;
    return member_of(*called, static_cast<int>(arguments[0].within(0, last, "the member's number")));
  }
  const Symbol* function = nullptr;
  if (!is_built_in(expr.name)) {
    function = symbols_.find(names.scope, NameSpace::kFunction, expr.name);
    if (function == nullptr && (lowering_ == nullptr || !is_load(expr.name))) {
      fail(expr.where, fmt::format("there is no function `{}`", expr.name), Cause::kUndefinedName);
    }
  }
  const std::vector<Operand> arguments = arguments_of(expr, names);
  if (function != nullptr) return call_defined(expr, *function, arguments);
  const bool runs =
      is_load(expr.name) || std::ranges::any_of(arguments, [&](const Operand& each) { return lowers(each); });
  return runs ? lower().function(expr, arguments) : apply_built_in(expr, arguments);
}

Value Evaluator::call_defined(const Expr& expr, const Symbol& function, const std::vector<Operand>& arguments) {
  const Statement& definition = *function.statement;
  check_argument_count(expr.name, definition.parameters.size(), arguments.size(), expr.where);
  std::pair<const Symbol*, std::vector<Value>> key{&function, {}};
  std::vector<Local> locals(arguments.size());
  const Local* innermost = nullptr;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    key.second.push_back(arguments[i].value);
    locals[i] = {definition.parameters[i], arguments[i].value, innermost};
    innermost = &locals[i];
  }
  if (const auto known = results_.find(key); known != results_.end()) return known->second;

  budget_.owe(kStepsToRecord * (1 + std::ssize(arguments)));
  calls_.push_back(&expr);
  if (lowering_ != nullptr) lowering_->keep_all();
  const int scalar_uses = scalar_uses_;
  const Value result = operand(definition.operands[0], {function.scope, innermost, {}}).value;
  calls_.pop_back();
  if (scalar_uses_ == scalar_uses) results_.emplace(std::move(key), result);
  return result;
}

Value Evaluator::series(const Expr& expr, const Names& names) {
  check_argument_count(expr.name, 4, expr.operands.size(), expr.where);
  const Expr& variable = expr.operands[0];
  if (variable.form != ExprForm::kName) fail(variable.where, "expected a name for the variable of the series");
  const std::int64_t from = operand(expr.operands[1], names).whole();
  const std::int64_t to = operand(expr.operands[2], names).whole();
  double total = 0;
  for (std::int64_t k = from; k < to; ++k) {
    const Local local{variable.name, number_value(static_cast<double>(k)), names.locals};
    total += operand(expr.operands[3], {names.scope, &local, names.defining}).number();
  }
  return finite_value(total, expr.where);
}

Value Evaluator::memory(const Expr& expr, const Names& names) {
  AddressSum sum;
  add_terms(expr.operands[0], names, sum);
  return sum.value;
}

void Evaluator::add_terms(const Expr& expr, const Names& names, AddressSum& sum) {
  if (expr.form != ExprForm::kBinary || (expr.op != Operator::kAdd && expr.op != Operator::kSubtract)) {
    const Operand term = operand(expr, names);
    if (term.is(Type::kMemory) && std::exchange(sum.has_memory, true)) {
      fail(term.where, "an address may hold only one other memory operand");
    }
    add_term(term, sum);
    return;
  }
  deepen(expr.where);
  add_terms(expr.operands[0], names, sum);
  shield(sum.value, std::span(expr.operands).subspan(1), names);
  if (expr.op == Operator::kAdd) {
    add_terms(expr.operands[1], names, sum);
  } else {
    const Operand term = operand(expr.operands[1], names);
    add_term({lowers(term) ? lower().unary(Operator::kNegate, term) : number_value(-term.number()), term.where}, sum);
  }
  --depth_;
}

// In a procedure, an address may have several scalars, whose sum is its base.
void Evaluator::add_term(Operand term, AddressSum& sum) {
  if (lowering_ != nullptr && sum.value.base != 0 && (term.is(Type::kScalar) || term.value.base != 0)) {
    const auto take = [&](int& base) {
      return Operand{{.type = Type::kScalar, .reg = compiler::base_reg(std::exchange(base, 0))}, term.where};
    };
    const Operand second = term.is(Type::kScalar) ? std::exchange(term, {{}, term.where}) : take(term.value.base);
    const Operand first = take(sum.value.base);
    sum.value.base = lower().binary(Operator::kAdd, first, second).reg;
  }
  add_to_address(sum.value, term);
}

Value Evaluator::both(const Expr& expr, const Names& names) {
  const Operand reg = operand(expr.operands[0], names);
  Operand place = operand(expr.operands[1], names);
  if (!reg.is(Type::kVector)) reg.reject("a PE register before the colon");
  if (!place.is(Type::kMemory)) place.reject("a memory operand after the colon");
  place.value.type = Type::kBoth;
  place.value.reg = reg.value.reg;
  return place.value;
}

Value Evaluator::displaced(const Expr& expr, const Names& names) {
  if (!expr.name.empty() &&
      (is_predefined_function(expr.name) || symbols_.find(names.scope, NameSpace::kFunction, expr.name) != nullptr ||
       callable(expr.name, *names.scope) || (lowering_ != nullptr && is_load(expr.name)))) {
    return operand(expr.operands[2], names).value;
  }
  return {.type = Type::kDisplaced,
          .number = operand(expr.operands[0], names).number(),
          .reg = operand(expr.operands[1], names).scalar()};
}

}  // namespace twistor::assembly
