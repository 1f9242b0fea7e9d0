#include <fmt/format.h>

#include <cmath>

#include "driver/twistor_match.h"
#include "programs/match/match.hpp"

namespace twistor::match {

int hundredths(double ratio) {
  check_range("ratio", ratio, 0.01, 1);
  if (std::abs(100 * ratio - std::round(100 * ratio)) > 1e-5) {
    throw UsageError(fmt::format("ratio is {}, and may have at most two decimals", ratio));
  }
  return static_cast<int>(std::lround(100 * ratio));
}

std::vector<Match> device_matches(Session& session, const Job& job) {
  const auto rows = [](const std::vector<Descriptor>& set) {
    return Buffer::of(set).part(0, {.shape = {set.size(), sizeof(Descriptor)}});
  };
  const Reply reply = session.run(
      "match", {{{"queries", rows(job.queries)}, {"descriptors", rows(job.descriptors)}}, {{"ratio", job.ratio}}});
  std::vector<Match> matches;
  for (std::uint32_t query = 0; const auto& result : session.read<twistor_match_result>(reply.buffers.at("results"))) {
    if (result.nearest >= 0) {
      matches.push_back({query, static_cast<std::uint32_t>(result.nearest), result.squared_distance});
    }
    ++query;
  }
  return matches;
}

}  // namespace twistor::match
