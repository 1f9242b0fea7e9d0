#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/geometry.hpp"
#include "isa/host_registers.hpp"
#include "iss/decoded_word.hpp"
#include "iss/memories.hpp"

namespace twistor::iss {

// The program's words, by number: those that the host stored, or a cache of a text in the window.
// See "Long programs" in docs/integrate/host-interface.md.
class ControlMemory {
 public:
  ControlMemory(const Geometry& geometry, Memories& memories);

  // The host's side.
  void store(std::size_t number, const Word& word) { words_[number] = DecodedWord(word); }
  void set_text_words(std::uint32_t words);

  // The first word that a fetch faults on.
  [[nodiscard]] std::uint32_t end() const { return end_; }
  [[nodiscard]] std::uint32_t page_words() const { return 1U << page_bits_; }

  [[nodiscard]] bool holds(std::uint32_t number) const { return pages_[place_of(number)] == number >> page_bits_; }
  // Needs holds(number).
  [[nodiscard]] const DecodedWord& at(std::uint32_t number) const { return words_[number & last_word_]; }
  // Throws Trap if the page cannot be read.
  void load_page_of(std::uint32_t number);
  // What a fetch would give, unless it would fault. It loads nothing.
  [[nodiscard]] std::optional<DecodedWord> peek(std::uint32_t number) const;

 private:
  static constexpr std::uint32_t kNoPage = UINT32_MAX;

  [[nodiscard]] std::uint32_t place_of(std::uint32_t number) const { return (number & last_word_) >> page_bits_; }
  [[nodiscard]] Fault fault_of_page(std::uint32_t number) const;
  [[nodiscard]] std::uint64_t offset_of(std::uint32_t number) const;
  [[nodiscard]] DecodedWord read_from_window(std::uint32_t number) const;

  Memories* memories_;
  std::vector<DecodedWord> words_;
  std::uint32_t last_word_;
  int page_bits_;
  std::vector<std::uint32_t> pages_;  // the one in each place
  std::uint32_t end_ = 0;
};

}  // namespace twistor::iss
