#include "isa/array_op.hpp"

#include <type_traits>

namespace twistor {
namespace {

constexpr std::size_t kPartBits = 32;

constexpr std::uint64_t field_mask(const Field& field) { return (std::uint64_t{1} << field.bits) - 1; }

bool has_only_named_values(const ArrayOp& op) {
  bool named = true;
  for_each_field(op, [&]<typename T>(const Field& /*field*/, T value) {
    if constexpr (std::is_enum_v<T>) {
      named = named && static_cast<std::size_t>(value) < value_names(value).size();
    }
  });
  return named;
}

}  // namespace

Word encode(const ArrayOp& op, std::uint32_t scalar) {
  Word word{scalar};
  std::size_t position = kPartBits;
  for_each_field(op, [&](const Field& field, auto value) {
    const std::size_t part = position / kPartBits;
    const std::uint64_t bits = (static_cast<std::uint64_t>(value) & field_mask(field)) << (position % kPartBits);
    word.at(part) |= static_cast<std::uint32_t>(bits);
    if (part + 1 < word.size()) {
      word.at(part + 1) |= static_cast<std::uint32_t>(bits >> kPartBits);
    }
    position += static_cast<std::size_t>(field.bits);
  });
  return word;
}

ArrayOp decode(const Word& word) {
  ArrayOp op;
  std::size_t position = kPartBits;
  for_each_field(op, [&]<typename T>(const Field& field, T& member) {
    const std::size_t part = position / kPartBits;
    const std::uint64_t above = part + 1 < word.size() ? word.at(part + 1) : 0;
    const std::uint64_t pair = (above << kPartBits) | word.at(part);
    const auto bits = static_cast<std::uint32_t>((pair >> (position % kPartBits)) & field_mask(field));
    member = static_cast<T>(field.is_signed ? sign_extend(bits, field.bits) : static_cast<int>(bits));
    position += static_cast<std::size_t>(field.bits);
  });
  return op;
}

bool is_legal(const ArrayOp& op) {
  const bool compares_a_sum = op.flags != Flags::kKeep && op.alu == Alu::kAdd;
  const bool shifts_nowhere = op.route == Route::kShift && op.direction == Direction::kOwn;
  const bool broadcasts = (op.b_kind == BKind::kConstant || op.b_kind == BKind::kScalar) &&
                          (op.c_kind == CKind::kConstant || op.c_kind == CKind::kScalar);
  return has_only_named_values(op) && !compares_a_sum && !shifts_nowhere &&
         (op.kind != Kind::kTableWrite || broadcasts);
}

}  // namespace twistor
