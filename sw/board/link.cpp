#include "board/link.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>
#include <utility>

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

}  // namespace

// An answer is the header, the words that were read, and a word that is not zero if an access was refused.
std::optional<Link::Words> Link::await_answer(std::uint32_t header, std::size_t count,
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

Link::Words Link::request(Space space, std::uint32_t address, std::size_t count,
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

Link::Words Link::read(Space space, std::uint32_t address, std::size_t count) {
  return request(space, address, count, {});
}

void Link::write(Space space, std::uint32_t address, std::span<const std::uint32_t> words) {
  request(space, address, words.size(), words);
}

}  // namespace twistor::board
