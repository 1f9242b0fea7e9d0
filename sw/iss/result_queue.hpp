#pragma once

#include <array>
#include <cstdint>

#include "isa/timing.hpp"
#include "iss/trap.hpp"

namespace twistor::iss {

// Results on their way from the array to the CU.
class ResultQueue {
 public:
  void push(std::int32_t value) {
    if (pushed_ - popped_ == values_.size()) throw Trap{Fault::kResultQueue};
    values_[pushed_++ % values_.size()] = static_cast<std::uint32_t>(value);
  }

  std::uint32_t pop() {
    if (pushed_ == popped_) throw Trap{Fault::kResultQueue};
    return values_[popped_++ % values_.size()];
  }

 private:
  std::array<std::uint32_t, kResultQueueDepth> values_{};
  std::size_t pushed_ = 0;
  std::size_t popped_ = 0;
};

}  // namespace twistor::iss
