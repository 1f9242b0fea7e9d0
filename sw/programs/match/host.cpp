#include <stdexcept>

#include "device/window.hpp"
#include "driver/twistor_match.h"
#include "programs/match/match.hpp"

namespace twistor::match {

Measured<std::vector<Match>> device_matches(Processor& processor, const Program& program, const Job& job,
                                            const RunOptions& options) {
  twistor_match_job placed = twistor_match_default_job(static_cast<std::uint32_t>(job.queries.size()),
                                                       static_cast<std::uint32_t>(job.descriptors.size()));
  placed.ratio = static_cast<std::uint32_t>(job.ratio);
  const std::uint32_t bytes = twistor_match_place(&placed);
  if (bytes == 0) throw std::runtime_error("the ratio is above 1, or the descriptors need more than 4 GiB");

  processor.load(program);
  processor.allocate(bytes);
  write_records(processor, placed.queries, job.queries);
  write_records(processor, placed.descriptors, job.descriptors);
  if (const twistor_error error = twistor_match_submit(&processor.core(), &placed); error != TWISTOR_OK) {
    throw std::runtime_error(twistor_error_text(error));
  }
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
