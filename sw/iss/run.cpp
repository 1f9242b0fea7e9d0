#include "iss/run.hpp"

#include "device/device.hpp"
#include "iss/trap.hpp"

namespace twistor::iss {

Run::Run(const Geometry& geometry, std::span<const DecodedWord> text, Memories& memories, const Garbage& garbage)
    : text_(text), cu_(memories, results_, garbage), array_(geometry, memories, results_, garbage), timing_(geometry) {
  for (std::size_t address = 0; address < memories.local_words; ++address) {
    garbage.fill(std::span(memories.line(address), memories.pes), part::kLocalWords + address);
  }
  memories.ownership.cover_all_but(0);
}

const DecodedWord* Run::step() {
  try {
    const DecodedWord& word = fetch();
    execute(word);
    return &word;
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

const DecodedWord& Run::fetch() const {
  const std::uint32_t pc = cu_.pc();
  if (pc % kWordBytes != 0 || pc / kWordBytes >= text_.size()) throw Trap{Fault::kAddress};
  const DecodedWord& word = text_[pc / kWordBytes];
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
  cu_.execute(word.scalar);
  timing_.end_word(word.scalar, cu_.transfer(), ends_taken_branch);
  if (word.scalar.op == ScalarOp::kBreak) end(Fault::kNone);
}

}  // namespace twistor::iss
