#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <span>
#include <stdexcept>
#include <type_traits>

#include "isa/host_registers.hpp"
#include "isa/scalar_op.hpp"
#include "isa/transformed.hpp"
#include "isa/video_registers.hpp"
#include "tools/generate/generate.hpp"

namespace twistor {
namespace {

std::string bit_range(int position, int bits) {
  return bits == 1 ? fmt::format("{}", position) : fmt::format("{}..{}", position + bits - 1, position);
}

std::string in_bits(std::string_view what, ScalarField field) {
  return fmt::format("{} in bits {}", what, bit_range(field.position, field.bits));
}

// Empty for the instructions of MIPS I.
std::string extension_operands(ScalarOp op) {
  if (op == ScalarOp::kLoop) return "`rs`; the immediate is a branch offset to the label, at least 1";
  if (op == ScalarOp::kDmawait) return in_bits("`n`", kWaitField);
  if (op == ScalarOp::kStage) return in_bits("The stage's number", kStageField);
  return is_transfer(op) ? "`rs`, `rt`; shift amount 0 (words), 1 (`.b`), 2 (`.c`)" : "";
}

std::string scalar_extensions() {
  std::string table = "| instruction | opcode | function | other fields |\n|---|---|---|---|\n";
  for (const ScalarInstruction& instruction : kScalarInstructions) {
    const std::string operands = extension_operands(instruction.op);
    const auto [match, mask] = instruction.pattern;
    if (!operands.empty()) {
      table += fmt::format("| `{}` | {:#04x} | {} | {} |\n", instruction.name, kOpcodeField.get(match),
                           kFunctionField.get(mask) != 0 ? fmt::format("{:#04x}", kFunctionField.get(match)) : "none",
                           operands);
    }
  }
  return table;
}

std::string array_fields() {
  std::string table = "| field | bits | values |\n|---|---|---|\n";
  int position = 0;
  const ArrayOp op;
  for_each_field(op, [&]<typename T>(const Field& field, T value) {
    std::string values(field.note);
    if constexpr (std::is_enum_v<T>) {
      values = fmt::format("{}{}{}", fmt::join(value_names(value), ", "), values.empty() ? "" : ". ", values);
    }
    table += fmt::format("| `{}` | {} | {} |\n", field.name, bit_range(position, field.bits), values);
    position += field.bits;
  });
  return table;
}

std::string registers(std::span<const HostRegister> list) {
  std::string table = "| address | name | access | meaning |\n|---|---|---|---|\n";
  for (const HostRegister& reg : list) {
    table += fmt::format("| {:#05x}{} | `{}` | {} | {} |\n", reg.address,
                         reg.stride != 0 ? fmt::format(" + {} n", reg.stride) : "", reg.name, reg.access, reg.meaning);
  }
  return table;
}

std::string faults() {
  return fmt::format("Faults, from 0: `{}`.\n", fmt::join(transformed(kFaults, &Described::name), "`, `"));
}

std::string counters() {
  std::string table = "| n | name | counts |\n|---|---|---|\n";
  for (int number = 0; const Described& counter : kCounters) {
    table += fmt::format("| {} | `{}` | {} |\n", number++, counter.name, counter.meaning);
  }
  return table;
}

}  // namespace

std::string with_current_tables(std::string page) {
  const std::map<std::string, std::string> tables = {{"scalar-extensions", scalar_extensions()},
                                                     {"array-fields", array_fields()},
                                                     {"registers", registers(kHostRegisters)},
                                                     {"video-registers", registers(kVideoRegisters)},
                                                     {"faults", faults()},
                                                     {"counters", counters()}};
  constexpr std::string_view kOpening = "<!-- generated: ";
  constexpr std::string_view kAfterName = " -->\n";
  for (auto at = page.find(kOpening); at != std::string::npos; at = page.find(kOpening, at)) {
    at += kOpening.size();
    const std::string name = page.substr(at, page.find(kAfterName, at) - at);
    const auto end = page.find("<!-- end -->", at);
    if (!tables.contains(name) || end == std::string::npos) {
      throw std::runtime_error(fmt::format("the generated table '{:.40}' is unknown or has no end marker", name));
    }
    at += name.size() + kAfterName.size();
    page.replace(at, end - at, "\n" + tables.at(name) + "\n");
  }
  return page;
}

}  // namespace twistor
