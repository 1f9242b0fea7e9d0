#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

namespace twistor::dma_test {

inline constexpr uint32_t kLanes = 4;
inline constexpr uint32_t kDataPort = kLanes;  // data memory's number beside the lanes'

struct Sizes {
  uint32_t pes;
  uint32_t local_words;
  uint32_t data_bytes;
};

enum class Element : uint8_t { kWords, kBytes, kData };

struct Command {
  bool store = false;
  Element element = Element::kWords;
  uint32_t external = 0;
  uint32_t internal = 0;
  uint16_t length = 0;
  uint16_t rows = 1;
  uint32_t stride = 0;
  uint16_t run = 0;
  uint16_t row_step = 0;
  uint16_t row_pe = 0;
};

struct Memories {
  std::vector<uint8_t> window;
  std::vector<uint16_t> local;  // PE after PE
  std::vector<uint16_t> data;
};

// A word of local or data memory, or a byte of the window, that a command reads or writes.
struct Access {
  size_t command;
  bool write;
  uint32_t index;  // in its vector of Memories
  uint16_t value;
};

// Runs commands one element at a time by the manual's formula, and lists what each port must see.
struct Reference {
  Sizes sizes;
  Memories memories;
  std::array<std::deque<Access>, kLanes + 1> ports{};
  std::deque<Access> written_bytes{};
  size_t finished = 0;   // commands that ran to their end
  bool faulted = false;  // the next one has a bad row, and all after it are ignored

  void run(const Command& command);

 private:
  [[nodiscard]] bool is_legal(const Command& command, uint32_t row) const;
  void move(const Command& command, uint32_t row, uint32_t i);
};

}  // namespace twistor::dma_test
