
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "assembler/assembler.hpp"
#include "assembler/flow.hpp"
#include "assembler/half_text.hpp"
#include "assembler/line_parser.hpp"
#include "assembler/pass.hpp"
#include "isa/names.hpp"
#include "isa/scalar_op.hpp"

namespace twistor {
namespace assembly {
namespace {

constexpr std::size_t kBytesPerDataLine = 16;
constexpr std::size_t kLongestShownName = 250;  // keeps the source within the assembler's limits

using LabelsByAddress = std::multimap<std::size_t, std::string>;

bool assembles_to(const std::string& line, const Word& word) try {
  const Program program = assemble_text(line);
  return (program.text.empty() ? Word{} : program.text.front()) == word;
} catch (const AssemblyError&) {
  return false;
}

// The assembler is the judge of exactness, so that its rules for placing operands are written once.
HalfText array_half(Word word) {
  word.front() = 0;
  if (word == Word{}) return {"", true};
  const ArrayOp op = decode(word);
  if (!is_legal(op)) return {"illegal", false};
  const std::vector<std::string> texts = array_texts(op);
  for (const std::string& text : texts) {
    if (assembles_to(text, word)) return {text, true};
  }
  return {texts.back(), false};
}

std::string word_text(const Word& word, std::uint32_t address, const ProgramNames& names, bool breaks_flow) {
  const HalfText array = array_half(word);
  const HalfText scalar = scalar_text(word.front(), address, names);
  std::string text = array.text + (array.text.empty() || scalar.text.empty() ? "" : " || ") + scalar.text;
  if (text.empty()) text = "nop";
  if (array.is_exact && scalar.is_exact && !breaks_flow) return text;
  return fmt::format(".raw {:#x}, {:#x}, {:#x}, {:#x}, {:#x}  # {}", word[0], word[1], word[2], word[3], word[4], text);
}

class ProgramDisassembler {
 public:
  explicit ProgramDisassembler(const Program& program)
      : program_(program), flow_mistakes_(find_flow_mistakes(program.text)) {
    text_labels_ = claim(program.text_labels);
    data_labels_ = claim(program.data_labels);
    for (const auto& [address, name] : text_labels_) names_.targets.emplace(address, name);
    label_targets();
    if (stages_can_be_named()) names_.stages = program.stages;
  }

  [[nodiscard]] std::string source() const {
    return fmt::format(".assert SIDE == {0}, \"this was assembled for a side of {0}\"\n\n", program_.geometry.side) +
           (names_.stages.empty() ? "" : fmt::format(".stages {}\n\n", fmt::join(names_.stages, ", "))) + text() +
           data();
  }

 private:
  // Leaves out what no source could have defined.
  LabelsByAddress claim(const std::map<std::string, std::uint32_t>& labels) {
    LabelsByAddress claimed;
    for (const auto& [name, address] : labels) {
      if (name.size() <= kLongestShownName && is_free_name(name) && !is_predefined_constant(name) &&
          taken_.insert(name).second) {
        claimed.emplace(address, name);
      }
    }
    return claimed;
  }

  void label_targets() {
    const std::int64_t end = std::ssize(program_.text) * kWordBytes;
    for (std::uint32_t address = 0; address < end; address += kWordBytes) {
      const std::int64_t target = target_of(program_.text[address / kWordBytes].front(), address).value_or(-1);
      if (target < 0 || target > end || names_.targets.contains(target)) continue;
      std::string name = fmt::format("at_{:04x}", target);
      while (!taken_.insert(name).second) name += '_';
      names_.targets.emplace(target, name);
      text_labels_.emplace(target, name);
    }
  }

  [[nodiscard]] bool stages_can_be_named() const {
    const std::vector<std::string>& stages = program_.stages;
    for (const Word& word : program_.text) {
      const ScalarInstruction* instruction = decode_scalar(word.front());
      if (instruction != nullptr && instruction->op == ScalarOp::kStage &&
          kStageField.get(word.front()) >= stages.size())
        return false;
    }
    return std::ranges::all_of(stages, [&](const std::string& name) {
      return name.size() <= kLongestShownName && is_name(name) && (is_free_name(name) || reserved_value(name)) &&
             std::ranges::count(stages, name) == 1;
    });
  }

  static std::string labels_at(const LabelsByAddress& labels, std::size_t address) {
    std::string lines;
    for (auto [label, end] = labels.equal_range(address); label != end; ++label) lines += label->second + ":\n";
    return lines;
  }

  [[nodiscard]] std::string text() const {
    std::string lines;
    for (std::size_t index = 0; index < program_.text.size(); ++index) {
      const auto address = static_cast<std::uint32_t>(index * kWordBytes);
      lines += labels_at(text_labels_, address);
      lines += fmt::format("    {:<64} # {:04x}",
                           word_text(program_.text[index], address, names_, flow_mistakes_.contains(index)), address);
      if (index < program_.lines.size()) {
        const SourceLine& line = program_.lines[index];
        lines += fmt::format("  {}:{}", printable(line.file.substr(0, kLongestShownName)), line.line);
      }
      lines += '\n';
    }
    return lines + labels_at(text_labels_, program_.text.size() * kWordBytes);
  }

  [[nodiscard]] std::string data() const {
    const std::vector<std::uint8_t>& bytes = program_.data;
    if (bytes.empty() && data_labels_.empty()) return "";
    std::string lines = "\n.data\n";
    for (std::size_t start = 0, end = 0; start < bytes.size(); start = end) {
      const auto next_label = data_labels_.upper_bound(start);
      const std::size_t limit =
          next_label == data_labels_.end() ? bytes.size() : std::min(next_label->first, bytes.size());
      lines += labels_at(data_labels_, start);
      while (end < limit && bytes[end] == 0) ++end;
      if (end == limit || end - start >= kBytesPerDataLine) {
        lines += fmt::format("    .space {}\n", end - start);
        continue;
      }
      end = std::min(limit, start + kBytesPerDataLine);
      lines += fmt::format("    .byte {:#04x}\n", fmt::join(std::span(bytes).subspan(start, end - start), ", "));
    }
    return lines + labels_at(data_labels_, bytes.size());
  }

  const Program& program_;
  std::map<std::size_t, std::string> flow_mistakes_;
  std::set<std::string> taken_;
  LabelsByAddress text_labels_;
  LabelsByAddress data_labels_;
  ProgramNames names_;
};

}  // namespace
}  // namespace assembly

std::string disassemble(const Word& word, std::uint32_t address) {
  return assembly::word_text(word, address, {}, false);
}

std::string disassemble(const Program& program) { return assembly::ProgramDisassembler(program).source(); }

}  // namespace twistor
