#include <fmt/format.h>

#include <algorithm>

#include "assembler/half_text.hpp"
#include "assembler/value.hpp"
#include "isa/array_mnemonics.hpp"

namespace twistor::assembly {
namespace {

std::string register_text(Type type, int reg) { return to_text(Value{.type = type, .reg = reg}); }

std::string address_text(int base, int offset, int index = 0) {
  return to_text(Value{.type = Type::kMemory, .number = static_cast<double>(offset), .base = base, .index = index});
}

std::string direction_text(const ArrayOp& op) { return register_text(Type::kRouting, static_cast<int>(op.direction)); }

std::string a_text(const ArrayOp& op) {
  if (op.a_kind == AKind::kMemory) return address_text(op.a_base, op.a_offset);
  return op.a_kind == AKind::kId ? "id" : register_text(Type::kVector, op.a_reg);
}

std::string b_text(const ArrayOp& op) {
  const bool is_unsigned = op.is_unsigned || op.kind == Kind::kTableWrite;
  switch (op.b_kind) {
    case BKind::kMemory:
      return address_text(op.b_base(), op.b_offset(), op.b_index);
    case BKind::kConstant:
      return std::to_string(is_unsigned ? op.b_value : static_cast<std::int16_t>(op.b_value));
    case BKind::kRoute:
      return direction_text(op);
    default:
      return register_text(op.b_kind == BKind::kScalar ? Type::kScalar : Type::kVector, op.b_reg());
  }
}

std::string c_text(const ArrayOp& op) {
  if (op.c_kind == CKind::kConstant) return std::to_string(op.c_value);
  return register_text(op.c_kind == CKind::kScalar ? Type::kScalar : Type::kVector, op.c_reg());
}

// Only raw words have a tree beside another destination.
std::string d_text(const ArrayOp& op) {
  std::string text;
  const auto add = [&](const std::string& place) { text.append(text.empty() ? "" : ":").append(place); };
  if (op.d_reg != 0) add(register_text(Type::kVector, op.d_reg));
  if (op.store) add(address_text(op.d_base, op.d_offset, op.d_index));
  if (op.tree != Tree::kNone) add(std::string(value_name(op.tree)));
  return text.empty() ? "acc" : text;
}

// Empty if no suffix of the group has this meaning.
template <typename Meaning>
std::string suffix_text(SuffixGroup group, Meaning meaning) {
  for (const ArraySuffix& suffix : kArraySuffixes) {
    if (suffix.group == group && suffix.value == static_cast<int>(meaning)) return fmt::format(".{}", suffix.name);
  }
  return "";
}

// All but .mul, .mac and .mcc, which some mnemonics imply.
std::string compute_suffixes(const ArrayOp& op) {
  return suffix_text(SuffixGroup::kRound, op.start == Start::kRound) +
         suffix_text(SuffixGroup::kUnsigned, op.is_unsigned) +
         suffix_text(SuffixGroup::kFactorUnsigned, op.c_kind == CKind::kRegisterUnsigned) +
         suffix_text(SuffixGroup::kWindow, op.window) + suffix_text(SuffixGroup::kSaturate, op.saturate) +
         suffix_text(SuffixGroup::kCondition, op.cond) + suffix_text(SuffixGroup::kFlags, op.flags);
}

template <typename Member>
std::string_view mnemonic_with(ArrayForm form, Member ArrayMnemonic::*member, Member value) {
  return std::ranges::find_if(kArrayMnemonics,
                              [&](const ArrayMnemonic& row) { return row.form == form && row.*member == value; })
      ->name;
}

std::string routing_text(const ArrayOp& op) {
  switch (op.route) {
    case Route::kOperand:
      return "route " + b_text(op);
    case Route::kMemory:
      return "route " + address_text(op.a_base, op.a_offset);
    case Route::kShift:
      return "route " + direction_text(op);
    case Route::kLookup:
      return "lut " + b_text(op);
    default:
      return "";
  }
}

std::string with_routing(const std::string& instruction, const ArrayOp& op) {
  return op.route == Route::kNone ? instruction : instruction + " || " + routing_text(op);
}

std::vector<std::string> compute_texts(const ArrayOp& op) {
  const Start start = op.start == Start::kRound ? Start::kZero : op.start;
  const bool multiplies = start != Start::kZero || op.c_kind != CKind::kConstant || op.c_value != 1;
  const std::string multiply = multiplies ? suffix_text(SuffixGroup::kMultiply, start) : "";
  const std::string head = compute_suffixes(op) + " " + d_text(op) + ", ";
  const std::string c = multiplies && !makes_own_factor(op.alu) ? ", " + c_text(op) : "";

  std::vector<std::string> texts;
  const bool routes_second_port = op.route == Route::kMemory;
  if (op.alu == Alu::kPassB && op.b_kind == BKind::kRoute && multiplies &&
      (op.route == Route::kShift || routes_second_port)) {
    texts.push_back(fmt::format("smdmra{}{}{}{}{}", start == Start::kAcc ? "" : multiply, head, b_text(op), c,
                                routes_second_port ? ", " + address_text(op.a_base, op.a_offset) : ""));
  }
  if (op.alu == Alu::kPassA || op.alu == Alu::kPassB) {
    const std::string_view name =
        multiplies ? mnemonic_with(ArrayForm::kMultiply, &ArrayMnemonic::start, start) : "vmov";
    const std::string x = op.alu == Alu::kPassA ? a_text(op) : b_text(op);
    texts.push_back(with_routing(fmt::format("{}{}{}{}", name, head, x, c), op));
  }
  const std::string_view name = mnemonic_with(ArrayForm::kOperation, &ArrayMnemonic::alu, op.alu);
  texts.push_back(with_routing(fmt::format("{}{}{}{}, {}{}", name, multiply, head, a_text(op), b_text(op), c), op));
  return texts;
}

std::string compare_text(const ArrayOp& op) {
  if (op.flags == Flags::kKeep) return routing_text(op);
  return with_routing(fmt::format("{}{} {}, {}", mnemonic_with(ArrayForm::kCompare, &ArrayMnemonic::flags, op.flags),
                                  suffix_text(SuffixGroup::kUnsigned, op.is_unsigned), a_text(op), b_text(op)),
                      op);
}

}  // namespace

std::vector<std::string> array_texts(const ArrayOp& op) {
  const std::string condition = suffix_text(SuffixGroup::kCondition, op.cond);
  switch (op.kind) {
    case Kind::kCompute:
      return compute_texts(op);
    case Kind::kCompare:
      return {compare_text(op)};
    case Kind::kAny:
      return {"ors.all" + condition};
    case Kind::kAll:
      return {"ands.all" + condition};
    case Kind::kFirst:
      return {"vfirst" + condition};
    case Kind::kTableWrite:
      return {fmt::format("lutwrite {}, {}", b_text(op), c_text(op))};
    default:
      return {""};
  }
}

}  // namespace twistor::assembly
