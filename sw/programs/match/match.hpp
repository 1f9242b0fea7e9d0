// Nearest-neighbour matching of descriptors, with Lowe's ratio test.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "device/session.hpp"

namespace twistor::match {

using Descriptor = std::array<std::uint8_t, 128>;

inline constexpr int kLoweRatio = 60;

// Throws UsageError unless the ratio is 0.01 to 1, with at most two decimals.
int hundredths(double ratio);

struct Match {
  std::uint32_t query = 0;
  std::uint32_t nearest = 0;
  std::uint32_t squared_distance = 0;

  bool operator==(const Match&) const = default;
};

struct Job {
  std::vector<Descriptor> queries;
  std::vector<Descriptor> descriptors;  // with fewer than two, nothing matches
  int ratio = kLoweRatio;               // hundredths: the nearest must be closer than this share of the second nearest
};

// Both are in the order of the queries.
std::vector<Match> golden_matches(const Job& job);
std::vector<Match> device_matches(Session& session, const Job& job);

}  // namespace twistor::match
