// The two halves of a word as source text.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/array_op.hpp"

namespace twistor::assembly {

// What to write in place of numbers.
struct ProgramNames {
  std::map<std::int64_t, std::string> targets;
  std::vector<std::string> stages;
};

struct HalfText {
  std::string text;  // empty for an absent instruction
  bool is_exact;     // it assembles to the same bits
};

// Ways to write a legal array instruction with its routing part, shortest first. The last one is the general form.
// Each needs checking by the assembler: it may place an operand elsewhere, and it cannot show unused fields.
std::vector<std::string> array_texts(const ArrayOp& op);

HalfText scalar_text(std::uint32_t bits, std::uint32_t address, const ProgramNames& names);

// The byte address that a branch, jump or loop names.
std::optional<std::int64_t> target_of(std::uint32_t bits, std::uint32_t address);

}  // namespace twistor::assembly
