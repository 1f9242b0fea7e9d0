#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

namespace twistor::test {

// A free UDP port of 127.0.0.1, and the thread that serves it. Make it its owner's last member, so that the thread
// starts after the others and ends before them.
class LoopbackServer {
 public:
  struct Arrival {
    std::vector<std::uint8_t> payload;
    std::uint16_t port;
  };

  explicit LoopbackServer(const std::function<void(const std::stop_token&)>& serve);
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer();

  [[nodiscard]] std::string peer() const { return "127.0.0.1:" + std::to_string(port_); }

  // Returns whether a datagram has come before the stop.
  [[nodiscard]] bool wait(const std::stop_token& stop) const;
  [[nodiscard]] std::optional<Arrival> receive() const;
  void send(std::span<const std::byte> payload, std::uint16_t port) const;

 private:
  int descriptor_;
  std::uint16_t port_;
  std::jthread thread_;
};

}  // namespace twistor::test
