#include "board/serial_link.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "isa/host_registers.hpp"

namespace twistor::board {
namespace {

constexpr char kEnd = '\xc0';
constexpr char kEscape = '\xdb';
constexpr char kEscapedEnd = '\xdc';
constexpr char kEscapedEscape = '\xdd';
constexpr std::size_t kWordBytes = sizeof(std::uint32_t);

std::uint32_t checksum(std::span<const std::uint32_t> words) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(words.data()), words.size_bytes()));
}

std::string framed(Link::Words words) {
  words.push_back(checksum(words));
  std::string frame{kEnd};
  for (const char byte : std::string_view(reinterpret_cast<const char*>(words.data()), kWordBytes * words.size())) {
    frame += byte == kEnd      ? std::string{kEscape, kEscapedEnd}
             : byte == kEscape ? std::string{kEscape, kEscapedEscape}
                               : std::string{byte};
  }
  return frame + kEnd;
}

// Without the checksum, or empty if the frame is damaged.
Link::Words unframed(std::string_view frame) {
  std::string bytes;
  for (std::size_t at = 0; at < frame.size(); ++at) {
    const bool is_escaped = frame[at] == kEscape && at + 1 < frame.size();
    bytes += !is_escaped ? frame[at] : frame[++at] == kEscapedEnd ? kEnd : kEscape;
  }
  if (bytes.empty() || bytes.size() % kWordBytes != 0) return {};
  Link::Words words(bytes.size() / kWordBytes);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  const std::uint32_t sent = words.back();
  words.pop_back();
  return sent == checksum(words) ? words : Link::Words{};
}

// The whole words that one request can hold of the bytes from `address` on.
struct Piece {
  Piece(std::uint32_t address, std::size_t wanted)
      : skipped(address % 4),
        bytes(std::min<std::size_t>(wanted, 4 * Link::kMostWords - skipped)),
        words((skipped + bytes + 3) / 4) {}

  std::uint32_t skipped;
  std::size_t bytes;
  std::size_t words;
};

// A request skips the gap after each word of control memory.
std::uint32_t register_after(std::uint32_t address) {
  constexpr std::uint32_t kLastPart = 16;
  const bool ends_word = address >= kRegControlMemory && address % kControlWordStride == kLastPart;
  return address + (ends_word ? kControlWordStride - kLastPart : 4);
}

}  // namespace

// An answer is the header, the words that were read, and a word that is not zero if an access was refused.
std::optional<Link::Words> SerialLink::await_answer(std::uint32_t header, std::size_t count,
                                                    std::chrono::milliseconds patience) {
  constexpr std::size_t kMostNoise = 16 * kMostWords * kWordBytes;
  std::string frame;
  for (std::size_t seen = 0; seen < kMostNoise;) {
    const std::string bytes = port_.receive(patience);
    if (bytes.empty()) break;
    seen += bytes.size();
    for (const char byte : bytes) {
      if (byte != kEnd) {
        frame += byte;
      } else if (Words words = unframed(std::exchange(frame, "")); words.size() == count + 2 && words[0] == header) {
        return Words(words.begin() + 1, words.end());
      }
    }
  }
  return std::nullopt;
}

Link::Words SerialLink::request(Space space, std::uint32_t address, std::size_t count,
                                std::span<const std::uint32_t> payload) {
  constexpr int kTries = 5;
  const bool writes = !payload.empty();
  const auto header = static_cast<std::uint32_t>((count - 1) << 24 | (space == Space::kMemory ? 1U << 17 : 0U) |
                                                 (writes ? 1U << 16 : 0U) | ++number_);
  Words words{header, address};
  words.insert(words.end(), payload.begin(), payload.end());
  for (int tried = 1; tried <= kTries; ++tried) {
    port_.send(framed(words));
    std::optional<Words> answer = await_answer(header, writes ? 0 : count, std::chrono::milliseconds(500 * tried));
    if (!answer) continue;
    if (answer->back() != 0) {
      port_.fail(fmt::format("the board refused a {} of its {} from {:#x} on", writes ? "write" : "read",
                             space == Space::kMemory ? "memory" : "registers", address));
    }
    answer->pop_back();
    return *answer;
  }
  port_.fail(fmt::format("no good answer in {} tries: is the board's bitstream loaded?", kTries));
}

Link::Words SerialLink::read_registers(std::span<const RegisterRange> ranges) {
  Words all;
  for (const RegisterRange& range : ranges) {
    const Words values = request(Space::kRegisters, range.first, range.count);
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

void SerialLink::write_registers(std::span<const RegisterWrite> writes) {
  for (auto write = writes.begin(); write != writes.end();) {
    const std::uint32_t first = write->address;
    Words values;
    for (std::uint32_t address = first;
         write != writes.end() && write->address == address && values.size() < kMostWords; ++write) {
      values.push_back(write->value);
      address = register_after(address);
    }
    request(Space::kRegisters, first, values.size(), values);
  }
}

void SerialLink::read_memory(std::uint32_t address, std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const Piece piece(address, bytes.size());
    const Words words = request(Space::kMemory, address - piece.skipped, piece.words);
    std::memcpy(bytes.data(), std::as_bytes(std::span(words)).data() + piece.skipped, piece.bytes);
    bytes = bytes.subspan(piece.bytes);
    address += static_cast<std::uint32_t>(piece.bytes);
  }
}

void SerialLink::write_memory(std::uint32_t address, std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const Piece piece(address, bytes.size());
    const std::uint32_t start = address - piece.skipped;
    Words words = piece.bytes == 4 * piece.words ? Words(piece.words) : request(Space::kMemory, start, piece.words);
    std::memcpy(std::as_writable_bytes(std::span(words)).data() + piece.skipped, bytes.data(), piece.bytes);
    request(Space::kMemory, start, words.size(), words);
    bytes = bytes.subspan(piece.bytes);
    address += static_cast<std::uint32_t>(piece.bytes);
  }
}

}  // namespace twistor::board
