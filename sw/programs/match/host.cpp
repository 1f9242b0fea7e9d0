#include "device/window.hpp"
#include "programs/match/match.hpp"

namespace twistor::match {
namespace {

struct Result {
  std::uint32_t nearest;
  std::uint32_t squared_distance;
};
constexpr std::uint32_t kNoMatch = 0xffffffff;

}  // namespace

Measured<std::vector<Match>> device_matches(Processor& processor, const Program& program, const Job& job,
                                            const RunOptions& options) {
  WindowPlan plan;
  const std::uint32_t queries = plan.take(job.queries.size() * sizeof(Descriptor));
  const std::uint32_t descriptors = plan.take(job.descriptors.size() * sizeof(Descriptor));
  const std::uint32_t norms = plan.take(job.descriptors.size() * sizeof(std::uint32_t));
  const std::uint32_t results = plan.take(job.queries.size() * sizeof(Result));

  processor.load(program);
  processor.allocate(plan.bytes());
  write_records(processor, queries, job.queries);
  write_records(processor, descriptors, job.descriptors);
  processor.write_data({{"queries", queries},
                        {"query_count", std::ssize(job.queries)},
                        {"descriptors", descriptors},
                        {"descriptor_count", std::ssize(job.descriptors)},
                        {"norms", norms},
                        {"results", results},
                        {"ratio", job.ratio}});
  const RunStats stats = processor.run(options);

  std::vector<Match> matches;
  std::uint32_t query = 0;
  for (const Result& result : read_records<Result>(processor, results, job.queries.size())) {
    if (result.nearest != kNoMatch) matches.push_back({query, result.nearest, result.squared_distance});
    ++query;
  }
  return {matches, stats};
}

}  // namespace twistor::match
