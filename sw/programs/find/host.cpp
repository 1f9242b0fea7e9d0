#include "programs/sift/host.hpp"

#include <algorithm>

#include "programs/find/job.hpp"

namespace twistor::find {
namespace {

twistor_sift_feature to_record(const sift::Feature& feature) {
  twistor_sift_feature record{};
  record.octave = feature.octave;
  record.angle = feature.angle;
  record.sigma = feature.sigma;
  record.x = feature.x;
  record.y = feature.y;
  record.x_offset = feature.x_offset;
  record.y_offset = feature.y_offset;
  std::ranges::copy(feature.descriptor, std::begin(record.descriptor));
  return record;
}

class DeviceFinder final : public Finder {
 public:
  DeviceFinder(Session& session, const std::vector<Object>& objects, const Options& options)
      : session_(&session),
        follows_frames_(objects.empty()),
        options_(options),
        mask_(sift::buffer_of(options.mask)),
        sizes_(follows_frames_ ? std::vector{size_of(1, 1, 0)} : sizes_of(objects)),
        further_(Buffer::of(std::vector(sizes_.begin() + 1, sizes_.end()))) {
    std::vector<twistor_sift_feature> records;
    for (const Object& object : objects)
      std::ranges::transform(object.features, std::back_inserter(records), to_record);
    records_ = Buffer::of(records);
  }

  Outcome find(const Image& frame, const std::optional<Buffer>& pixels) override {
    const twistor_find_job job = job_for(frame, sizes_, options_).job;
    Arguments arguments = sift::arguments_for(pixels ? *pixels : sift::buffer_of(frame), options_.sift, mask_, "sift_");
    arguments.buffers["object_address"] = records_;
    arguments.buffers["objects_address"] = further_;
    arguments.values.insert({{"object_count", job.object_count},
                             {"object_width", job.object_width},
                             {"object_height", job.object_height},
                             {"copies", job.copies},
                             {"motion", job.motion},
                             {"ratio", job.ratio},
                             {"tolerance", job.tolerance},
                             {"max_error", job.max_error},
                             {"max_trials", job.max_trials},
                             {"seed", job.seed}});
    const Reply reply = session_->run("find", arguments);
    Outcome outcome{job, read_searches(reply, job.copies), reply.stats};
    if (follows_frames_) {
      records_ = sift::records_in(reply, "sift_");
      sizes_ = {size_of(frame.width, frame.height, records_.form().elements())};
    }
    return outcome;
  }

 private:
  std::vector<Search> read_searches(const Reply& reply, std::size_t copies) {
    // A single result has come with the reply, which saves a board a round trip.
    const std::vector<twistor_find_result> results =
        sizes_.size() * copies == 1 ? std::vector{reply.block<twistor_find_result>(TWISTOR_FIND_RESULT_ADDRESS)}
                                    : session_->read<twistor_find_result>(reply.buffers.at("results_address"));
    std::vector<Search> searches;
    for (std::size_t object = 0; object < sizes_.size(); ++object) {
      for (std::size_t copy = 0; copy < copies; ++copy) {
        Search& search = searches.emplace_back(Search{object, results[object * copies + copy]});
        if (search.result.found == 0) break;
        if (!options_.fit.lists_inliers) continue;
        const Buffer pairs = reply.buffers.at("pairs_address")
                                 .part(search.result.first_pair * sizeof(twistor_find_pair),
                                       Form::of<twistor_find_pair>({sizes_[object].count}));
        search.inliers = sorted_inliers(session_->read<twistor_find_pair>(pairs));
      }
    }
    return searches;
  }

  Session* session_;
  bool follows_frames_;
  Options options_;
  Buffer mask_;
  std::vector<ObjectSize> sizes_;
  Buffer further_;  // the sizes but the first
  Buffer records_;
};

}  // namespace

std::unique_ptr<Finder> device_finder(Session& session, const std::vector<Object>& objects, const Options& options) {
  return std::make_unique<DeviceFinder>(session, objects, options);
}

}  // namespace twistor::find
