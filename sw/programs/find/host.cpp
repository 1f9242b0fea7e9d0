#include <algorithm>
#include <stdexcept>
#include <utility>

#include "device/window.hpp"
#include "programs/find/job.hpp"

namespace twistor::find {
namespace {

void require_done(twistor_error error) {
  if (error != TWISTOR_OK) throw std::runtime_error(twistor_error_text(error));
}

twistor_sift_feature to_record(const sift::Feature& feature) {
  twistor_sift_feature record{};
  record.octave = feature.octave;
  record.x = feature.x;
  record.y = feature.y;
  record.x_offset = feature.x_offset;
  record.y_offset = feature.y_offset;
  std::ranges::copy(feature.descriptor, std::begin(record.descriptor));
  return record;
}

class DeviceFinder final : public Finder {
 public:
  DeviceFinder(Processor& processor, std::optional<Object> object, Options options, RunOptions run_options)
      : processor_(&processor),
        follows_frames_(!object),
        object_(std::move(object).value_or(Object{})),
        options_(std::move(options)),
        run_options_(std::move(run_options)) {}

  Outcome find(const Image& frame) override {
    if (follows_frames_ && last_ && twistor_find_keep_frame(&find_, &*last_) != TWISTOR_OK) {
      throw std::invalid_argument("the frame before has over 65535 features: keep fewer of them");
    }
    if (std::cmp_not_equal(frame.width, find_.sift.image_width) ||
        std::cmp_not_equal(frame.height, find_.sift.image_height) || !last_) {
      move_to(job_for(frame, object_, options_));
    }
    Outcome outcome = run(frame);
    while (outcome.result.status != TWISTOR_SIFT_COMPLETE) {
      // Room for the further angles that a candidate may turn out to have.
      const std::uint32_t capacity = outcome.result.needed + outcome.result.needed / 2;
      twistor_find larger = find_;
      larger.sift.list_capacity = std::max(larger.sift.list_capacity, capacity);
      larger.sift.results_capacity = std::max(larger.sift.results_capacity, capacity);
      move_to(larger);
      outcome = run(frame);
    }
    last_ = outcome.result;
    if (options_.lists_inliers && outcome.result.found != 0) {
      outcome.inliers =
          sorted_inliers(read_records<twistor_find_pair>(*processor_, find_.job.pairs_address, find_.job.object_count));
    }
    return outcome;
  }

 private:
  // Lays the window out anew, and takes the object along.
  void move_to(twistor_find next) {
    std::vector<twistor_sift_feature> records(object_.features.size());
    std::ranges::transform(object_.features, records.begin(), to_record);
    if (follows_frames_ && last_) {
      const twistor_find_job& old = find_.job;
      records = read_records<twistor_sift_feature>(*processor_, old.object_address, old.object_count);
      next.job.object_count = old.object_count;
      next.job.object_shift = old.object_shift;
      std::ranges::copy(old.object_outline, std::begin(next.job.object_outline));
    }
    const std::uint32_t bytes = twistor_find_place(&next);
    if (bytes == 0) {
      throw std::runtime_error("the frame and its features need more than the 4 GiB that the core can address");
    }
    find_ = next;
    processor_->allocate(bytes);
    write_records(*processor_, find_.job.object_address, records);
    processor_->write_memory(find_.sift.mask_address, options_.sift.mask.pixels);
  }

  Outcome run(const Image& frame) {
    processor_->write_memory(find_.sift.image_address, frame.pixels);
    require_done(twistor_find_submit(&processor_->core(), &find_));
    Outcome outcome{find_.job, {}, {}, processor_->run(run_options_)};
    require_done(twistor_find_read(&processor_->core(), &outcome.result));
    return outcome;
  }

  Processor* processor_;
  bool follows_frames_;
  Object object_;
  Options options_;
  RunOptions run_options_;
  twistor_find find_{};
  std::optional<twistor_find_result> last_;
};

}  // namespace

std::unique_ptr<Finder> device_finder(Processor& processor, const Program& program, std::optional<Object> object,
                                      const Options& options, const RunOptions& run_options) {
  processor.load(program);
  return std::make_unique<DeviceFinder>(processor, std::move(object), options, run_options);
}

}  // namespace twistor::find
