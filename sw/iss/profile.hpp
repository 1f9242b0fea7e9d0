#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "isa/host_registers.hpp"
#include "isa/program.hpp"

namespace twistor::iss {

// The counters of docs/integrate/host-interface.md, in 64 bits.
class Counts {
 public:
  std::uint64_t& operator[](Counter counter) { return values_[static_cast<std::size_t>(counter)]; }
  std::uint64_t operator[](Counter counter) const { return values_[static_cast<std::size_t>(counter)]; }

  Counts& operator+=(const Counts& other) {
    for (std::size_t n = 0; n < values_.size(); ++n) values_[n] += other.values_[n];
    return *this;
  }

 private:
  std::array<std::uint64_t, kCounters.size()> values_{};
};

// Two tables of a run's cycles and stalls: every routine, then the costliest source lines.
// `profile` has each word's share of the counters.
std::string format_profile(std::span<const Counts> profile, const Program& program, std::size_t source_lines = 30);

}  // namespace twistor::iss
