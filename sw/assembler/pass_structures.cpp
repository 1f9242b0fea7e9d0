// The part of a pass that reads a procedure's `if`, its loops and its other keywords. They are ordinary lines to the
// parser, so that outside a procedure macros may have these names.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "assembler/pass.hpp"

namespace twistor::assembly {
namespace {

using compiler::Comparison;
using compiler::Label;
using compiler::Source;

constexpr auto kOpeners = name_list("if", "while", "do", "repeat", "for");
constexpr auto kClosers = name_list("end", "until");
constexpr auto kDividers = name_list("elif", "else");
constexpr auto kSimpleKeywords = name_list("set", "call", "return", "exit", "next");
constexpr auto kEffortSuffixes = name_list(".plain", ".compact", "");  // in the order of Effort

std::string_view first_word(const Statement& statement) {
  return statement.parts.empty() ? "" : statement.parts.front().name;
}

bool is_among(const Statement& statement, const auto& words) {
  return std::ranges::count(words, first_word(statement)) != 0;
}

bool is_rare(const Statement& statement) {
  return first_word(statement) == "if" && statement.parts.front().suffixes == ".rare";
}

Source bound_of(const Operand& operand) {
  if (operand.is(Type::kNumber)) static_cast<void>(operand.within(INT32_MIN, INT32_MAX, "a bound of `for`"));
  return source_of(operand);
}

// Each arm begins with its keyword, and the last is only the `end` or `until`.
std::vector<std::span<const Statement>> arms_of(std::span<const Statement> block) {
  const std::string_view opener = first_word(block.front());
  const std::string_view closers = opener == "do" ? "`until` or `end`" : "`end`";
  std::vector<std::span<const Statement>> arms;
  int depth = 0;
  for (std::size_t start = 0, index = 1; index < block.size(); ++index) {
    const Statement& statement = block[index];
    const bool closes = is_among(statement, kClosers);
    if (depth > 0 || (!closes && !is_among(statement, kDividers))) {
      depth += is_among(statement, kOpeners) ? 1 : closes ? -1 : 0;
      continue;
    }
    if (closes ? first_word(statement) == "until" && opener != "do"
               : opener != "if" || first_word(block[start]) == "else") {
      fail(statement.where,
           fmt::format("expected {} for the `{}` of line {}, but found `{}`", closers, opener, block.front().where.line,
                       first_word(statement)),
           Cause::kFatal);
    }
    arms.push_back(block.subspan(start, index - start));
    start = index;
    if (closes) return arms.push_back(block.subspan(index, 1)), arms;
  }
  fail(block.front().where, fmt::format("this `{}` has no {}", opener, closers), Cause::kFatal);
}

}  // namespace

bool is_keyword(const Statement& statement) {
  return is_among(statement, kOpeners) || is_among(statement, kClosers) || is_among(statement, kDividers) ||
         is_among(statement, kSimpleKeywords);
}

Part Pass::keyword_part(const Statement& statement, const Context& context) {
  builder().set_origin(procedures_.add_origin(context.origin(statement)));
  const Part part(statement.parts.front(), evaluator_, *context.scope);
  if (statement.parts.size() > 1)
    fail(part.where(), fmt::format("`{}` needs a line of its own, without `||`", part.name()));
  const bool is_counted = part.name() == "repeat" || part.name() == "for";
  if (is_counted ? std::ranges::count(kEffortSuffixes, part.suffixes()) == 0
                 : !part.suffixes().empty() && !is_rare(statement))
    part.reject_suffix(part.suffixes());
  return part;
}

std::size_t Pass::run_keyword(Statements block, const Context& context) {
  const Statement& opener = block.front();
  budget_.spend(kStepsToRecord + (is_among(opener, kOpeners) ? std::ssize(block) : 0), opener.where);
  if (is_among(opener, kSimpleKeywords)) {
    run_simple_keyword(opener, context);
    return 1;
  }
  if (!is_among(opener, kOpeners)) fail(opener.where, fmt::format("`{}` belongs to no open block", first_word(opener)));
  const std::vector<Statements> arms = arms_of(block);
  const Statement& closer = arms.back().front();
  if (first_word(closer) == "end") attempt(context, [&] { keyword_part(closer, context).expect_operands(""); });
  if (first_word(opener) == "if") {
    run_branches(arms, context);
  } else if (first_word(opener) == "do" && first_word(closer) == "end") {
    run_once(arms.front(), context);
  } else if (first_word(opener) == "while" || first_word(opener) == "do") {
    run_conditional_loop(arms.front(), closer, context);
  } else {
    run_counted_loop(arms.front(), context);
  }
  return static_cast<std::size_t>(&closer - &opener) + 1;
}

void Pass::run_simple_keyword(const Statement& statement, const Context& context) {
  const Part part = keyword_part(statement, context);
  if (part.name() == "set") return lower_set(part);
  if (part.name() == "call") return lower_call(part, context);
  part.expect_operands("");
  if (part.name() == "return") return builder().leave();
  Goal* goal = part.name() == "next" ? context.next : context.exit;
  if (goal == nullptr) fail(part.where(), fmt::format("`{}` stands in no loop", part.name()));
  goal->is_used = true;
  builder().jump(goal->label);
}

void Pass::branch_if(const Expr& condition, bool holds, Label label, const Context& context) {
  static const std::map<Operator, Comparison> comparisons = {
      {Operator::kEqual, Comparison::kEqual},     {Operator::kUnequal, Comparison::kUnequal},
      {Operator::kLess, Comparison::kLess},       {Operator::kLessEqual, Comparison::kLessEqual},
      {Operator::kGreater, Comparison::kGreater}, {Operator::kGreaterEqual, Comparison::kGreaterEqual}};
  if (condition.form == ExprForm::kUnary && condition.op == Operator::kNot)
    return branch_if(condition.operands[0], !holds, label, context);
  const bool is_binary = condition.form == ExprForm::kBinary;
  if (is_binary && (condition.op == Operator::kAnd || condition.op == Operator::kOr)) {
    const bool decides = condition.op == Operator::kOr;
    const Label rest = builder().new_label();
    branch_if(condition.operands[0], decides, decides == holds ? label : rest, context);
    branch_if(condition.operands[1], holds, label, context);
    return builder().place(rest);
  }
  const bool compares = is_binary && comparisons.contains(condition.op);
  const Source left =
      source_of(compares ? evaluator_.operand_of(condition, 0, *context.scope) : evaluate(condition, context));
  const Source right = compares ? source_of(evaluate(condition.operands[1], context)) : Source{};
  const Comparison comparison = compares ? comparisons.at(condition.op) : Comparison::kUnequal;
  builder().branch(holds ? comparison : opposite(comparison), left, right, label);
}

void Pass::test(const Statement& statement, bool holds, Label label, const Context& context) {
  attempt(context, [&] {
    const Part part = keyword_part(statement, context);
    part.expect_operands("condition");
    branch_if(part.written(0), holds, label, context);
  });
}

void Pass::run_branches(const std::vector<Statements>& arms, const Context& context) {
  const Label after = builder().new_label();
  for (std::size_t index = 0; index + 1 < arms.size(); ++index) {
    const Statement& opener = arms[index].front();
    const Label otherwise = builder().new_label();
    if (first_word(opener) == "else") {
      attempt(context, [&] { keyword_part(opener, context).expect_operands(""); });
    } else {
      test(opener, false, otherwise, context);
    }
    const int aside = is_rare(opener) ? builder().begin_aside() : 0;
    run_block(arms[index].subspan(1), scoped(opener, context));
    if (is_rare(opener)) {
      builder().end_aside(aside, after);
    } else if (index + 2 < arms.size()) {
      builder().jump(after);
    }
    builder().place(otherwise);
  }
  builder().place(after);
}

// A `while` is tested before it and at its end, so that a pass has one branch.
void Pass::run_conditional_loop(Statements body, const Statement& closer, const Context& context) {
  const Statement& opener = body.front();
  const bool is_while = first_word(opener) == "while";
  Goal next{builder().new_label()};
  Goal exit{builder().new_label()};
  Context inner = scoped(opener, context);
  inner.next = &next;
  inner.exit = &exit;
  is_while ? test(opener, false, exit.label, context)
           : attempt(context, [&] { keyword_part(opener, context).expect_operands(""); });
  const Label top = builder().new_label();
  builder().place(top);
  run_block(body.subspan(1), inner);
  builder().place(next.label);
  is_while ? test(opener, true, top, context) : test(closer, false, top, inner);
  builder().place(exit.label);
}

// do ... end, which is no loop, but can be left with `exit`.
void Pass::run_once(Statements body, const Context& context) {
  attempt(context, [&] { keyword_part(body.front(), context).expect_operands(""); });
  Goal exit{builder().new_label()};
  Context inner = scoped(body.front(), context);
  inner.exit = &exit;
  run_block(body.subspan(1), inner);
  builder().place(exit.label);
}

// repeat COUNT[, LEAST]   or   for NAME, FROM, TO[, STEP]
void Pass::run_counted_loop(Statements body, const Context& context) {
  const Statement& opener = body.front();
  Context inner = scoped(opener, context);
  compiler::Trips trips;
  Operand counter{{.type = Type::kScalar}, opener.where};
  Operand step{number_value(1), opener.where};
  const auto read_for = [&](const Part& part) {
    part.expect_operands(part.size() > 3 ? "name, from, to, step" : "name, from, to");
    if (part.written(0).form != ExprForm::kName) fail(part.written(0).where, "expected a name for the loop's counter");
    counter.value.reg = builder().temporary();
    procedures_.module.values[counter.value.reg].name = part.written(0).name;
    symbols_.define(*inner.scope, NameSpace::kValue, part.written(0).name, counter.value, &opener);
    const Source from = bound_of(part[1]);
    builder().assign(counter.value.reg, from);
    const Source to = bound_of(part[2]);
    if (part.size() > 3) step = part[3];
    if (step.is(Type::kScalar)) step.value = lowering_->copy(step.value);  // the body may change it
    if (step.is(Type::kNumber)) static_cast<void>(step.within(1, INT32_MAX, "the step"));
    trips.count = builder().count_steps(from, to, source_of(step));
  };
  attempt(context, [&] {
    const Part part = keyword_part(opener, context);
    trips.effort =
        static_cast<compiler::Effort>(std::ranges::find(kEffortSuffixes, part.suffixes()) - kEffortSuffixes.begin());
    if (part.name() == "for") return read_for(part);
    part.expect_operands(part.size() > 1 ? "count, least" : "count");
    const Operand count = part[0];
    if (count.is(Type::kNumber)) static_cast<void>(count.within(0, INT32_MAX, "the count"));
    trips.count = source_of(count);
    if (part.size() > 1) trips.least = static_cast<int>(part[1].within(0, INT32_MAX, "the least count"));
  });

  const int origin = procedures_.add_origin(context.origin(opener));
  const compiler::Builder::Repeat repeat = builder().begin_repeat(trips);
  Goal next{builder().new_label()};
  Goal exit{repeat.after};
  inner.next = &next;
  inner.exit = &exit;
  run_block(body.subspan(1), inner);
  builder().set_origin(origin);
  if (next.is_used) builder().place(next.label);
  if (counter.value.reg != 0) {
    attempt(context, [&] {
      lowering_->assign(counter.value.reg, {lowering_->binary(Operator::kAdd, counter, step), step.where});
    });
  }
  builder().end_repeat(repeat);
}

}  // namespace twistor::assembly
