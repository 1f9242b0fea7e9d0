#include "assembler/pass.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "assembler/arithmetic.hpp"
#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

std::map<std::string_view, double> predefined_constants(const Geometry& geometry, std::uint32_t scratch_start = 0) {
  return {{"SIDE", geometry.side},
          {"PES", geometry.pes()},
          {"LOCAL_WORDS", geometry.local_words},
          {"TABLE_WORDS", geometry.table_words},
          {"CONTROL_WORDS", geometry.control_words},
          {"DATA_BYTES", geometry.data_bytes},
          {"SCRATCH_ROOM", geometry.data_bytes - static_cast<int>(scratch_start)},
          {"PI", std::numbers::pi}};
}

std::uint32_t scratch_aligned(std::uint32_t bytes) { return (bytes + 7) / 8 * 8; }

// The first part that is no instruction, and so should be a macro.
const Instruction* macro_use(const Statement& statement) {
  const auto part = std::ranges::find_if_not(statement.parts, is_mnemonic, &Instruction::name);
  return part == statement.parts.end() ? nullptr : &*part;
}

}  // namespace

bool is_predefined_constant(std::string_view name) { return predefined_constants({}).contains(name); }

Pass::Pass(const AssemblerOptions& options, Loader& loader, Symbols& symbols, Budget& budget,
           std::size_t compiled_words, std::uint32_t& scratch_start)
    : options_(options),
      loader_(loader),
      symbols_(symbols),
      budget_(budget),
      scratch_start_(scratch_start),
      evaluator_(symbols, budget, options.defines),
      output_(options.geometry, compiled_words),
      procedures_{.reserved_words = compiled_words} {}

void Pass::run(const Block& source) {
  symbols_.begin_pass();
  for (const auto& [name, value] : predefined_constants(options_.geometry, scratch_start_)) {
    symbols_.define(symbols_.outermost(), NameSpace::kValue, name, number_value(value), nullptr);
  }
  Unit& unit = units_.emplace_back(Unit{.scope = &symbols_.outermost(), .included = {&source}});
  run_scope(source, {unit.scope, &unit});
  place_scratch({unit.scope, &unit});
  complete_signature();
}

void Pass::throw_any_error() const {
  errors_.throw_if_any();
  for (const auto& [name, value] : options_.defines) {
    if (is_predefined_constant(name))
      throw AssemblyError(fmt::format("error: `{}` is predefined, so it cannot be set", name));
    if (!evaluator_.has_used_define(name)) {
      throw AssemblyError(
          fmt::format("error: `{}` was given a value, but the program has no such constant", printable(name)));
    }
  }
  if (own_procedure_ && !procedures_.has_main)
    refuse(*own_procedure_, "a run starts in the procedure `main`, and there is none");
  if (unlabelled_word_ && procedures_.has_main)
    refuse(*unlabelled_word_, "nothing reaches this line, as a run starts in `main`");
}

std::optional<Value> Pass::try_evaluate(const Expr& expr, const Context& context, std::string_view defining) {
  std::optional<Value> value;
  attempt(context, [&] { value = evaluator_.evaluate(expr, *context.scope, defining).value; });
  return value;
}

Pass::Context Pass::nested(const Statement& opener, Context context) {
  budget_.spend(1, opener.where);
  if (++context.depth > kMaxExpansionDepth) {
    fail(opener.where, fmt::format("macros and blocks nest more than {} deep", kMaxExpansionDepth), Cause::kFatal);
  }
  return context;
}

Pass::Context Pass::scoped(const Statement& opener, const Context& context, std::int64_t round) {
  Context inner = nested(opener, context);
  inner.scope = &symbols_.enter(*context.scope, opener, round);
  return inner;
}

Pass::Context Pass::framed(const Statement& opener, Context context, std::int64_t round) {
  budget_.owe(kStepsToRecord);
  context.frame = &frames_.emplace_back(Frame{&opener, context.frame, round});
  return context;
}

void Pass::run_block(Statements block, const Context& context) {
  while (!block.empty()) {
    const Statement& statement = block.front();
    const bool opens_block = !statement.body.empty() || macro_use(statement) != nullptr;
    std::size_t taken = 1;
    const auto run = [&] {
      if (lowering_) builder().set_origin(procedures_.add_origin(context.origin(statement)));
      lowering_&& is_keyword(statement) ? void(taken = run_keyword(block, context)) : run_statement(statement, context);
    };
    attempt(context, run, opens_block);
    block = block.subspan(taken);
  }
}

