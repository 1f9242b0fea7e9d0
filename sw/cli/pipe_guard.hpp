#pragma once

#include <csignal>

namespace twistor::cli {

// While this lives, a write to a pipe that nobody reads just fails. Otherwise it ends the process, as `| head` expects.
class PipeGuard {
 public:
  PipeGuard() : before_(std::signal(SIGPIPE, SIG_IGN)) {}
  PipeGuard(const PipeGuard&) = delete;
  PipeGuard& operator=(const PipeGuard&) = delete;
  ~PipeGuard() { std::signal(SIGPIPE, before_); }

 private:
  void (*before_)(int);
};

}  // namespace twistor::cli
