#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <thread>

#include "ethernet.hpp"
#include "image/image.hpp"

class Vsoc;
class VerilatedContext;

namespace twistor::test {

// The SoC of simulated_soc.py, with a cable. It is large, so the tests share one.
class SimulatedSoc {
 public:
  using Picoseconds = std::uint64_t;
  static constexpr Picoseconds kMicrosecond = 1'000'000;

  static SimulatedSoc& after_reset(double core_mhz = CORE_MHZ);

  [[nodiscard]] Picoseconds now() const { return now_; }
  void run(Picoseconds time);

  void send(Bytes frame, Picoseconds delay = 0);
  std::deque<Datagram> answers;

  // Through the SoC's own bus.
  std::uint32_t load(std::uint32_t address);
  void store(std::uint32_t address, std::uint32_t value);

  void film(const Image& image);
  [[nodiscard]] bool core_event() const;
  [[nodiscard]] bool video_event() const;

 private:
  struct Clock {
    std::uint8_t* pin;
    Picoseconds period;
    Picoseconds next_edge;
  };

  SimulatedSoc();
  void step();
  void serve_wire();
  std::uint32_t access(std::uint32_t address, bool writes, std::uint32_t value);

  std::unique_ptr<VerilatedContext> context_;
  std::unique_ptr<Vsoc> top_;
  Clock system_{}, core_{}, wire_{};
  std::atomic<Picoseconds> now_ = 0;
  std::multimap<Picoseconds, Bytes> incoming_;
  std::deque<int> receiving_;  // bytes, and -1 for the gap after a frame
  Bytes transmitted_;
};

// Runs the SoC in a thread, and passes datagrams between it and a UDP port of 127.0.0.1.
class Bridge {
 public:
  struct Network {
    SimulatedSoc::Picoseconds round_trip = 0;
    double mishaps = 0;  // the share of datagrams, each way, that is lost; as many are repeated, and as many late
    // Lets a host that otherwise stands still do its work, and returns how long that took. Its requests leave that much
    // later. Without this, the host runs freely and takes next to no time.
    std::function<SimulatedSoc::Picoseconds()> host_turn = {};
    std::function<void(const Bytes& request, SimulatedSoc::Picoseconds departure)> observe = {};
  };

  Bridge(SimulatedSoc& soc, Network network);
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;
  ~Bridge();

  [[nodiscard]] std::string peer() const { return "127.0.0.1:" + std::to_string(port_); }
  [[nodiscard]] int mishaps() const { return mishaps_; }

 private:
  void serve();
  bool pass_answers();
  void pass_requests();
  std::vector<SimulatedSoc::Picoseconds> delays();

  SimulatedSoc* soc_;
  Network network_;
  int descriptor_;
  std::uint16_t port_ = 0;
  std::mt19937 random_{1};
  std::multimap<SimulatedSoc::Picoseconds, Datagram> outgoing_;
  SimulatedSoc::Picoseconds host_is_busy_until_ = 0;
  std::atomic<int> mishaps_ = 0;
  std::atomic<bool> stops_ = false;
  std::thread thread_;
};

}  // namespace twistor::test