void Pass::run_scope(Statements block, const Context& context) {
  const std::size_t names = output_.names();
  run_block(block, context);
  output_.end_names(names);
}

void Pass::run_statement(const Statement& statement, const Context& context) {
  budget_.spend(kStepsToRecord * (1 + std::ssize(statement.parts)), statement.where);
  switch (statement.form) {
    case StatementForm::kWord:
      return run_word(statement, context);
    case StatementForm::kLabel:
      return define_label(statement, context);
    case StatementForm::kConstant:
      return define_constant(statement, context);
    case StatementForm::kInclude:
      return run_include(statement, context);
    case StatementForm::kMacro:
    case StatementForm::kFunction:
      return define_callable(statement, context);
    case StatementForm::kFor:
      return run_for(statement, context);
    case StatementForm::kIf:
      return run_if(statement, context);
    case StatementForm::kBranch:
      return run_block(statement.body, nested(statement, context));
    case StatementForm::kRoutine:
      return run_routine(statement, context);
    case StatementForm::kScope:
      return run_scope(statement.body, scoped(statement, context));
    case StatementForm::kAssert:
      return check_assertion(statement, context);
    case StatementForm::kText:
      return output_.switch_to(Section::kText);
    case StatementForm::kData:
      return output_.switch_to(Section::kData);
    case StatementForm::kValues:
      return emit_values(statement, context);
    case StatementForm::kSpace:
    case StatementForm::kAlign:
      return emit_filler(statement, context);
    case StatementForm::kScratch:
      return declare_scratch(statement, context);
    case StatementForm::kRaw:
      return emit_raw(statement, context);
    case StatementForm::kProcedure:
      return run_procedure(statement, context);
    case StatementForm::kScalars:
    case StatementForm::kVectors:
      return declare_values(statement, context);
    case StatementForm::kRegion:
      return declare_region(statement, context);
    case StatementForm::kBarrier:
      return lower_barrier(statement);
    case StatementForm::kRecord:
    case StatementForm::kParameters:
    case StatementForm::kSignature:
      return run_record(statement, context);
    case StatementForm::kField:
      return;  // run_record() takes these
    case StatementForm::kExport:
      return run_export(statement, context);
    case StatementForm::kStageNames:
      for (const Expr& name : statement.operands) named_stage(name, stages(context));
      return;
    case StatementForm::kLink:
      return run_link(statement, context);
  }
}

void Pass::define_label(const Statement& statement, const Context& context) {
  if (lowering_ && output_.section() == Section::kText) {
    fail(statement.where, "a procedure has no labels or routines: use `if`, `while`, `repeat` and `call`");
  }
  symbols_.define(*context.scope, NameSpace::kValue, statement.name, number_value(output_.address()), &statement);
  has_text_label_ |= output_.section() == Section::kText;
  export_label(statement.name, output_.address(), statement.where, context);
  if (!context.is_outermost() && output_.section() == Section::kText) {
    output_.add_local_label(fmt::format("{}.{}", context.routine, statement.name));
  }
  output_.mention(context.origin(statement));
}

void Pass::export_label(std::string_view name, std::uint32_t address, Location where, const Context& context) {
  if (context.is_outermost()) output_.export_label(flat_name(context.unit->path + std::string(name)), address, where);
}

void Pass::define_constant(const Statement& statement, const Context& context) {
  std::optional<Value> value;
  if (context.is_outermost()) value = evaluator_.define_of(context.unit->path + std::string(statement.name));
  if (!value) value = try_evaluate(statement.operands[0], context, statement.name);
  symbols_.define(*context.scope, NameSpace::kValue, statement.name, value, &statement);
  if (value && lowering_) lowering_->keep(*value, statement.name);
  if (value && !lowering_) output_.name_register(statement.name, *value);
}

