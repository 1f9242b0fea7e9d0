// The part of a pass that reads what a program shows to its host and to programs that link it.
#include <fmt/format.h>

#include <algorithm>

#include "assembler/pass.hpp"
#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

constexpr int kLargestRecord = 1 << 20;
constexpr int kParameterAlignment = 8;

}  // namespace

std::string comment_beside(const Statement& statement) {
  const std::string_view line = statement.where.file->line(statement.where.line);
  const std::size_t start = line.find_first_not_of("# ", std::min(line.find('#'), line.size()));
  return start == std::string_view::npos ? "" : printable(line.substr(start));
}

// A record only lays out its fields. Parameters also take their place in data memory, with a label for each field.
void Pass::run_record(const Statement& statement, const Context& context) {
  const bool is_placed = statement.form != StatementForm::kRecord;
  const bool is_signature = statement.form == StatementForm::kSignature;
  if (is_signature && !context.is_outermost()) fail(statement.where, "a signature cannot stand inside another scope");
  const Section section = output_.section();
  const Context members = scoped(statement, context);
  std::optional<Value> address;
  if (is_placed) {
    output_.switch_to(Section::kData);
    output_.add_bytes(context.origin(statement), std::vector<std::uint8_t>(-output_.address() % kParameterAlignment));
    address = number_value(output_.address());
    export_label(statement.name, output_.address(), statement.where, context);
    if (context.is_outermost()) {
      interface_.constants.push_back({flat_name(fmt::format("{}{}_address", context.unit->path, statement.name)),
                                      address->number, "in data memory"});
    }
  }
  symbols_.define(*context.scope, NameSpace::kValue, statement.name, address, &statement, members.scope);

  Layout layout{std::string(statement.name), comment_beside(statement)};
  for (const Statement& field : statement.body) {
    if (field.form != StatementForm::kField && is_signature) continue;
    if (field.form != StatementForm::kField) fail(field.where, "expected a field, such as `u16 width`", Cause::kFatal);
    attempt(context, [&] {
      is_signature ? add_parameter(field, context, members, layout)
                   : add_field(field, context, members, layout, is_placed);
    });
  }
  if (is_placed) {
    const auto unit = static_cast<std::uint32_t>(std::max(layout.alignment, kWordBytes));  // as the host writes it
    output_.add_bytes(context.origin(statement), std::vector<std::uint8_t>(-output_.address() % unit));
  }
  output_.switch_to(section);
  symbols_.define(*members.scope, NameSpace::kValue, "BYTES", number_value(layout.bytes), &statement);
  symbols_.define(*members.scope, NameSpace::kValue, "WORDS", number_value(layout.bytes / 2.0), &statement);
  if (is_signature) signature_blocks_.emplace_back(&statement, context);
  if (is_signature && layout.bytes == 0) return;
  if (layout.bytes == 0 || (!is_placed && layout.bytes % layout.alignment != 0)) {
    fail(statement.where, fmt::format("`{}` has {} bytes, and needs a multiple of {} that is not 0: add a spare field",
                                      statement.name, layout.bytes, layout.alignment));
  }
  if (context.scope == &symbols_.outermost()) interface_.layouts.push_back(std::move(layout));
}

void Pass::add_parameter(const Statement& line, const Context& context, const Context& members, Layout& layout) {
  if (!declare_parameter(line, context)) return;
  interface_.signature.back().address = output_.address();
  add_field(line, context, members, layout, true);
}

void Pass::add_field(const Statement& statement, const Context& context, const Context& members, Layout& layout,
                     bool is_placed) {
  const Expr& declared = statement.operands.front();
  const bool is_buffer = declared.form == ExprForm::kMemory;
  const NumberType* type = find_named(kNumberTypes, is_buffer ? "u32" : statement.parameters.front());
  if (type == nullptr)
    fail(statement.where, "expected a field's type: `u8`, `u16`, `u32`, `u64`, or the same with `i`");
  LayoutField field{std::string(declared.name), type, {}, comment_beside(statement)};
  symbols_.define(*members.scope, NameSpace::kValue, declared.name, number_value(layout.bytes / 2.0), &statement);
  if (is_placed) {
    symbols_.define(*context.scope, NameSpace::kValue, declared.name, number_value(output_.address()), &statement);
    export_label(declared.name, output_.address(), declared.where, context);
  }
  if (declared.form == ExprForm::kCall) {
    field.count = evaluate(declared.operands[0], context)
                      .within(1, (kLargestRecord - layout.bytes) / type->bytes, "the number of elements");
  }
  if (layout.bytes % type->bytes != 0) {
    fail(statement.where,
         fmt::format("this field would be misaligned, at byte {}: put larger fields first, or a spare one before it",
                     layout.bytes));
  }
  const int bytes = type->bytes * field.count.value_or(1);
  layout.bytes += bytes;
  layout.alignment = std::max(layout.alignment, type->bytes);
  layout.fields.push_back(field);

  std::int64_t value = 0;
  if (statement.operands.size() > 1) {
    if (!is_placed) fail(statement.operands[1].where, "only a parameter has a value");
    attempt(context, [&] {
      value = evaluate(statement.operands[1], context).any_bits(std::min(8 * type->bytes, 32), "the value");
    });
  }
  if (!is_placed) return;
  info_.data.push_back({context.unit->path + field.name, context.unit->path + layout.name, output_.address(),
                        type->bytes, field.count.value_or(1), type->name.starts_with('i')});
  std::vector<std::uint8_t> data(static_cast<std::size_t>(bytes));
  for (int at = 0; std::uint8_t & byte : data) byte = static_cast<std::uint8_t>(value >> (8 * (at++ % type->bytes)));
  budget_.owe(bytes / kStepsToRecord);
  output_.add_bytes(context.origin(statement), data);
}

void Pass::run_export(const Statement& statement, const Context& context) {
  for (const Expr& name : statement.operands) {
    if (name.form != ExprForm::kName) fail(name.where, "expected the name of a constant");
    const double value = evaluate(name, context).number();
    const Symbol* symbol = symbols_.find(context.scope, NameSpace::kValue, name.name);
    const bool has_line = symbol != nullptr && symbol->statement != nullptr;
    if (context.unit->path.empty()) {
      interface_.constants.push_back(
          {flat_name(std::string(name.name)), value, has_line ? comment_beside(*symbol->statement) : ""});
    }
  }
}

}  // namespace twistor::assembly
