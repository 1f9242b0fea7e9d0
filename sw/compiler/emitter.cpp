#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "compiler/liveness.hpp"
#include "compiler/passes.hpp"

namespace twistor::compiler {
namespace {

// A word whose instructions have their registers.
struct Halves {
  std::optional<Op> array = {};
  std::optional<Op> scalar = {};
  RegSet live = {};  // values, when it begins
  const Block* exit_of = nullptr;
  int procedure = 0;
  RegionUse use = {};
};

bool names(const std::optional<Op>& op, Reg reg) { return op && std::ranges::count(op->regs, reg) != 0; }

// Whether the exit can go before this word, which is then its delay slot.
bool can_pass(const Op& exit, const Halves& word) {
  if (exit.is(ScalarOp::kJal)) return !names(word.array, kLinkRegister) && !names(word.scalar, kLinkRegister);
  return !word.scalar || word.scalar->regs[kSlotD] == kNoReg || !names(exit, word.scalar->regs[kSlotD]);
}

class Emitter {
 public:
  Emitter(const Module& module, bool pairs) : module_(module), liveness_(module), pairs_(pairs) {}

  Compiled run() {
    for (const int procedure : liveness_.procedures().as_met) {  // so that code which runs together lies together
      entries_[procedure] = words_.count();
      for (const Block& block : module_.procedures[procedure].blocks) {
        places_[block.label] = words_.count();
        for (Halves& word : words_of(block)) {
          word.procedure = procedure;
          words_.push_back(std::move(word));
        }
      }
      if (words_.count() - entries_[procedure] > kMaxProcedureWords) refuse_as_too_long(module_.procedures[procedure]);
    }
    Compiled compiled;
    for (int place = 0; place < words_.count(); ++place) compiled.words.push_back(encoded(place));
    compiled.values = named_values();
    return compiled;
  }

 private:
  [[nodiscard]] Op allocated(Op op) const {
    for (Reg& reg : op.regs) reg = is_value(reg) ? module_.values[reg].home : reg;
    return op;
  }

  [[nodiscard]] Table<Halves> words_of(const Block& block) {
    Table<RegSet> live_before(block.ops.count() + 1, liveness_.at(block).out);
    for (int index = block.ops.count() - 1; index >= 0; --index) {
      step_back(live_before[index] = live_before[index + 1], block.ops[index]);
    }
    Table<Halves> words;
    for (int index = 0; index < block.ops.count(); ++index) {
      add_op(words, allocated(block.ops[index]), live_before[index]);
    }
    if (block.exit == Exit::kRepeat && words.empty()) words.emplace_back();
    if (block.exit != Exit::kFall && block.exit != Exit::kRepeat) add_exit(words, block, live_before.back());
    if (block.last.is(ScalarOp::kJal) || block.last.is(ScalarOp::kJr)) words.back().use.separates_after = true;
    if (!words.empty()) words.front().use.separates_before = std::exchange(is_separated_, false);
    return words;
  }

  void add_op(Table<Halves>& words, const Op& op, const RegSet& live) {
    if (op.is_copy && op.regs[kSlotD] == op.regs[op.is_array() ? kSlotB : kSlotA]) return;
    if (!op.is_barrier()) {
      if (op.is_array() || !has_scalar_slot(words, words.count())) words.push_back({.live = live});
      (op.is_array() ? words.back().array : words.back().scalar) = op;
    }
    if (op.is_array()) words.back().use.regions = op.regions;
    if (op.orders_local_memory()) (words.empty() ? is_separated_ : words.back().use.separates_after) = true;
  }

  // Of the word before `place`.
  [[nodiscard]] bool has_scalar_slot(const Table<Halves>& words, int place) const {
    return pairs_ && place > 0 && !words[place - 1].scalar;
  }

  void add_exit(Table<Halves>& words, const Block& block, const RegSet& live) const {
    const Op exit = allocated(block.last);
    int place = words.count();
    if (has_delay_slot(scalar_instruction(exit.scalar))) {
      pairs_ && !words.empty() && can_pass(exit, words.back()) ? void(--place) : words.push_back({.live = live});
    }
    // A debugger that stops at the halt should find all work done.
    if (block.exit != Exit::kHalt && has_scalar_slot(words, place)) {
      --place;
    } else {
      words.insert(words.begin() + place, Halves{.live = place < words.count() ? words[place].live : live});
    }
    words[place].scalar = exit;
    words[place].exit_of = &block;
  }

  [[nodiscard]] std::uint32_t target_bits(const Block& block, int place) const {
    switch (block.exit) {
      case Exit::kJump:
      case Exit::kBranch:
        return kImmediateField.put(places_.at(block.target) - place - 1);
      case Exit::kLoop:
        return kImmediateField.put(places_.at((&block + 2)->label) - place - 1);
      case Exit::kCall:
        return kTargetField.put(entries_.at(block.target));
      case Exit::kCallPlain:
        return kTargetField.put(words_.count() + block.target / kWordBytes);
      default:
        return 0;
    }
  }

  [[nodiscard]] CompiledWord encoded(int place) const {
    const Halves& word = words_[place];
    const std::uint32_t scalar = (word.scalar ? scalar_half(*word.scalar) : 0) |
                                 (word.exit_of != nullptr ? target_bits(*word.exit_of, place) : 0);
    return {encode(word.array ? array_half(*word.array) : ArrayOp{}, scalar), word.procedure,
            word.array ? word.array->origin : kNoOrigin, word.scalar ? word.scalar->origin : kNoOrigin, word.use};
  }

  [[nodiscard]] std::vector<NamedValue> named_values() const {
    std::vector<NamedValue> all;
    std::map<std::pair<std::string_view, Reg>, std::size_t> latest;
    for (std::size_t place = 0; place < words_.size(); ++place) {
      for (const Reg value : words_.at(place).live) {
        const std::string& name = module_.values[value].name;
        const Reg home = module_.values[value].home;
        if (name.empty()) continue;
        const auto [entry, is_new] = latest.try_emplace({name, home});
        if (is_new || all[entry->second].end < place) {
          entry->second = all.size();
          all.push_back({name, home >= kFirstPeRegister, home % kRegisters, place});
        }
        all[entry->second].end = place + 1;
      }
    }
    return all;
  }

  const Module& module_;
  Liveness liveness_;
  bool pairs_;
  bool is_separated_ = false;  // by a barrier that no word has followed yet
  Table<Halves> words_;
  std::map<Label, int> places_;
  std::map<int, int> entries_;
};

}  // namespace

Compiled emit_words(const Module& module, bool pairs) { return Emitter(module, pairs).run(); }

}  // namespace twistor::compiler
