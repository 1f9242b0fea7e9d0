#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace twistor::cli {

// One line on standard error that follows a long run, if that is a terminal. It is erased at the end.
class Progress {
 public:
  Progress(std::string subject, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(std::uint64_t cycles);
  void update(std::string_view text);
  void clear();  // before other output; the next update shows it again

 private:
  using Clock = std::chrono::steady_clock;

  std::string subject_;
  Clock::time_point start_;
  Clock::time_point next_update_;
  bool shown_ = false;
};

}  // namespace twistor::cli
