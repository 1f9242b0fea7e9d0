#include "support/driver_jobs.hpp"

#include "programs/sift/host.hpp"
#include "support/catch.hpp"

namespace twistor::test {

twistor_sift_job sift_job_for(const Image& image, const sift::Options& options) {
  twistor_sift_job job = twistor_sift_default_job(static_cast<std::uint32_t>(image.width),
                                                  static_cast<std::uint32_t>(image.height), options.first_octave < 0);
  job.max_features = options.max_features;
  return job;
}

void submit_sift(Processor& processor, twistor_sift_job& job, const Image& image) {
  processor.allocate(twistor_sift_place(&job));
  processor.write_memory(job.image_address, image.pixels);
  REQUIRE(twistor_sift_submit(&processor.core(), &job) == TWISTOR_OK);
}

twistor_sift_summary read_summary(Processor& processor, const twistor_sift_job& job) {
  return read_records<twistor_sift_summary>(processor, job.results_address, 1).front();
}

std::vector<sift::Feature> read_features(Processor& processor, const twistor_sift_job& job, std::uint32_t count) {
  constexpr std::uint32_t kSummaryBytes = sizeof(twistor_sift_summary);
  auto features = read_records<sift::Feature>(processor, job.results_address + kSummaryBytes, count);
  std::ranges::sort(features);
  return features;
}

}  // namespace twistor::test
