#include "assembler/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "assembler/assembler.hpp"
#include "assembler/flow.hpp"
#include "compiler/ir.hpp"
#include "isa/host_registers.hpp"
#include "isa/scalar_op.hpp"

namespace twistor::assembly {
namespace {

constexpr std::size_t kUnended = SIZE_MAX;
constexpr std::size_t kListedSourceBytes = 200;
constexpr std::size_t kListedBytesPerLine = 15;
constexpr std::size_t kListedBitsWidth = 3 * kListedBytesPerLine - 1;  // as wide as a word

}  // namespace

void refuse(const Origin& origin, const std::string& message) {
  throw AssemblyError(explain({origin.statement->where, message, Cause::kMistake}, origin.frame));
}

Output::Output(const Geometry& geometry, std::size_t compiled_words) : pieces_(compiled_words) {
  program_.geometry = geometry;
  program_.text.resize(compiled_words);
}

std::uint32_t Output::address() const {
  return static_cast<std::uint32_t>(section_ == Section::kText ? program_.text.size() * kWordBytes
                                                               : program_.data.size());
}

void Output::add_words(const Origin& origin, const std::vector<Word>& words) {
  if (section_ != Section::kText) fail(origin.statement->where, "an instruction cannot stand in `.data`: add `.text`");
  pieces_.push_back({origin, section_, program_.text.size(), words.size()});
  program_.text.insert(program_.text.end(), words.begin(), words.end());
}

void Output::add_bytes(const Origin& origin, const std::vector<std::uint8_t>& bytes) {
  const Location where = origin.statement->where;
  if (section_ != Section::kData) fail(where, "data cannot stand in `.text`: add `.data`");
  if (std::ssize(program_.data) + std::ssize(bytes) > program_.geometry.data_bytes) {
    fail(where, fmt::format("data memory holds {} bytes, and this brings the data to {}", program_.geometry.data_bytes,
                            program_.data.size() + bytes.size()));
  }
  pieces_.push_back({origin, section_, program_.data.size(), bytes.size()});
  program_.data.insert(program_.data.end(), bytes.begin(), bytes.end());
}

void Output::mention(const Origin& origin) {
  pieces_.push_back({origin, section_, section_ == Section::kText ? program_.text.size() : program_.data.size(), 0});
}

void Output::place_compiled(std::size_t index, const Word& word, const Origin& origin, const Origin* other) {
  program_.text.at(index) = word;
  pieces_.at(index) = {origin, Section::kText, index, 1, true, other == nullptr ? std::nullopt : std::optional(*other)};
}

void Output::export_label(const std::string& name, std::uint32_t address, Location where) {
  if (program_.text_labels.contains(name) || program_.data_labels.contains(name)) {
    fail(where, fmt::format("the host would find two labels called `{}`", name));
  }
  (section_ == Section::kText ? program_.text_labels : program_.data_labels).emplace(name, address);
}

void Output::name_register(std::string_view name, const Value& value) {
  if ((value.type != Type::kScalar && value.type != Type::kVector) || compiler::is_value(value.reg)) return;
  add_name({std::string(name), value.type == Type::kVector, value.reg, program_.text.size(), kUnended});
}

void Output::end_names(std::size_t from) {
  for (; from < names(); ++from) program_.values[from].end = std::min(program_.values[from].end, program_.text.size());
}

void Output::check_words() const {
  const std::vector<Word>& text = program_.text;
  const auto mistakes = find_flow_mistakes(text);
  for (const Piece& piece : pieces_) {
    if (piece.section != Section::kText || piece.count == 0) continue;
    if (piece.first + piece.count > std::size_t{kMaxTextWords}) {
      refuse(piece.origin,
             fmt::format("a program has at most {} words, and this one has {}", kMaxTextWords, text.size()));
    }
    if (piece.origin.statement->form == StatementForm::kRaw) continue;
    if (mistakes.contains(piece.first)) refuse(piece.origin, mistakes.at(piece.first));
    if (piece.count > 1 && is_in_delay_slot(text, piece.first)) {
      refuse(piece.origin, "this takes two words, and only one fits in the delay slot of the word before");
    }
  }
}

Program Output::finish() const {
  check_words();
  Program program = program_;
  std::set<const Frame*> uses;
  for (const Piece& piece : pieces_) {
    if (piece.section != Section::kText || piece.count == 0) continue;
    program.lines.resize(piece.first + piece.count, piece.origin.line());
    if (piece.other) program.other_lines.push_back({piece.other->line(), piece.first});
    for (const Frame* frame = piece.origin.frame; frame != nullptr; frame = frame->outer) {
      if (frame->statement->form == StatementForm::kWord && uses.insert(frame).second) {
        program.other_lines.push_back({Origin{frame->statement, nullptr, piece.origin.routine}.line(), piece.first});
      }
    }
  }
  std::erase_if(program.values, [](const NamedValue& value) { return value.first == value.end; });
  return program;
}

// One string for each line that the piece takes.
std::vector<std::string> Output::listed_bits(const Piece& piece) const {
  std::vector<std::string> lines;
  const StatementForm form = piece.origin.statement->form;
  const bool is_filler =
      form == StatementForm::kSpace || form == StatementForm::kAlign || form == StatementForm::kScratch;
  for (std::size_t i = 0; i < piece.count && !is_filler; ++i) {
    if (piece.section == Section::kText) {
      lines.emplace_back();
      for (const std::uint32_t part : program_.text[piece.first + i]) lines.back() += fmt::format(" {:08x}", part);
    } else {
      if (i % kListedBytesPerLine == 0) lines.emplace_back();
      lines.back() += fmt::format(" {:02x}", program_.data[piece.first + i]);
    }
  }
  if (lines.empty()) lines.emplace_back();
  return lines;
}

// A compiled word is no line of the source, so it is spelt out.
std::string Output::listed_source(const Piece& piece) const {
  const auto place = [](const Origin& origin) { return fmt::format("{}:{}", origin.line().file, origin.line().line); };
  const Location where = piece.origin.statement->where;
  if (!piece.is_compiled) {
    return fmt::format("{:<28} {}", place(piece.origin), where.file->line(where.line).substr(0, kListedSourceBytes));
  }
  return fmt::format("{:<28} {}{}", place(piece.origin),
                     disassemble(program_.text[piece.first], static_cast<std::uint32_t>(piece.first * kWordBytes)),
                     piece.other ? "  # " + place(*piece.other) : "");
}

std::string Output::listing() const {
  std::string text;
  for (auto piece = pieces_.begin(); piece != pieces_.end(); ++piece) {
    const Location where = piece->origin.statement->where;
    const auto next = piece + 1;
    const bool shares_line = next != pieces_.end() && next->origin.frame == piece->origin.frame &&
                             next->origin.statement->where.file == where.file &&
                             next->origin.statement->where.line == where.line;
    if (piece->count == 0 && shares_line) continue;

    const bool is_text = piece->section == Section::kText;
    std::size_t address = is_text ? piece->first * kWordBytes : piece->first;
    std::string source = printable(listed_source(*piece));
    for (const std::string& bits : listed_bits(*piece)) {
      text += fmt::format("{} {:05x} {:<{}}  {}", is_text ? 'T' : 'D', address, bits, kListedBitsWidth + 1, source);
      text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
      address += is_text ? kWordBytes : kListedBytesPerLine;
      source.clear();
    }
  }
  return text;
}

}  // namespace twistor::assembly
