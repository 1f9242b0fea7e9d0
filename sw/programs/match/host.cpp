#include "device/parameters.hpp"
#include "device/window.hpp"
#include "driver/twistor_match_layout.h"
#include "programs/match/match.hpp"

namespace twistor::match {

Measured<std::vector<Match>> device_matches(Processor& processor, const Program& program, const Job& job,
                                            const RunOptions& options) {
  WindowPlan plan;
  const twistor_match_job placed{.queries = plan.take(job.queries.size() * sizeof(Descriptor)),
                                 .query_count = static_cast<std::uint32_t>(job.queries.size()),
                                 .descriptors = plan.take(job.descriptors.size() * sizeof(Descriptor)),
                                 .descriptor_count = static_cast<std::uint32_t>(job.descriptors.size()),
                                 .norms = plan.take(job.descriptors.size() * sizeof(std::uint32_t)),
                                 .results = plan.take(job.queries.size() * sizeof(twistor_match_result)),
                                 .ratio = static_cast<std::uint32_t>(job.ratio)};

  processor.load(program);
  processor.allocate(plan.bytes());
  write_records(processor, placed.queries, job.queries);
  write_records(processor, placed.descriptors, job.descriptors);
  write_parameters(processor, placed, "job");
  const RunStats stats = processor.run(options);

  std::vector<Match> matches;
  std::uint32_t query = 0;
  for (const auto& result : read_records<twistor_match_result>(processor, placed.results, job.queries.size())) {
    if (result.nearest >= 0) {
      matches.push_back({query, static_cast<std::uint32_t>(result.nearest), result.squared_distance});
    }
    ++query;
  }
  return {matches, stats};
}

}  // namespace twistor::match
