#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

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

HalfText scalar_text(std::uint32_t bits, std::uint32_t address, const ProgramNames& names);

// The byte address that a branch, jump or loop names.
std::optional<std::int64_t> target_of(std::uint32_t bits, std::uint32_t address);

}  // namespace twistor::assembly
