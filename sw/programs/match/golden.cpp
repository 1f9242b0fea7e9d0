#include <algorithm>

#include "programs/match/match.hpp"

namespace twistor::match {
namespace {

std::int64_t squared_distance(const Descriptor& one, const Descriptor& other) {
  int sum = 0;
  for (std::size_t k = 0; k < one.size(); ++k) sum += (one[k] - other[k]) * (one[k] - other[k]);
  return sum;
}

}  // namespace

std::vector<Match> golden_matches(const Job& job) {
  std::vector<Match> matches;
  if (job.descriptors.size() < 2) return matches;
  std::vector<std::pair<std::int64_t, std::uint32_t>> ranked(job.descriptors.size());
  for (std::uint32_t query = 0; query < job.queries.size(); ++query) {
    for (std::uint32_t n = 0; n < ranked.size(); ++n) {
      ranked[n] = {squared_distance(job.queries[query], job.descriptors[n]), n};
    }
    std::ranges::partial_sort(ranked, ranked.begin() + 2);
    if (ranked[0].first * 100 * 100 < ranked[1].first * job.ratio * job.ratio) {
      matches.push_back({query, ranked[0].second, static_cast<std::uint32_t>(ranked[0].first)});
    }
  }
  return matches;
}

}  // namespace twistor::match
