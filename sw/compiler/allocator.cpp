#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "compiler/passes.hpp"

namespace twistor::compiler {
namespace {

using Mask = std::uint64_t;  // a bit for each Reg that is a register

constexpr Mask span_mask(int first, int count) { return ((Mask{1} << count) - 1) << first; }

// In the order of Counts.
constexpr std::array kClasses = {
    span_mask(1, kLinkRegister - 1), span_mask(kBaseRegisterBias + 1, (1 << kBaseBits) - 1),
    span_mask(kFirstPeRegister + 1, kRegisters - 1), span_mask(kFirstPeRegister + 1, kNarrowRegisters - 1)};
constexpr auto kClassNames = name_list("scalar register", "base register ($s1..$s7)", "PE register",
                                       "PE register for operand c or an index (v1..v15)");
constexpr int kMostAttempts = 300;

std::size_t class_of(const ValueInfo& value) {
  return (value.file == File::kScalar ? 0 : 2) + (value.restricted ? 1 : 0);
}

Mask mask_of(const auto& regs) {
  Mask mask = 0;
  for (const Reg reg : regs) mask |= reg < kAcc ? Mask{1} << reg : 0;
  return mask;
}

// A linked `main` with all that it calls is a program of its own. It leaves alone the registers that its callers'
// programs name, while these avoid only the registers that carry something from one call to another.
Table<Mask> reserved_registers(const Module& module, const Liveness& liveness) {
  Table<Mask> reserved(module.procedures.size());
  for (const int procedure : liveness.procedures().callees_first) {
    for (const Block& block : module.procedures[procedure].blocks) {
      Mask& named = reserved[procedure] |= mask_of(block.last.regs);
      for (const Op& op : block.ops) named |= mask_of(op.regs);
      if (block.exit != Exit::kCall) continue;
      named |= module.procedures[block.target].is_linked_main ? mask_of(liveness.registers_after(block))
                                                              : reserved[block.target];
    }
  }
  for (const int procedure : liveness.procedures().callers_first) {
    for (const Block& block : module.procedures[procedure].blocks) {
      if (block.exit == Exit::kCall) reserved[block.target] |= reserved[procedure];
    }
  }
  return reserved;
}

class Allocator {
 public:
  Allocator(Module& module, const Liveness& liveness)
      : module_(module),
        liveness_(liveness),
        forbidden_(module.values.size()),
        neighbours_(module.values.size()),
        partners_(module.values.size()) {
    const Table<Mask> reserved = reserved_registers(module, liveness);
    RegSet seen;
    for (const int procedure : liveness.procedures().callers_first) {
      for (const Block& block : module.procedures[procedure].blocks) {
        find_conflicts(block);
        const auto note = [&](Reg reg) {
          forbidden_[reg] |= reserved[procedure];
          if (is_value(reg) && seen.insert(reg).second) order_.push_back(reg);
        };
        std::ranges::for_each(liveness.at(block).in, note);
        for (const Op& op : block.ops) std::ranges::for_each(op.regs, note);
      }
    }
    for (std::vector<Reg>& list : neighbours_) {
      std::ranges::sort(list);
      list.erase(std::unique(list.begin(), list.end()), list.end());
    }
    std::stable_partition(order_.begin(), order_.end(), [&](Reg reg) { return module.values[reg].restricted; });
  }

  // Colours greedily. The values that are left without a register choose first in the next attempt.
  std::optional<Shortage> run() {
    for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
      registers_ = Table<Reg>(module_.values.count(), kNoReg);
      for (Reg reg = 0; reg < kFirstValue; ++reg) registers_[reg] = reg;
      for (const Reg reg : order_) registers_[reg] = choose(reg, attempt < kMostAttempts / 4);
      const auto has_none = [&](Reg reg) { return registers_[reg] == kNoReg; };
      if (std::stable_partition(order_.begin(), order_.end(), has_none) != order_.begin()) continue;
      for (const Reg reg : order_) module_.values[reg].home = registers_[reg];
      return std::nullopt;
    }
    return failure(order_.front());
  }