void Pass::define_callable(const Statement& statement, const Context& context) {
  const bool is_macro = statement.form == StatementForm::kMacro;
  if (is_macro ? is_mnemonic(statement.name) : is_predefined_function(statement.name)) {
    fail(statement.where,
         fmt::format("`{}` is {}", statement.name, is_macro ? "an instruction" : "a built-in function"));
  }
  symbols_.define(*context.scope, is_macro ? NameSpace::kMacro : NameSpace::kFunction, statement.name, std::nullopt,
                  &statement);
}

void Pass::run_include(const Statement& statement, const Context& context) {
  Context inner = framed(statement, nested(statement, context));
  const Block* file = nullptr;
  try {
    file = &loader_.load_include(statement);
  } catch (const SourceError& error) {
    errors_.record(error, error.where.file == statement.where.file ? context.frame : inner.frame, {}, true);
  }
  if (file == nullptr || !context.unit->included.insert(file).second) return;
  if (++inner.include_depth > kMaxIncludeDepth) {
    fail(statement.where, fmt::format("includes nest more than {} deep", kMaxIncludeDepth), Cause::kFatal);
  }
  const Section section = output_.section();
  output_.switch_to(Section::kText);
  run_block(*file, inner);
  output_.switch_to(section);
}

void Pass::run_link(const Statement& statement, const Context& context) {
  if (!context.is_outermost()) fail(statement.where, "`.link` cannot stand inside a routine, a macro or another scope");
  const std::string_view name = statement.parameters.front();
  Context inner = scoped(statement, context);
  inner.unit = &units_.emplace_back(Unit{inner.scope, fmt::format("{}{}.", context.unit->path, name)});
  inner.unit->stage =
      statement.operands.empty() ? context.unit->stage : named_stage(statement.operands[0], stages(context));
  symbols_.define(*context.scope, NameSpace::kValue, name, std::nullopt, &statement, inner.scope);
  inner.unit->own_scratch = inner.unit->all_scratch = context.unit->own_scratch;
  const std::size_t names = output_.names();
  run_include(statement, inner);
  output_.end_names(names);
  context.unit->all_scratch = std::max(context.unit->all_scratch, inner.unit->all_scratch);
}

void Pass::run_for(const Statement& statement, const Context& context) {
  const std::int64_t from = evaluate(statement.operands[0], context).whole();
  const std::int64_t to = evaluate(statement.operands[1], context).whole();
  for (std::int64_t round = from; round < to; ++round) {
    const Context inner = framed(statement, scoped(statement, context, round - from), round);
    symbols_.define(*inner.scope, NameSpace::kValue, statement.name, number_value(static_cast<double>(round)),
                    &statement);
    run_scope(statement.body, inner);
  }
}

void Pass::run_if(const Statement& statement, const Context& context) {
  const auto taken = std::ranges::find_if(statement.body, [&](const Statement& branch) {
    return branch.operands.empty() || evaluator_.holds(branch.operands[0], *context.scope);
  });
  if (taken != statement.body.end()) run_statement(*taken, context);
}

void Pass::run_routine(const Statement& statement, const Context& context) {
  if (output_.section() != Section::kText) fail(statement.where, "a routine cannot start in `.data`: add `.text`");
  define_label(statement, context);
  Context inner = scoped(statement, context);
  inner.routine = statement.name;
  run_scope(statement.body, inner);
}

void Pass::check_assertion(const Statement& statement, const Context& context) {
  if (!evaluator_.holds(statement.operands[0], *context.scope)) {
    fail(statement.operands[0].where,
         fmt::format("assertion failed{}{}", statement.name.empty() ? "" : ": ", statement.name));
  }
}

void Pass::run_macro(const Statement& statement, const Instruction& use, const Context& context) {
  const Symbol* macro = symbols_.find(context.scope, NameSpace::kMacro, use.name);
  if (macro == nullptr) {
    fail(use.where,
         fmt::format("there is no instruction or macro `{}`{}", use.name,
                     is_keyword(statement) ? " outside a `.procedure`" : ""),
         Cause::kUndefinedName);
  }
  if (statement.parts.size() > 1) {
    fail(use.where, fmt::format("`{}` is a macro, so it needs a line of its own, without `||`", use.name));
  }
  if (!use.suffixes.empty()) Part(use, evaluator_, *context.scope).reject_suffix(use.suffixes);
  const Statement& definition = *macro->statement;
  check_argument_count(use.name, definition.parameters.size(), use.operands.size(), use.where);

  if (!lowering_) output_.mention(context.origin(statement));
  const Context inner = framed(statement, scoped(statement, context));
  for (std::size_t i = 0; i < use.operands.size(); ++i) {
    const std::optional<Value> value = try_evaluate(use.operands[i], context);
    symbols_.define(*inner.scope, NameSpace::kValue, definition.parameters[i], value, &definition);
    if (value && lowering_) lowering_->keep(*value, definition.parameters[i]);
  }
  run_scope(definition.body, inner);
}

