#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <string>

namespace twistor::test {

// The ULX3S's top with its SDRAM, running in a thread behind a pseudo-terminal.
class SimulatedBoard {
 public:
  // Turns the byte with this number into what arrives.
  using Line = std::function<std::string(std::size_t number, char byte)>;
  static std::string good_line(std::size_t /*number*/, char byte) { return {byte}; }

  explicit SimulatedBoard(Line to_board = good_line, Line to_host = good_line);
  SimulatedBoard(const SimulatedBoard&) = delete;
  SimulatedBoard& operator=(const SimulatedBoard&) = delete;
  ~SimulatedBoard();

  [[nodiscard]] const std::string& port() const { return port_; }
  // Throws what the SDRAM has complained of.
  void switch_off();

 private:
  void simulate(const Line& to_board, const Line& to_host) const;

  int terminal_;
  std::string port_;
  std::atomic<bool> is_on_ = true;
  std::future<void> simulation_;
};

}  // namespace twistor::test
