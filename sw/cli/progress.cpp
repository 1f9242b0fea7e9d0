#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace twistor::cli {
namespace {

constexpr std::chrono::seconds kFirstUpdate(1);
constexpr std::chrono::milliseconds kUpdateInterval(250);
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

Progress::Progress(std::string subject, bool quiet)
    : subject_(std::move(subject)),
      start_(Clock::now()),
      next_update_(!quiet && isatty(STDERR_FILENO) != 0 ? start_ + kFirstUpdate : Clock::time_point::max()) {}

Progress::~Progress() { clear(); }

void Progress::clear() {
  if (std::exchange(shown_, false)) std::fputs(kEraseLine, stderr);
}

void Progress::update(std::uint64_t cycles) {
  update(fmt::format("{:.2f} million cycles", static_cast<double>(cycles) / 1e6));
}

void Progress::update(std::string_view text) {
  const Clock::time_point now = Clock::now();
  if (now < next_update_) return;
  next_update_ = now + kUpdateInterval;
  shown_ = true;
  const std::chrono::duration<double> elapsed = now - start_;
  const std::string line = fmt::format("{}{:.40}: {} in {:.0f} s", kEraseLine, subject_, text, elapsed.count());
  std::fputs(line.c_str(), stderr);
}

}  // namespace twistor::cli
