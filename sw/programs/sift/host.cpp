#include "programs/sift/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "device/window.hpp"

namespace twistor::sift {
namespace {

static_assert(kMaxImageSide == TWISTOR_SIFT_MAX_SIDE);

Feature to_feature(const twistor_sift_feature& record) {
  return {.octave = record.octave,
          .y = record.y,
          .x = record.x,
          .level = record.level,
          .angle = record.angle,
          .y_offset = record.y_offset,
          .x_offset = record.x_offset,
          .sigma = record.sigma,
          .contrast = record.contrast,
          .descriptor = std::to_array(record.descriptor)};
}

}  // namespace

twistor_sift_job job_for(const Image& image, const Options& options) {
  const Thresholds thresholds = checked_thresholds(image, options);
  twistor_sift_job job = twistor_sift_default_job(static_cast<std::uint32_t>(image.width),
                                                  static_cast<std::uint32_t>(image.height), options.first_octave < 0);
  job.candidate_threshold = static_cast<std::uint32_t>(thresholds.candidate);
  job.contrast_threshold = static_cast<std::uint32_t>(thresholds.contrast);
  job.edge_threshold = static_cast<std::uint32_t>(thresholds.edge);
  job.max_features = options.max_features;
  job.root_sift = options.root_sift ? 1 : 0;
  job.upright = options.upright ? 1 : 0;
  job.mask_stride = options.mask.pixels.empty() ? 0 : job.image_width;
  return job;
}

void submit(Processor& processor, twistor_sift_job& job, const Image& image, const Image& mask) {
  const std::uint32_t bytes = twistor_sift_place(&job);
  if (bytes == 0) {
    throw std::runtime_error("the image and its features need more than the 4 GiB that the core can address");
  }
  processor.allocate(bytes);
  processor.write_memory(job.image_address, image.pixels);
  processor.write_memory(job.mask_address, mask.pixels);
  if (const twistor_error error = twistor_sift_submit(&processor.core(), &job); error != TWISTOR_OK) {
    throw std::runtime_error(twistor_error_text(error));
  }
}

twistor_sift_summary read_summary(Processor& processor, const twistor_sift_job& job) {
  const auto summary = read_records<twistor_sift_summary>(processor, job.results_address, 1).front();
  if (summary.version != TWISTOR_SIFT_RECORD_VERSION) {
    throw std::runtime_error(fmt::format("the feature records have version {}, and this program reads version {}",
                                         summary.version, TWISTOR_SIFT_RECORD_VERSION));
  }
  return summary;
}

std::vector<Feature> read_features(Processor& processor, const twistor_sift_job& job, std::uint32_t count) {
  constexpr std::uint32_t kSummaryBytes = sizeof(twistor_sift_summary);
  const auto records = read_records<twistor_sift_feature>(processor, job.results_address + kSummaryBytes, count);
  std::vector<Feature> features(count);
  std::ranges::transform(records, features.begin(), to_feature);
  std::ranges::sort(features);
  return features;
}

DeviceResult device_features(Processor& processor, const Program& program, const Image& image, const Options& options,
                             const RunOptions& run_options) {
  twistor_sift_job job = job_for(image, options);
  processor.load(program);
  while (true) {
    submit(processor, job, image, options.mask);
    const RunStats stats = processor.run(run_options);
    const twistor_sift_summary summary = read_summary(processor, job);
    if (summary.status == TWISTOR_SIFT_COMPLETE) {
      return {read_features(processor, job, summary.count), stats};
    }
    // Room for the further angles that a candidate may turn out to have.
    const std::uint32_t capacity = summary.needed + summary.needed / 2;
    job.list_capacity = std::max(job.list_capacity, capacity);
    job.results_capacity = std::max(job.results_capacity, capacity);
  }
}

}  // namespace twistor::sift
