#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace twistor::board {

// Exchanges datagrams of 32-bit words with one peer. Every failure throws std::runtime_error, naming it.
class UdpSocket {
 public:
  // `peer` is HOST or HOST:PORT.
  UdpSocket(std::string peer, std::uint16_t default_port);
  UdpSocket(const UdpSocket&) = delete;
  UdpSocket& operator=(const UdpSocket&) = delete;
  ~UdpSocket();

  void send(std::span<const std::uint32_t> words);
  // Nothing if the deadline comes first.
  std::optional<std::vector<std::uint32_t>> receive(std::chrono::steady_clock::time_point deadline);

  [[noreturn]] void fail(const std::string& cause) const;
  // Fails, as every later send does. The board may still do a write that is on its way, so no other may take its
  // number.
  [[noreturn]] void give_up(const std::string& cause);

 private:
  std::string peer_;
  std::string given_up_for_;
  int descriptor_ = -1;
};

}  // namespace twistor::board
