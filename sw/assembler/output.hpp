// What a pass has produced, and where each piece came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/diagnostics.hpp"
#include "isa/program.hpp"

namespace twistor::assembly {

enum class Section : std::uint8_t { kText, kData };

struct Origin {
  const Statement* statement = nullptr;
  const Frame* frame = nullptr;
  std::string_view routine;

  [[nodiscard]] SourceLine line() const {
    return {statement->where.file->name(), statement->where.line, std::string(routine)};
  }
};

// Throws AssemblyError.
[[noreturn]] void refuse(const Origin& origin, const std::string& message);

class Output {
 public:
  // The procedures' words come first, so their place is kept free.
  Output(const Geometry& geometry, std::size_t compiled_words);

  [[nodiscard]] Section section() const { return section_; }
  void switch_to(Section section) { section_ = section; }

  // In bytes, in the current section.
  [[nodiscard]] std::uint32_t address() const;

  std::vector<std::string>& stages() { return program_.stages; }

  void add_words(const Origin& origin, const std::vector<Word>& words);
  void add_bytes(const Origin& origin, const std::vector<std::uint8_t>& bytes);

  // Gives a statement that emits nothing a line in the listing.
  void mention(const Origin& origin);

  // Fills a word that was kept free. `other` is where its scalar half came from, if it has two.
  void place_compiled(std::size_t index, const Word& word, const Origin& origin, const Origin* other);

  // Lets the host find an address of the current section under this name.
  void export_label(const std::string& name, std::uint32_t address, Location where);
  void add_local_label(const std::string& name) { program_.local_labels.emplace(name, address()); }

  // For debugging. A name holds from here until end_names() is given a `names()` of before.
  void name_register(std::string_view name, const Value& value);
  void add_name(NamedValue value) { program_.values.push_back(std::move(value)); }
  [[nodiscard]] std::size_t names() const { return program_.values.size(); }
  void end_names(std::size_t from);

  // Makes the checks that need the whole program. Throws AssemblyError.
  [[nodiscard]] Program finish() const;

  [[nodiscard]] std::string listing() const;

 private:
  struct Piece {
    Origin origin;
    Section section;
    std::size_t first;  // an index into the words or the bytes
    std::size_t count;
    bool is_compiled = false;
    std::optional<Origin> other = {};
  };

  void check_words() const;
  [[nodiscard]] std::string listed_source(const Piece& piece) const;
  [[nodiscard]] std::vector<std::string> listed_bits(const Piece& piece) const;

  Program program_;
  Section section_ = Section::kText;
  std::vector<Piece> pieces_;
};

}  // namespace twistor::assembly
