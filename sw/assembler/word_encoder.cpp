#include <fmt/format.h>

#include "assembler/encoder.hpp"
#include "isa/array_mnemonics.hpp"
#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

void fill_slot(std::optional<Part>& slot, const Part& part, std::string_view what) {
  if (slot) fail(part.where(), fmt::format("a word holds one {}, and this one already has `{}`", what, slot->name()));
  slot = part;
}

}  // namespace

bool is_mnemonic(std::string_view name) {
  return find_named(kArrayMnemonics, name) != nullptr || is_scalar_mnemonic(name);
}

WordParts::WordParts(const std::vector<Part>& parts) {
  for (const Part& part : parts) {
    const ArrayMnemonic* mnemonic = find_named(kArrayMnemonics, part.name());
    if (mnemonic == nullptr) {
      fill_slot(scalar, part, "scalar instruction");
    } else if (mnemonic->form == ArrayForm::kRoute || mnemonic->form == ArrayForm::kLookup) {
      fill_slot(routing, part, "routing part");
    } else {
      fill_slot(array, part, "array instruction");
    }
  }
}

std::vector<Word> encode_line(const std::vector<Part>& parts, std::uint32_t address, const Stages& stages) {
  const auto [scalar, array, routing] = WordParts(parts);
  const ArrayOp op = compiler::array_half(encode_array(array, routing));
  if (!scalar) return {encode(op)};
  const std::vector<compiler::Op> ops = encode_scalar(*scalar, address, stages);
  if (ops.size() == 1) return {encode(op, scalar_half(ops[0]))};
  if (parts.size() > 1) {
    fail(scalar->where(), fmt::format("this `{}` takes two words, so it must stand alone", scalar->name()));
  }
  return {Word{scalar_half(ops[0])}, Word{scalar_half(ops[1])}};
}

}  // namespace twistor::assembly