void Pass::run_word(const Statement& statement, const Context& context) {
  if (const Instruction* use = macro_use(statement)) return run_macro(statement, *use, context);
  std::vector<Part> parts;
  parts.reserve(statement.parts.size());
  for (std::span left = statement.parts; !left.empty(); left = left.subspan(1)) {
    parts.emplace_back(left.front(), evaluator_, *context.scope, left.subspan(1));
  }
  if (lowering_ && output_.section() == Section::kText) return lower_word(parts, context);
  if (!has_text_label_ && !unlabelled_word_) unlabelled_word_ = context.origin(statement);

  // A line with an error still takes its place, so that the labels below it are right.
  std::vector<Word> words(1);
  attempt(context, [&] { words = encode_line(parts, output_.address(), stages(context)); });
  output_.add_words(context.origin(statement), words);
}

void Pass::emit_raw(const Statement& statement, const Context& context) {
  if (lowering_) fail(statement.where, "the compiler cannot schedule a raw word");
  Word word{};
  attempt(context, [&] {
    if (statement.operands.size() > word.size()) {
      fail(statement.operands[word.size()].where, fmt::format("a word has only {} parts", word.size()));
    }
    std::ranges::transform(statement.operands, word.begin(), [&](const Expr& part) {
      return static_cast<std::uint32_t>(evaluate(part, context).any_bits(32, "a part of a word"));
    });
  });
  output_.add_words(context.origin(statement), {word});
}

void Pass::emit_values(const Statement& statement, const Context& context) {
  std::vector<std::uint8_t> bytes;
  for (const Expr& datum : statement.operands) {
    std::int64_t value = 0;
    attempt(context, [&] { value = evaluate(datum, context).any_bits(8 * statement.width, "the datum"); });
    for (int i = 0; i < statement.width; ++i) bytes.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
  }
  const std::uint32_t address = output_.address();
  output_.add_bytes(context.origin(statement), bytes);
  if (address % static_cast<std::uint32_t>(statement.width) != 0) {
    fail(statement.where,
         fmt::format("address {} is misaligned: put `.align {}` before this and its label", address, statement.width));
  }
}

void Pass::emit_filler(const Statement& statement, const Context& context) {
  const bool aligns = statement.form == StatementForm::kAlign;
  const Operand operand = evaluate(statement.operands[0], context);
  std::int64_t count = operand.within(aligns ? 1 : 0, options_.geometry.data_bytes, "the number of bytes");
  if (aligns) count = (count - output_.address() % count) % count;
  budget_.owe(count / kStepsToAllocate);
  output_.add_bytes(context.origin(statement), std::vector<std::uint8_t>(static_cast<std::size_t>(count)));
}

void Pass::declare_scratch(const Statement& statement, const Context& context) {
  Unit& unit = *context.unit;
  symbols_.define(*context.scope, NameSpace::kValue, statement.name, number_value(scratch_start_ + unit.all_scratch),
                  &statement);
  const auto bytes = evaluate(statement.operands[0], context)
                         .within(0, options_.geometry.data_bytes - unit.all_scratch, "the number of bytes");
  unit.own_scratch = unit.all_scratch += scratch_aligned(static_cast<std::uint32_t>(bytes));
  last_scratch_ = context.origin(statement);
}

// After all data, so the next pass is the one that knows where.
void Pass::place_scratch(const Context& context) {
  if (!last_scratch_) return;
  output_.switch_to(Section::kData);
  scratch_start_ = scratch_aligned(output_.address());
  const std::uint32_t bytes = scratch_start_ - output_.address() + context.unit->all_scratch;
  attempt(context, [&] { output_.add_bytes(*last_scratch_, std::vector<std::uint8_t>(bytes)); });
}

}  // namespace twistor::assembly
