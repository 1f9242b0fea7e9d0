#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

namespace twistor::iss {

// The cycles in which array instructions have the second port of local memory, and so those left for transfers.
class PortSchedule {
 public:
  // Cycles must grow from call to call.
  void take(std::uint64_t cycle) {
    if (!taken_.empty() && taken_.back().end == cycle) {
      ++taken_.back().end;
    } else {
      taken_.push_back({cycle, cycle + 1, free_before_later(cycle)});
      ++size_;
    }
  }

  // The cycle after a lane that starts at `from` has moved this many words.
  [[nodiscard]] std::uint64_t after_words(std::uint64_t from, std::uint64_t words) const {
    const std::uint64_t goal = free_before(from) + words;
    const auto next = std::ranges::lower_bound(taken_, goal, {}, &Interval::free_before);
    if (next != taken_.end()) return next->begin - (next->free_before - goal);
    return taken_.empty() ? goal : taken_.back().end + (goal - taken_.back().free_before);
  }

  // No later question may start before `cycle`.
  void forget_before(std::uint64_t cycle) {
    for (; !taken_.empty() && taken_.front().end <= cycle; --size_) taken_.pop_front();
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Interval {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t free_before;  // free cycles, from an arbitrary origin
  };

  [[nodiscard]] std::uint64_t free_before(std::uint64_t cycle) const {
    const auto next = std::ranges::upper_bound(taken_, cycle, {}, &Interval::end);
    if (next != taken_.end()) return next->free_before - (next->begin - std::min(cycle, next->begin));
    return free_before_later(cycle);
  }

  // For a cycle after all that are taken.
  [[nodiscard]] std::uint64_t free_before_later(std::uint64_t cycle) const {
    return taken_.empty() ? cycle : taken_.back().free_before + (cycle - taken_.back().end);
  }

  std::deque<Interval> taken_;
  std::size_t size_ = 0;  // which a deque is slow to work out
};

}  // namespace twistor::iss
