// The host's end of the UDP link. docs/integrate/ecpix5.md has the packets.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "board/link.hpp"
#include "board/udp_socket.hpp"

namespace twistor::board {

// Has each write done once and in order, whatever packets are lost, repeated or late. Once the board has stayed silent
// or been taken by another host, every call fails.
class NetworkLink final : public Link {
 public:
  static constexpr std::uint16_t kPort = 21591;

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

  // `peer` is HOST or HOST:PORT. Takes the board from any earlier host.
  explicit NetworkLink(const std::string& peer);

  [[nodiscard]] std::uint32_t memory_bytes() const override { return memory_bytes_; }
  [[nodiscard]] bool overlaps() const override { return true; }

  Words read_registers(std::span<const RegisterRange> ranges) override;
  void write_registers(std::span<const RegisterWrite> writes) override;
  void read_memory(std::uint32_t address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t address, std::span<const std::uint8_t> bytes) override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Answer {
    std::size_t index = 0;  // of its request
    Words data;
    bool refused = false;
    std::uint32_t expected = 0;
    std::uint32_t refused_writes = 0;
    std::uint32_t memory_bytes = 0;
  };

  // Returns the data of all requests, joined.
  Words read(std::span<const Request> requests);
  void write(std::span<const Request> requests);
  // Waits for an answer to any of the requests from `oldest` on. Nothing means that it is time to repeat them.
  std::optional<Answer> await(std::span<const Request> requests, std::uint32_t first_number, std::size_t oldest);
  Answer ask(const Request& request, std::uint32_t number);
  [[nodiscard]] std::size_t window_for(Operation operation) const;
  void note_exchange(Clock::time_point start);

  UdpSocket socket_;
  std::optional<Clock::duration> round_trip_;  // the quickest exchange so far
  Clock::duration silence_{};                  // since the last answer
  std::uint32_t next_read_ = 0;
  std::uint32_t next_write_ = 0;
  std::uint32_t refused_writes_ = 0;
  std::uint32_t memory_bytes_ = 0;
};

}  // namespace twistor::board
