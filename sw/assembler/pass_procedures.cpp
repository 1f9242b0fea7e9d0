// The part of a pass that hands procedures, their values and their instructions to the compiler.
#include <fmt/format.h>

#include "assembler/pass.hpp"
#include "isa/names.hpp"
#include "isa/scalar_syntax.hpp"

namespace twistor::assembly {
namespace {

constexpr int kLargestGroup = 1024;

bool is_jump(const Part& part) {
  const ScalarSpelling* spelling = find_spelling(part.name());
  return spelling != nullptr && changes_flow(scalar_instruction(spelling->op)) && spelling->op != ScalarOp::kBreak;
}

compiler::Reg reg_of(const Operand& operand) {
  if (!operand.is(Type::kScalar) && !operand.is(Type::kVector)) operand.reject("a scalar or a vector");
  return operand.is(Type::kVector) ? compiler::pe_reg(operand.value.reg) : operand.value.reg;
}

// What is no number and no register is first read into a vector.
compiler::Source as_argument(const Operand& operand, compiler::Builder& builder) {
  if (operand.is(Type::kNumber) || operand.is(Type::kScalar)) return source_of(operand);
  if (operand.is(Type::kVector)) return {reg_of(operand)};
  const compiler::Reg vector = builder.temporary(compiler::File::kVector);
  builder.emit(encode_move(vector, operand));
  return {vector};
}

}  // namespace

void Pass::run_procedure(const Statement& statement, const Context& context) {
  if (!context.is_outermost())
    fail(statement.where, "a procedure cannot stand inside a routine, a macro or another scope");
  compiler::Module& module = procedures_.module;
  const int number = module.procedures.count();
  symbols_.define(*context.scope, NameSpace::kValue, statement.name, Value{.type = Type::kProcedure, .reg = number},
                  &statement);
  Context inner = scoped(statement, context);
  inner.routine = statement.name;
  const int origin = procedures_.add_origin(inner.origin(statement));
  module.procedures.push_back({context.unit->path + std::string(statement.name), origin});
  const bool is_linked_main = statement.name == "main" && !context.unit->path.empty();
  module.procedures.back().is_linked_main = is_linked_main;
  if (module.procedures.back().name == "main") {
    procedures_.has_main = true;
    module.entry = number;
  }
  if (context.frame == nullptr && !own_procedure_) own_procedure_ = inner.origin(statement);

  const Section section = output_.section();
  output_.switch_to(Section::kText);
  evaluator_.lower_with(&lowering_.emplace(module, number));
  if (const std::optional<std::int64_t> stage = context.unit->stage; stage && is_linked_main) {
    builder().set_origin(origin);
    builder().emit(compiler::scalar_op(ScalarOp::kStage, 0, 0, 0, kStageField.put(*stage)));
  }
  run_block(statement.body, inner);
  builder().set_origin(origin);
  builder().finish();
  evaluator_.lower_with(nullptr);
  lowering_.reset();

  if (module.procedures.back().makes_calls() && module.procedures.back().name != "main") {
    output_.switch_to(Section::kData);
    const std::uint32_t padding = -output_.address() % kWordBytes;
    const Operand address{number_value(output_.address() + padding), statement.where};
    module.procedures.back().link_address =
        static_cast<int>(address.signed_bits(kImmediateField.bits, "the place of its return address"));
    output_.add_bytes(context.origin(statement), std::vector<std::uint8_t>(padding + kWordBytes));
  }
  output_.switch_to(section);
}

void Pass::declare_values(const Statement& statement, const Context& context) {
  const bool is_vector = statement.form == StatementForm::kVectors;
  compiler::Module& module = procedures_.module;
  compiler::ValueInfo info{.file = is_vector ? compiler::File::kVector : compiler::File::kScalar,
                           .procedure = lowering_ ? lowering_->procedure() : compiler::kShared,
                           .origin = procedures_.add_origin(context.origin(statement))};
  for (const Expr& declared : statement.operands) {
    const bool is_group = declared.form == ExprForm::kCall;
    const auto count =
        is_group ? evaluate(declared.operands[0], context).within(1, kLargestGroup, "the number of values") : 1;
    const Value group{is_vector ? Type::kVectors : Type::kScalars, static_cast<double>(count), module.values.count()};
    symbols_.define(*context.scope, NameSpace::kValue, declared.name, is_group ? group : member_of(group, 0),
                    &statement);
    budget_.spend(kStepsToRecord * count, statement.where);
    for (int number = 0; number < count; ++number) {
      info.name = is_group ? fmt::format("{}({})", declared.name, number) : std::string(declared.name);
      const compiler::Reg value = module.add_value(info);
      if (statement.role == Role::kParameter) module.procedures.back().parameters.push_back(value);
      if (statement.role == Role::kResult) module.procedures.back().results.push_back(value);
      if (statement.role == Role::kLocal && lowering_) builder().declare(value);
    }
  }
}

void Pass::declare_region(const Statement& statement, const Context& context) {
  const auto number = static_cast<int>(info_.regions.size());
  Region& region = info_.regions.emplace_back(Region{context.unit->path + std::string(statement.name)});
  const Operand start = evaluate(statement.operands[0], context);
  if (!start.is(Type::kNumber) && !start.is(Type::kMemory)) start.reject("an address in local memory");
  Value value = start.value;
  value.type = Type::kMemory;
  value.region = number;
  symbols_.define(*context.scope, NameSpace::kValue, statement.name, value, &statement);
  if (statement.operands.size() > 1) {
    if (value.base != 0 || value.index != 0) start.reject("a fixed address, as the region has a size");
    const int capacity = options_.geometry.local_words;
    region.start = static_cast<int>(start.offset().within(0, capacity - 1, "the address"));
    region.words = static_cast<int>(
        evaluate(statement.operands[1], context).within(1, capacity - region.start, "the region's size"));
  }
  add_name(region.name, std::string(context.routine), value);
}

void Pass::lower_barrier(const Statement& statement) {
  if (!lowering_) fail(statement.where, "only a procedure has barriers: plain code keeps its order");
  builder().emit({.form = compiler::Op::Form::kBarrier});
}

void Pass::lower_word(const std::vector<Part>& parts, const Context& context) {
  const auto [scalar, array, routing] = WordParts(parts);
  if (array || routing) builder().emit(encode_array(array, routing));
  if (!scalar) return;
  if (is_jump(*scalar)) {
    fail(scalar->where(),
         fmt::format("a procedure has no `{}`: use `if`, `while`, `repeat` and `call`", scalar->name()));
  }
  if (is_load_immediate(scalar->name()) || scalar->name() == "move") return lower_set(*scalar);
  const compiler::Op op = encode_scalar(*scalar, 0, stages(context)).front();
  if (op.is(ScalarOp::kBreak)) {
    builder().halt(op);
  } else if (scalar->name() != "nop") {
    builder().emit(op);
  }
}

void Pass::lower_set(const Part& part) {
  if (!part.suffixes().empty()) part.reject_suffix(part.suffixes());
  part.expect_operands("scalar, value");
  const compiler::Reg result = part.result(0);
  lowering_->assign(result, part[1]);
}

// call RESULT, ..., NAME(ARGUMENT, ...)
void Pass::lower_call(const Part& part, const Context& context) {
  if (part.size() == 0) part.expect_operands("procedure");
  const Expr& called = part.written(part.size() - 1);
  const bool has_brackets = called.form == ExprForm::kCall;
  const Operand callee = evaluate(has_brackets ? Expr{ExprForm::kName, called.where, called.name} : called, context);
  if (callee.is(Type::kNumber)) {
    if (part.size() > 1 || !called.operands.empty())
      fail(called.where, "a plain routine has its arguments and results in registers");
    const auto address = callee.within(0, kTargetField.max(), "the routine's address");
    return builder().call_plain(static_cast<int>(address) - static_cast<int>(procedures_.reserved_words) * kWordBytes);
  }
  if (!callee.is(Type::kProcedure)) callee.reject("a procedure or a routine");

  std::vector<compiler::Source> arguments;
  for (std::size_t index = 0; index < called.operands.size(); ++index) {
    const auto following = std::span(called.operands).subspan(index + 1);
    for (Operand argument : spread(evaluate(called.operands[index], context))) {
      const bool may_change = !argument.is(Type::kMemory) && lowering_->is_shared(argument.value);
      if (may_change && evaluator_.calls_procedure(following, *context.scope))
        argument.value = lowering_->copy(argument.value);
      arguments.push_back(as_argument(argument, builder()));
    }
  }
  std::vector<compiler::Reg> results;
  for (std::size_t index = 0; index + 1 < part.size(); ++index) {
    for (const Operand& result : spread(part.place(index))) results.push_back(reg_of(result));
  }
  builder().call(callee.value.reg, arguments, results);
}

}  // namespace twistor::assembly
