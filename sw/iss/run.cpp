#include "iss/run.hpp"

#include "device/device.hpp"
#include "iss/trap.hpp"

namespace twistor::iss {

Run::Run(const Geometry& geometry, ControlMemory& text, Memories& memories, const Garbage& garbage)
    : text_(&text),
      cu_(memories, results_, garbage),
      array_(geometry, memories, results_, garbage),
      timing_(geometry, text.end()) {
  for (std::size_t address = 0; address < memories.local_words; ++address) {
    garbage.fill(std::span(memories.line(address), memories.pes), part::kLocalWords + address);
  }
  memories.ownership.cover_all_but(0);
}

[[gnu::flatten]] const DecodedWord* Run::execute_until(std::uint64_t cycle) {
  try {
    while (true) {
      const DecodedWord& word = fetch();
      execute(word);
      if (has_ended_ || timing_.cycles() >= cycle) return &word;
    }
  } catch (const Trap& trap) {
    end(trap.cause);
    return nullptr;
  } catch (const Ownership::Conflict& conflict) {
    end(Fault::kAborted);
    throw WordError(conflict.what, cu_.pc(), conflict.transfer_pc);
  }
}

void Run::end(Fault fault) {
  has_ended_ = true;
  fault_ = fault;
}

std::optional<DecodedWord> Run::next_word() const {
  if (cu_.pc() % kWordBytes != 0) return {};
  const std::optional<DecodedWord> word = text_->peek(cu_.pc() / kWordBytes);
  return word && word->legal ? word : std::nullopt;
}

const DecodedWord& Run::fetch() {
  const std::uint32_t number = cu_.pc() / kWordBytes;
  if (cu_.pc() % kWordBytes != 0 || number >= text_->end()) throw Trap{Fault::kAddress};
  if (!text_->holds(number)) [[unlikely]] {
    text_->load_page_of(number);
    timing_.load_page(cu_.pc(), text_->page_words());
  }
  const DecodedWord& word = text_->at(number);
  if (!word.legal || (word.scalar.changes_flow && !cu_.may_change_flow())) throw Trap{Fault::kIllegalInstruction};
  if (word.scalar.op == ScalarOp::kBreak && kBreakCodeField.get(word.scalar.bits) != 0) throw Trap{Fault::kBreakCode};
  return word;
}

void Run::execute(const DecodedWord& word) {
  timing_.begin_word(cu_.pc(), word);
  if (word.array.kind != Kind::kNone) {
    array_.execute(word.array, cu_.registers());
    timing_.issue(word.array, cu_.registers());
  }
  const bool ends_taken_branch = cu_.branch_taken();
  if (word.scalar.is_nop()) {
    cu_.move_on();
  } else {
    cu_.execute(word.scalar);
    timing_.execute(word.scalar, cu_.transfer());
    if (word.scalar.op == ScalarOp::kBreak) end(Fault::kNone);
  }
  timing_.end_word(ends_taken_branch);
}

}  // namespace twistor::iss
