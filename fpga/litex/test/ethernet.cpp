#include "ethernet.hpp"

#include <zlib.h>

#include <algorithm>
#include <stdexcept>

namespace twistor::test {
namespace {

constexpr std::uint64_t kPreamble = 0x5555'5555'5555'55d5;
constexpr std::uint64_t kBoardMac = 0x0254'0000'0000 | kBoardAddress;
constexpr std::uint64_t kHostMac = 0x0200'0000'0001;
constexpr std::uint64_t kIpv4 = 0x0800;
constexpr std::uint64_t kArp = 0x0806;
constexpr std::uint64_t kArpRequest = 1;
constexpr std::uint64_t kArpReply = 2;
constexpr std::size_t kLeastFrameBytes = 60;

struct Field {
  std::uint64_t value;
  int bytes;
};

Bytes big_endian(std::initializer_list<Field> fields) {
  Bytes bytes;
  for (const Field& field : fields) {
    for (int n = field.bytes - 1; n >= 0; --n) bytes.push_back(static_cast<std::uint8_t>(field.value >> (8 * n)));
  }
  return bytes;
}

std::uint64_t number(std::span<const std::uint8_t> bytes, std::size_t at, std::size_t count) {
  std::uint64_t value = 0;
  for (const std::uint8_t byte : bytes.subspan(at, count)) value = value << 8 | byte;
  return value;
}

std::uint16_t ip_checksum(std::span<const std::uint8_t> header) {
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < 20; at += 2) sum += number(header, at, 2);
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return static_cast<std::uint16_t>(~sum);
}

Bytes frame_of(std::uint64_t type, const Bytes& body) {
  Bytes frame = big_endian({{kPreamble, 8}, {kBoardMac, 6}, {kHostMac, 6}, {type, 2}});
  frame.insert(frame.end(), body.begin(), body.end());
  frame.resize(std::max(frame.size(), 8 + kLeastFrameBytes));
  const uLong crc = crc32_z(0, frame.data() + 8, frame.size() - 8);
  for (int n = 0; n < 4; ++n) frame.push_back(static_cast<std::uint8_t>(crc >> (8 * n)));
  return frame;
}

Bytes arp_frame(std::uint64_t operation, std::uint64_t host_address) {
  return frame_of(kArp, big_endian({{0x0001'0800'0604, 6},
                                    {operation, 2},
                                    {kHostMac, 6},
                                    {host_address, 4},
                                    {kBoardMac, 6},
                                    {kBoardAddress, 4}}));
}

}  // namespace

Bytes arp_request_from(std::uint32_t host_address) { return arp_frame(kArpRequest, host_address); }

Bytes frame_to_board(const Datagram& datagram) {
  const std::size_t length = 8 + datagram.payload.size();
  Bytes body = big_endian({{0x4500, 2},
                           {20 + length, 2},
                           {0x4000, 4},
                           {0x4011, 2},
                           {0, 2},
                           {datagram.host_address, 4},
                           {datagram.board_address, 4},
                           {datagram.host_port, 2},
                           {datagram.board_port, 2},
                           {length, 2},
                           {0, 2}});
  std::ranges::copy(big_endian({{ip_checksum(body), 2}}), body.begin() + 10);
  body.insert(body.end(), datagram.payload.begin(), datagram.payload.end());
  return frame_of(kIpv4, body);
}

Received read_frame(std::span<const std::uint8_t> frame) {
  constexpr uLong kResidue = 0x2144'df1c;
  if (frame.size() < 8 + kLeastFrameBytes + 4 || number(frame, 0, 8) != kPreamble ||
      crc32_z(0, frame.data() + 8, frame.size() - 8) != kResidue) {
    throw std::runtime_error("the board sent a damaged frame");
  }
  const auto body = frame.subspan(22, frame.size() - 26);
  if (number(frame, 20, 2) == kArp) {
    if (number(body, 6, 2) == kArpRequest) return {{}, arp_frame(kArpReply, number(body, 24, 4))};
    if (number(body, 8, 6) != kBoardMac || number(body, 14, 4) != kBoardAddress) {
      throw std::runtime_error("the board gave a wrong answer to ARP");
    }
    return {};
  }
  const std::size_t length = number(body, 2, 2);
  if (number(frame, 8, 6) != kHostMac || ip_checksum(body) != 0 || length != 20 + number(body, 24, 2) ||
      std::max(length, kLeastFrameBytes - 14) != body.size()) {
    throw std::runtime_error("the board sent a malformed datagram");
  }
  const auto payload = body.subspan(28, length - 28);
  return {Datagram{{payload.begin(), payload.end()}, static_cast<std::uint16_t>(number(body, 22, 2))}, {}};
}

}  // namespace twistor::test
