// The frames of a host that is cabled to the simulated SoC.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace twistor::test {

using Bytes = std::vector<std::uint8_t>;

constexpr std::uint32_t kBoardAddress = 0xc0a8'0132;  // 192.168.1.50
constexpr std::uint32_t kHostAddress = 0xc0a8'0164;

struct Datagram {
  Bytes payload;
  std::uint16_t host_port = 1;
  std::uint16_t board_port = 0;
  std::uint32_t host_address = kHostAddress;
  std::uint32_t board_address = kBoardAddress;
};

// Frames are as on the wire, from the preamble to the CRC.
Bytes frame_to_board(const Datagram& datagram);
Bytes arp_request_from(std::uint32_t host_address);

// What a frame from the board carries, or the answer to its ARP request, or neither if it is itself such an answer.
// Throws if it is malformed.
struct Received {
  std::optional<Datagram> datagram;
  std::optional<Bytes> arp_reply;
};
Received read_frame(std::span<const std::uint8_t> frame);

}  // namespace twistor::test
