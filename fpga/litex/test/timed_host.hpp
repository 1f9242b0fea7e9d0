#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>

namespace twistor::test {

// A process that stands still while the SoC is simulated, and whose own time is measured.
class TimedHost {
 public:
  // The process writes its ID to this file before its first datagram.
  explicit TimedHost(std::filesystem::path id_file) : id_file_(std::move(id_file)) {}
  TimedHost(const TimedHost&) = delete;
  TimedHost& operator=(const TimedHost&) = delete;
  ~TimedHost();

  struct Times {
    std::chrono::nanoseconds main_thread{};
    std::chrono::nanoseconds other_threads{};
  };

  // Lets it run until all its threads wait. Returns its processor time since the last call.
  Times take_turn();

 private:
  struct Threads {
    bool all_wait = true;
    bool has_ended = true;
    std::chrono::nanoseconds main_time{};
    std::chrono::nanoseconds all_time{};

    bool operator==(const Threads&) const = default;
  };

  [[nodiscard]] Threads look() const;

  std::filesystem::path id_file_;
  pid_t id_ = 0;
  bool has_ended_ = false;
  Threads last_;
};

}  // namespace twistor::test
