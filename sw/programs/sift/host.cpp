#include "programs/sift/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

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

void write_image(Processor& processor, const twistor_sift_job& job, const Image& image, const Image& mask) {
  processor.write_memory(job.image_address, image.pixels);
  processor.write_memory(job.mask_address, mask.pixels);
}

void place_alone(Processor& processor, twistor_sift_job& job) {
  const std::uint32_t bytes = twistor_sift_place(&job);
  if (bytes == 0) {
    throw std::runtime_error("the image and its features need more than the 4 GiB that the core can address");
  }
  processor.allocate(bytes);
}

void write_job(Processor& processor, const twistor_sift_job& job) {
  if (const twistor_error error = twistor_sift_submit(&processor.core(), &job); error != TWISTOR_OK) {
    throw std::runtime_error(twistor_error_text(error));
  }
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
  place_alone(processor, job);
  write_image(processor, job, image, mask);
  write_job(processor, job);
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

Runner::Runner(Processor& processor, const Program& program, RunOptions options)
    : processor_(&processor), options_(std::move(options)) {
  processor.load(program);
}

// Whole pages, so that bursts split alike in both halves.
std::uint32_t Runner::half_bytes() const {
  return processor_->overlap_bytes() / 2 / TWISTOR_WINDOW_ALIGNMENT * TWISTOR_WINDOW_ALIGNMENT;
}

bool Runner::place_in_half(twistor_sift_job& job, std::uint32_t start) const {
  const std::uint32_t bytes = twistor_sift_place(&job);
  if (bytes == 0 || bytes > half_bytes()) return false;
  for (std::uint32_t* address : {&job.image_address, &job.mask_address, &job.results_address, &job.first_list,
                                 &job.second_list, &job.maps_address}) {
    *address += start;
  }
  return true;
}

bool Runner::send_ahead(twistor_sift_job job, const Image& image, const Image& mask) {
  if (!ahead_ && has_halves_ && place_in_half(job, half_bytes() - half_start_)) {
    write_image(*processor_, job, image, mask);
    ahead_ = job;
  }
  return ahead_.has_value();
}

void Runner::send(twistor_sift_job& job, const Image& image, const Image& mask) {
  if (!place_in_half(job, half_start_)) {
    has_halves_ = false;
    ahead_.reset();
    place_alone(*processor_, job);
  } else if (!std::exchange(has_halves_, true)) {
    processor_->allocate(2 * half_bytes());
  }
  write_image(*processor_, job, image, mask);
}

Runner::Run Runner::run(twistor_sift_job job, const Image& image, const Image& mask, const Meanwhile& meanwhile) {
  if (ahead_) {
    job = *ahead_;
    ahead_.reset();
    half_start_ = half_bytes() - half_start_;
  } else {
    send(job, image, mask);
  }
  while (true) {
    write_job(*processor_, job);
    RunStats stats = processor_->run(options_, meanwhile);
    const twistor_sift_summary summary = read_summary(*processor_, job);
    if (summary.status == TWISTOR_SIFT_COMPLETE) return {job, summary.count, std::move(stats)};
    // Room for the further angles that a candidate may turn out to have.
    const std::uint32_t capacity = summary.needed + summary.needed / 2;
    job.list_capacity = std::max(job.list_capacity, capacity);
    job.results_capacity = std::max(job.results_capacity, capacity);
    send(job, image, mask);
  }
}

DeviceResult device_features(Processor& processor, const Program& program, const Image& image, const Options& options,
                             const RunOptions& run_options) {
  const twistor_sift_job job = job_for(image, options);
  const Runner::Run run = Runner(processor, program, run_options).run(job, image, options.mask);
  return {read_features(processor, run.job, run.count), run.stats};
}

}  // namespace twistor::sift
