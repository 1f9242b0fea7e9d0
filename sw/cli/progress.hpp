#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace twistor::cli {

// One line on standard error that counts the cycles of a long run, if that is a terminal. It is erased at the end.
class Progress {
 public:
  explicit Progress(std::string subject);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(std::uint64_t cycles);

 private:
  using Clock = std::chrono::steady_clock;

  std::string subject_;
  Clock::time_point start_;
  Clock::time_point next_update_;
  bool shown_ = false;
};

}  // namespace twistor::cli