 private:
  void conflict(Reg first, Reg second) {
    if (first == second || !is_value(first) || !is_value(second)) return;
    if (module_.values[first].file != module_.values[second].file) return;
    neighbours_[first].push_back(second);
    neighbours_[second].push_back(first);
  }

  void find_conflicts(const Block& block) {
    if (block.exit == Exit::kCall || block.exit == Exit::kCallPlain) {
      for (const Reg held : liveness_.held_across(block)) {
        if (block.exit == Exit::kCallPlain || liveness_.reaches_plain_code(block.target)) {
          throw CompileError(
              block.last.origin,
              fmt::format("{} is live across this call, but plain code may change every register: keep it in memory",
                          described(held)));
        }
        for (const Reg written : liveness_.written_by(block.target)) conflict(held, written);
        forbidden_[held] |= mask_of(liveness_.written_by(block.target));
      }
    }
    RegSet live = liveness_.at(block).out;
    for (int place = block.ops.count() - 1; place >= 0; --place) {
      const Op& op = block.ops[place];
      const Reg result = op.regs[kSlotD];
      const Reg copied = op.is_copy ? op.regs[op.is_array() ? kSlotB : kSlotA] : kNoReg;
      for (const Reg other : live) conflict(result, other == copied ? kNoReg : other);
      if (op.is_copy) {
        partners_[result].push_back(copied);
        partners_[copied].push_back(result);
      }
      step_back(live, op);
    }
  }

  [[nodiscard]] Mask open_to(Reg reg) const {
    Mask open = kClasses.at(class_of(module_.values[reg])) & ~forbidden_[reg];
    for (const Reg neighbour : neighbours_[reg]) open &= ~(Mask{1} << registers_[neighbour]);
    return open;
  }

  // Best is a register that makes a copy needless, and then one that the restricted values cannot use.
  [[nodiscard]] Reg choose(Reg reg, bool saves_copies) const {
    Mask open = open_to(reg);
    const auto prefer = [&](Mask wanted) { open = (open & wanted) != 0 ? open & wanted : open; };
    for (const Reg partner : partners_[reg]) {
      if (saves_copies && is_value(partner))
        prefer(registers_[partner] == kNoReg ? open_to(partner) : Mask{1} << registers_[partner]);
    }
    prefer(~(kClasses[1] | kClasses[3]));
    return open == 0 ? kNoReg : std::countr_zero(open);
  }

  [[nodiscard]] std::string described(Reg reg) const {
    const ValueInfo& value = module_.values[reg];
    if (!value.name.empty()) return fmt::format("`{}`", value.name);
    return fmt::format("a count or an expression's value in `{}`", module_.procedures[value.procedure].name);
  }

  [[nodiscard]] Shortage failure(Reg failed) const {
    const ValueInfo& value = module_.values[failed];
    std::set<int> crowded = {value.procedure};
    std::set<std::string> names;
    for (const Reg neighbour : neighbours_[failed]) {
      crowded.insert(module_.values[neighbour].procedure);
      if (!value.restricted || module_.values[neighbour].restricted) names.insert(described(neighbour));
    }
    crowded.erase(kShared);
    const std::string message = fmt::format("no {} is left for {}. Live at the same time: {}",
                                            kClassNames.at(class_of(value)), described(failed), fmt::join(names, ", "));
    return {CompileError(value.origin, message), value.file, crowded};
  }

  Module& module_;
  const Liveness& liveness_;
  Table<Mask> forbidden_;
  Table<std::vector<Reg>> neighbours_;
  Table<std::vector<Reg>> partners_;
  std::vector<Reg> order_;
  Table<Reg> registers_;
};

}  // namespace

Table<Counts> free_registers(const Module& module, const Liveness& liveness) {
  Table<Counts> counts;
  for (const Mask reserved : reserved_registers(module, liveness)) {
    std::ranges::transform(kClasses, counts.emplace_back().begin(),
                           [&](Mask mask) { return std::popcount(mask & ~reserved); });
  }
  return counts;
}

std::optional<Shortage> allocate(Module& module, const Liveness& liveness) { return Allocator(module, liveness).run(); }

}  // namespace twistor::compiler
