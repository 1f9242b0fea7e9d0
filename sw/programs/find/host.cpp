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

  bool send_ahead(const Image& frame) override {
    if (!is_ahead_ && spare_image_ && has_size_of(frame)) {
      processor_->write_memory(*spare_image_, frame.pixels);
      is_ahead_ = true;
    }
    return is_ahead_;
  }

  Outcome find(const Image& frame, const Meanwhile& meanwhile) override {
    if (follows_frames_ && last_ && twistor_find_keep_frame(&find_, &*last_) != TWISTOR_OK) {
      throw std::invalid_argument("the frame before has over 65535 features: keep fewer of them");
    }
    if (!has_size_of(frame) || !last_) move_to(job_for(frame, object_, options_));
    Outcome outcome = run(frame, meanwhile);
    while (outcome.result.status != TWISTOR_SIFT_COMPLETE) {
      // Room for the further angles that a candidate may turn out to have.
      const std::uint32_t capacity = outcome.result.needed + outcome.result.needed / 2;
      twistor_find larger = find_;
      larger.sift.list_capacity = std::max(larger.sift.list_capacity, capacity);
      larger.sift.results_capacity = std::max(larger.sift.results_capacity, capacity);
      move_to(larger);
      outcome = run(frame, meanwhile);
    }
    last_ = outcome.result;
    if (options_.lists_inliers && outcome.result.found != 0) {
      outcome.inliers =
          sorted_inliers(read_records<twistor_find_pair>(*processor_, find_.job.pairs_address, find_.job.object_count));
    }
    return outcome;
  }

 private:
  [[nodiscard]] bool has_size_of(const Image& frame) const {
    return std::cmp_equal(frame.width, find_.sift.image_width) && std::cmp_equal(frame.height, find_.sift.image_height);
  }

  // Adds room for a second frame, if the device gains by it. Like the first, it starts a page.
  void allocate(std::uint32_t bytes) {
    constexpr std::uint64_t kPage = TWISTOR_WINDOW_ALIGNMENT;
    const std::uint64_t spare = (bytes + kPage - 1) / kPage * kPage;
    const std::uint64_t end =
        spare + (std::uint64_t{find_.sift.image_stride} * find_.sift.image_height + kPage - 1) / kPage * kPage;
    is_ahead_ = false;
    spare_image_.reset();
    if (end <= processor_->overlap_bytes()) spare_image_ = static_cast<std::uint32_t>(spare);
    processor_->allocate(spare_image_ ? static_cast<std::uint32_t>(end) : bytes);
  }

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
    allocate(bytes);
    write_records(*processor_, find_.job.object_address, records);
    processor_->write_memory(find_.sift.mask_address, options_.sift.mask.pixels);
  }

  Outcome run(const Image& frame, const Meanwhile& meanwhile) {
    if (std::exchange(is_ahead_, false)) {
      std::swap(find_.sift.image_address, spare_image_.value());
    } else {
      processor_->write_memory(find_.sift.image_address, frame.pixels);
    }
    require_done(twistor_find_submit(&processor_->core(), &find_));
    Outcome outcome{find_.job, {}, {}, processor_->run(run_options_, meanwhile)};
    processor_->expect_data_reads(TWISTOR_FIND_RESULT_ADDRESS, sizeof outcome.result);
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
  std::optional<std::uint32_t> spare_image_;  // its address
  bool is_ahead_ = false;                     // the next frame is there
};

}  // namespace

std::unique_ptr<Finder> device_finder(Processor& processor, const Program& program, std::optional<Object> object,
                                      const Options& options, const RunOptions& run_options) {
  processor.load(program);
  return std::make_unique<DeviceFinder>(processor, std::move(object), options, run_options);
}

}  // namespace twistor::find
