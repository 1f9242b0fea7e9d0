#include "programs/sift/host.hpp"

#include <algorithm>
#include <cstring>

#include "programs/find/job.hpp"

namespace twistor::find {
namespace {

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
  DeviceFinder(Session& session, const std::optional<Object>& given, const Options& options)
      : session_(&session), follows_frames_(!given), options_(options), mask_(sift::buffer_of(options.mask)) {
    const Object object = given.value_or(Object{});
    std::vector<twistor_sift_feature> records(object.features.size());
    std::ranges::transform(object.features, records.begin(), to_record);
    object_ = {object.width, object.height, Buffer::of(records)};
  }

  Outcome find(const Image& frame, const std::optional<Buffer>& pixels) override {
    const std::size_t features = object_.records.form().elements();
    const twistor_find_job job = job_for(frame, object_.width, object_.height, features, options_);
    Arguments arguments = sift::arguments_for(pixels ? *pixels : sift::buffer_of(frame), options_.sift, mask_, "sift_");
    arguments.buffers["object_address"] = object_.records;
    arguments.values.insert({{"object_shift", job.object_shift},
                             {"object_outline", job.object_outline},
                             {"frame_shift", job.frame_shift},
                             {"ratio", job.ratio},
                             {"tolerance", job.tolerance},
                             {"max_trials", job.max_trials},
                             {"seed", job.seed}});
    const Reply reply = session_->run("find", arguments);
    if (follows_frames_) object_ = {frame.width, frame.height, sift::records_in(reply, "sift_")};

    Outcome outcome{job, reply.block<twistor_find_result>(TWISTOR_FIND_RESULT_ADDRESS), {}, reply.stats};
    twistor_find_result& result = outcome.result;
    if (result.found == 0) {
      std::memset(&result.model, 0, sizeof result - offsetof(twistor_find_result, model));
    } else if (options_.lists_inliers) {
      const Buffer pairs = reply.buffers.at("pairs_address").part(0, Form::of<twistor_find_pair>({features}));
      outcome.inliers = sorted_inliers(session_->read<twistor_find_pair>(pairs));
    }
    return outcome;
  }

 private:
  struct Resident {
    int width = 0;
    int height = 0;
    Buffer records;
  };

  Session* session_;
  bool follows_frames_;
  Options options_;
  Buffer mask_;
  Resident object_;
};

}  // namespace

std::unique_ptr<Finder> device_finder(Session& session, const std::optional<Object>& object, const Options& options) {
  return std::make_unique<DeviceFinder>(session, object, options);
}

}  // namespace twistor::find
