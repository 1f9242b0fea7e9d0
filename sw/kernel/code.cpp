#include "kernel/code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace twistor::kernel {
namespace {

// The rest of the registers are left for the scheduler to overlap with.
constexpr std::size_t kMostLive = 24;
constexpr std::size_t kMultiplier = 2;

// Operand a cannot be a constant, but `v0` reads as 0.
std::string spelt(const Digit& operand, const compiler::Table<std::string>& names, bool is_first) {
  if (operand.temporary >= 0) return names[operand.temporary];
  if (!operand.place.empty()) return operand.place;
  return operand.is_zero() && is_first ? "v0" : fmt::format("{}", operand.range.low);
}

}  // namespace

Range digit_range(const Range& whole, int digit) {
  return digit + 1 < whole.words() ? Range{0, 0xffff} : Range{whole.low >> (16 * digit), whole.high >> (16 * digit)};
}

Digit Code::compute(std::string mnemonic, Digits operands, const Range& result) {
  instructions_.push_back({std::move(mnemonic), std::move(operands), true});
  return {result, instructions_.count() - 1};
}

void Code::run(std::string mnemonic, Digits operands) {
  instructions_.push_back({std::move(mnemonic), std::move(operands)});
}

Digit Code::in_register(const Digit& digit) {
  return digit.temporary >= 0 ? digit : compute("vmov", {digit}, digit.range);
}

void Code::store(const Digit& digit, const std::string& place) {
  const bool rides_along = digit.temporary >= 0 && instructions_[digit.temporary].stored_in.empty();
  instructions_[rides_along ? digit.temporary : compute("vmov", {digit}, digit.range).temporary].stored_in = place;
}

compiler::Table<int> Code::last_uses() const {
  compiler::Table<int> last(size(), -1);
  for (int index = 0; index < size(); ++index) {
    for (const Digit& operand : instructions_[index].operands) {
      if (operand.temporary >= 0) last[operand.temporary] = index;
    }
  }
  return last;
}

int Code::spill() {
  const compiler::Table<int> last = last_uses();
  std::set<int> multipliers;  // which memory cannot be
  for (const Instruction& instruction : instructions_) {
    if (instruction.operands.size() > kMultiplier) multipliers.insert(instruction.operands[kMultiplier].temporary);
  }
  int words = 0;
  std::set<int> spilled;
  std::vector<int> live;
  for (int index = 0; index < size(); ++index) {
    live.push_back(index);
    std::erase_if(live, [&](int temporary) { return last[temporary] <= index; });
    if (live.size() <= kMostLive) continue;
    const int victim = std::ranges::max(
        live, {}, [&](int temporary) { return multipliers.contains(temporary) ? -1 : last[temporary]; });
    if (multipliers.contains(victim)) continue;
    std::erase(live, victim);
    spilled.insert(victim);
    if (instructions_[victim].stored_in.empty()) instructions_[victim].stored_in = fmt::format("spilled({})", words++);
  }
  for (Instruction& instruction : instructions_) {
    for (Digit& operand : instruction.operands) {
      if (spilled.contains(operand.temporary))
        operand = {operand.range, -1, instructions_[operand.temporary].stored_in};
    }
  }
  return words;
}

std::vector<std::string> Code::lines() const {
  const compiler::Table<int> last = last_uses();
  compiler::Table<std::string> names(size(), "");
  std::vector<std::string> text;
  int count = 0;
  for (int index = 0; index < size(); ++index) {
    const auto& [mnemonic, operands, has_result, stored_in] = instructions_[index];
    std::vector<std::string> parts;
    if (last[index] >= 0) names[index] = fmt::format("t({})", count++);
    if (has_result && stored_in.empty()) parts.push_back(last[index] >= 0 ? names[index] : "acc");
    if (!stored_in.empty())
      parts.push_back(last[index] >= 0 ? fmt::format("{}:{}", names[index], stored_in) : stored_in);
    for (const Digit& operand : operands) parts.push_back(spelt(operand, names, &operand == &operands.front()));
    text.push_back(fmt::format("{} {}", mnemonic, fmt::join(parts, ", ")));
  }
  if (count > 0) text.insert(text.begin(), fmt::format(".vector t({})", count));
  return text;
}

}  // namespace twistor::kernel
