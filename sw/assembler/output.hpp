// What a pass has produced, and where each piece came from.
#pragma once

#include <cstddef>
#include <cstdint>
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
};

class Output {
 public:
  explicit Output(const Geometry& geometry) { program_.geometry = geometry; }

  [[nodiscard]] Section section() const { return section_; }
  void switch_to(Section section) { section_ = section; }

  // In bytes, in the current section.
  [[nodiscard]] std::uint32_t address() const;

  std::vector<std::string>& stages() { return program_.stages; }

  void add_words(const Origin& origin, const std::vector<Word>& words);
  void add_bytes(const Origin& origin, const std::vector<std::uint8_t>& bytes);

  // Gives a statement that emits nothing a line in the listing.
  void mention(const Origin& origin);

  // Lets the host find the current address under this name.
  void export_label(std::string_view name);

  // Makes the checks that need the whole program. Throws AssemblyError.
  [[nodiscard]] Program finish() const;

  [[nodiscard]] std::string listing() const;

 private:
  struct Piece {
    Origin origin;
    Section section;
    std::size_t first;  // an index into the words or the bytes
    std::size_t count;
  };

  void check_words() const;
  [[nodiscard]] std::vector<std::string> listed_bits(const Piece& piece) const;

  Program program_;
  Section section_ = Section::kText;
  std::vector<Piece> pieces_;
};

}  // namespace twistor::assembly
