#include "kernel/code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "isa/names.hpp"
#include "isa/timing.hpp"

namespace twistor::kernel {
namespace {

// The rest of the registers are left for the scheduler to overlap with.
constexpr std::size_t kMostLive = 24;
constexpr std::size_t kMultiplier = 2;
constexpr std::size_t kMostMultipliers = 14;  // of 15 registers
constexpr int kLargestGroup = 1024;           // of values that the assembler declares at once
constexpr int kMostCopies = 4;
constexpr int kShortestCopied = 32;  // the scheduler overlaps a shorter loop well enough

// Operand a cannot be a constant, but `v0` reads as 0.
std::string spelt(const Digit& operand, const compiler::Table<std::string>& names, bool is_first) {
  if (operand.temporary >= 0) return names[operand.temporary];
  if (!operand.place.empty()) return operand.place;
  return operand.is_zero() && is_first ? "v0" : fmt::format("{}", operand.range.low);
}

std::string mnemonic(const Opcode& opcode, const Digits& operands) {
  constexpr auto kAlus = name_list("vmov", "vpassb", "vadd", "vsub", "vand", "vor", "vxor", "vmin", "vmax", "vslt",
                                   "vabsd", "vsel", "vcmp", "ors", "lut", "cdpe", "vmov");
  constexpr auto kStarts = name_list("", ".mul", ".mac", ".mcc");
  constexpr auto kBits = name_list("", ".m", ".h", ".s");
  constexpr auto kConditions = name_list(".eq", ".ne", ".lt", ".ge", ".gt", ".le");
  const auto name = [](const auto& names, auto value) { return names.at(static_cast<std::size_t>(value)); };
  const auto is_unsigned = [&](std::size_t at) { return at < operands.size() && operands[at].is_unsigned(); };
  const bool extends = opcode.alu != Alu::kMove && opcode.alu != Alu::kSelect && opcode.alu <= Alu::kCompare;
  return fmt::format("{}{}{}{}{}{}{}", name(kAlus, opcode.alu),
                     opcode.alu == Alu::kSelect ? name(kConditions, opcode.condition) : "", name(kStarts, opcode.start),
                     opcode.rounds ? ".r" : "", name(kBits, opcode.bits),
                     extends && (is_unsigned(0) || is_unsigned(1)) ? ".u" : "",
                     is_unsigned(kMultiplier) && !operands[kMultiplier].is_constant() ? ".cu" : "");
}

}  // namespace

Range digit_range(const Range& whole, int digit) {
  return digit + 1 < whole.words() ? Range{0, 0xffff} : Range{whole.low >> (16 * digit), whole.high >> (16 * digit)};
}

Digit Code::compute(Opcode opcode, Digits operands, const Range& result) {
  instructions_.push_back({opcode, std::move(operands), true});
  return {result, instructions_.count() - 1};
}

void Code::run(Opcode opcode, Digits operands) { instructions_.push_back({opcode, std::move(operands)}); }

Digit Code::in_register(const Digit& digit) { return digit.temporary >= 0 ? digit : compute({}, {digit}, digit.range); }

void Code::store(const Digit& digit, const std::string& place) {
  const auto reads_it = [&](const Instruction& later) {
    return std::ranges::count(later.operands, place, &Digit::place) > 0;
  };
  const bool rides_along = instructions_[digit.temporary].stored_in.empty() &&
                           std::none_of(instructions_.begin() + digit.temporary + 1, instructions_.end(), reads_it);
  instructions_[rides_along ? digit.temporary : compute({}, {digit}, digit.range).temporary].stored_in = place;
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

std::set<int> Code::restricted() const {
  std::set<int> multipliers;
  for (const Instruction& instruction : instructions_) {
    if (instruction.operands.size() > kMultiplier) multipliers.insert(instruction.operands[kMultiplier].temporary);
    if (instruction.opcode.alu == Alu::kFetch) multipliers.insert(instruction.operands.back().temporary);
  }
  multipliers.erase(-1);
  return multipliers;
}

bool Code::has_too_many_multipliers() const {
  const compiler::Table<int> last = last_uses();
  std::vector<int> live;
  for (const int multiplier : restricted()) {
    std::erase_if(live, [&](int temporary) { return last[temporary] <= multiplier; });
    live.push_back(multiplier);
    if (live.size() > kMostMultipliers) return true;
  }
  return false;
}

Digit Code::as_multiplier(const Digit& digit) {
  if (multipliers_ == Multipliers::kCopied) return compute({}, {digit}, digit.range);
  if (multipliers_ == Multipliers::kLoaded || digit.place.empty()) return in_register(digit);
  if (!kept_.contains(digit.place)) kept_[digit.place] = in_register(digit);
  return {digit.range, kept_[digit.place].temporary};
}

int Code::spill() {
  const compiler::Table<int> last = last_uses();
  const std::set<int> multipliers = restricted();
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

void Code::spare_stores() {
  for (auto& [opcode, operands, has_result, stored_in] : instructions_) {
    if (opcode.alu != Alu::kPassB || operands[1].place.empty()) continue;
    opcode.alu = Alu::kAdd;
    std::swap(operands[0], operands[1]);
  }
}

bool Code::fetches() const {
  return std::ranges::any_of(instructions_, [](const Instruction& each) { return each.opcode.alu == Alu::kFetch; });
}

int Code::copies() const {
  const compiler::Table<int> last = last_uses();
  compiler::Table<int> starts(size(), 0);
  std::vector<int> live;
  int longest = 0;
  std::size_t most_live = 0;
  for (int index = 0; index < size(); ++index) {
    const auto& [opcode, operands, has_result, stored_in] = instructions_[index];
    if (opcode.start > Start::kMultiply || opcode.alu == Alu::kSelect) starts[index] = starts[index - 1] + 1;
    for (const Digit& operand : operands) {
      if (operand.temporary >= 0) starts[index] = std::max(starts[index], starts[operand.temporary] + kRegisterLatency);
    }
    if (stored_in.starts_with("spilled")) return 1;
    longest = std::max(longest, starts[index]);
    live.push_back(index);
    std::erase_if(live, [&](int temporary) { return last[temporary] <= index; });
    most_live = std::max(most_live, live.size());
  }
  if (size() < kShortestCopied || 2 * longest < 3 * size()) return 1;
  return most_live * kMostCopies <= kMostLive ? kMostCopies : most_live * 2 <= kMostLive ? 2 : 1;
}

std::vector<std::string> Code::lines() const {
  const compiler::Table<int> last = last_uses();
  compiler::Table<std::string> names(size(), "");
  std::vector<std::string> text;
  int count = 0;
  for (int index = 0; index < size(); ++index) {
    const auto& [opcode, operands, has_result, stored_in] = instructions_[index];
    std::vector<std::string> parts;
    if (last[index] >= 0) {
      names[index] = fmt::format("t{}({})", count / kLargestGroup, count % kLargestGroup);
      ++count;
    }
    if (has_result && stored_in.empty()) parts.push_back(last[index] >= 0 ? names[index] : "acc");
    if (!stored_in.empty())
      parts.push_back(last[index] >= 0 ? fmt::format("{}:{}", names[index], stored_in) : stored_in);
    for (const Digit& operand : operands) parts.push_back(spelt(operand, names, &operand == &operands.front()));
    if (opcode.alu == Alu::kFetch) parts = {parts[0], fmt::format("[{} + {}]", parts[1], parts[2])};
    text.push_back(fmt::format("{} {}", mnemonic(opcode, operands), fmt::join(parts, ", ")));
  }
  for (int first = 0; first < count; first += kLargestGroup) {
    text.insert(text.begin(),
                fmt::format(".vector t{}({})", first / kLargestGroup, std::min(count - first, kLargestGroup)));
  }
  return text;
}

}  // namespace twistor::kernel
