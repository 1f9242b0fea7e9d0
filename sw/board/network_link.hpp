// The host's end of the UDP link. docs/ecpix5.md has the packets.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "board/udp_socket.hpp"

namespace twistor::board {

// Has each write done once and in order, whatever packets are lost, repeated or late. Throws std::runtime_error if the
// board stays silent, refuses a request, or has been taken by another host.
class NetworkLink {
 public:
  using Words = std::vector<std::uint32_t>;
  static constexpr std::uint16_t kPort = 21591;
  static constexpr std::uint32_t kMostWords = 256;  // of data in one request

  enum class Operation : std::uint32_t { kReadRegisters, kWriteRegisters, kReadMemory, kWriteMemory, kOpen };

  struct Request {
    Operation operation = Operation::kReadRegisters;
    std::uint32_t count = 0;  // of words to read or write
    std::uint32_t address = 0;
    std::uint32_t strobes = 0;
    Words data = {};

    [[nodiscard]] std::uint32_t command() const { return static_cast<std::uint32_t>(operation) << 16 | count; }
    [[nodiscard]] Words packet(std::uint32_t number) const;
  };

  // Takes the board from any earlier host.
  explicit NetworkLink(const std::string& peer);

  [[nodiscard]] std::uint32_t memory_bytes() const { return memory_bytes_; }

  // Returns the data of all requests, joined.
  Words read(std::span<const Request> requests);
  void write(std::span<const Request> requests);

 private:
  struct Answer {
    std::size_t index = 0;  // of its request
    Words data;
    bool refused = false;
    std::uint32_t expected = 0;
    std::uint32_t refused_writes = 0;
    std::uint32_t memory_bytes = 0;
  };

  // Waits for an answer to any of the requests from `oldest` on, and meanwhile repeats that one.
  Answer await(std::span<const Request> requests, std::uint32_t first_number, std::size_t oldest);
  Answer ask(const Request& request, std::uint32_t number);
  [[noreturn]] void fail_as_taken() const;

  UdpSocket socket_;
  std::uint32_t next_read_ = 0;
  std::uint32_t next_write_ = 0;
  std::uint32_t refused_writes_ = 0;
  std::uint32_t memory_bytes_ = 0;
};

}  // namespace twistor::board
