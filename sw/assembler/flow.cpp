#include "assembler/flow.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/scalar_op.hpp"

namespace twistor::assembly {

bool is_in_delay_slot(const std::vector<Word>& text, std::size_t index) {
  const ScalarInstruction* before = index == 0 ? nullptr : decode_scalar(text.at(index - 1).front());
  return before != nullptr && has_delay_slot(*before);
}

std::map<std::size_t, std::string> find_flow_mistakes(const std::vector<Word>& text) {
  std::map<std::size_t, std::string> mistakes;
  std::size_t loop_end = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const std::uint32_t bits = text[index].front();
    const ScalarInstruction* instruction = decode_scalar(bits);
    if (instruction == nullptr || !changes_flow(*instruction)) continue;

    const bool is_loop = instruction->op == ScalarOp::kLoop;
    const std::string_view what = has_delay_slot(*instruction) ? "a branch or jump" : is_loop ? "a loop" : "a halt";
    const std::size_t end = is_loop ? index + 1 + kImmediateField.get(bits) : 0;
    if (is_in_delay_slot(text, index)) {
      mistakes[index] = fmt::format("{} cannot stand in the delay slot of the word before", what);
    } else if (index < loop_end) {
      mistakes[index] = fmt::format("{} cannot stand in the body of a loop", what);
    } else if (end > text.size()) {
      mistakes[index] = "the loop's body runs past the end of the program";
    } else if (has_delay_slot(*instruction) && index + 1 == text.size()) {
      mistakes[index] = "the program ends before this word's delay slot";
    }
    loop_end = std::max(loop_end, end);
  }
  return mistakes;
}

}  // namespace twistor::assembly
