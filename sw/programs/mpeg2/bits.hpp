#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "isa/names.hpp"

namespace twistor::mpeg2 {

// Bits that the syntax does not allow. They cost the slice or header that holds them, and no more.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void expect(bool holds, const char* otherwise) {
  if (!holds) throw Damage(otherwise);
}

// The bytes between two start codes, highest bit first.
class Bits {
 public:
  explicit Bits(std::string_view bytes) : bytes_(bytes) {}

  // Up to 24 bits. Zeros follow the end, as the next start code opens with them.
  [[nodiscard]] int peek(int count) const {
    std::uint32_t word = 0;
    for (std::size_t at = position_ / 8; at < position_ / 8 + 4; ++at) {
      word = word << 8 | (at < bytes_.size() ? static_cast<std::uint8_t>(bytes_[at]) : 0U);
    }
    return static_cast<int>(std::uint64_t{word << position_ % 8} >> (32 - count));
  }

  int read(int count) {
    const int value = peek(count);
    position_ += static_cast<std::size_t>(count);
    expect(position_ <= 8 * bytes_.size(), "the bits run out");
    return value;
  }

  bool flag() { return read(1) != 0; }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

// A prefix code, from its words as text. The first word stands for 0.
class Code {
 public:
  explicit Code(std::string_view words) {
    for (std::uint8_t value = 0; const std::string_view word : split(words, ' ')) {
      const std::size_t spare = kLongest - word.size();
      const std::size_t first = std::stoul(std::string(word), nullptr, 2) << spare;
      std::fill_n(&entries_[first], 1 << spare, Entry{value++, static_cast<std::uint8_t>(word.size())});
    }
  }

  int read(Bits& bits) const {
    const Entry entry = entries_[static_cast<std::size_t>(bits.peek(kLongest))];
    expect(entry.length != 0, "the bits are no code");
    bits.read(entry.length);
    return entry.value;
  }

 private:
  static constexpr int kLongest = 16;

  struct Entry {
    std::uint8_t value = 0;
    std::uint8_t length = 0;
  };

  std::vector<Entry> entries_ = std::vector<Entry>(1 << kLongest);
};

}  // namespace twistor::mpeg2
