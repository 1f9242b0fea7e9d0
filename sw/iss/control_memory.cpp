#include "iss/control_memory.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "iss/trap.hpp"

namespace twistor::iss {

ControlMemory::ControlMemory(const Geometry& geometry, Memories& memories)
    : memories_(&memories),
      words_(static_cast<std::size_t>(geometry.control_words)),
      last_word_(static_cast<std::uint32_t>(geometry.control_words - 1)),
      page_bits_(std::countr_zero(twistor::page_words(last_word_ + 1))),
      pages_(words_.size() >> page_bits_) {
  set_text_words(0);
}

void ControlMemory::set_text_words(std::uint32_t words) {
  memories_->text_words = words;
  end_ = words != 0 ? words : last_word_ + 1;
  if (words != 0) {
    std::ranges::fill(pages_, kNoPage);
  } else {
    std::iota(pages_.begin(), pages_.end(), 0U);
  }
}

void ControlMemory::load_page_of(std::uint32_t number) {
  pages_[place_of(number)] = kNoPage;
  if (const Fault fault = fault_of_page(number); fault != Fault::kNone) throw Trap{fault};
  const std::uint32_t first = number - number % page_words();
  for (std::uint32_t word = first; word < first + page_words(); ++word) {
    words_[word & last_word_] = read_from_window(word);
  }
  pages_[place_of(number)] = number >> page_bits_;
}

std::optional<DecodedWord> ControlMemory::peek(std::uint32_t number) const {
  if (number >= end_) return {};
  if (holds(number)) return at(number);
  if (fault_of_page(number) != Fault::kNone) return {};
  return read_from_window(number);
}

Fault ControlMemory::fault_of_page(std::uint32_t number) const {
  const std::uint64_t offset = offset_of(number - number % page_words());
  const std::uint32_t bytes = page_words() * kTextWordBytes;
  if (offset + bytes > memories_->window_size) return Fault::kTextRange;
  return memories_->external.contains(memories_->window_base + offset, bytes) ? Fault::kNone : Fault::kBusError;
}

std::uint64_t ControlMemory::offset_of(std::uint32_t number) const {
  return memories_->text_address + std::uint64_t{number} * kTextWordBytes;
}

DecodedWord ControlMemory::read_from_window(std::uint32_t number) const {
  std::array<std::uint8_t, kTextWordBytes> bytes{};
  memories_->external.read(static_cast<std::uint32_t>(memories_->window_base + offset_of(number)), bytes);
  return DecodedWord(std::bit_cast<Word>(bytes));
}

}  // namespace twistor::iss
