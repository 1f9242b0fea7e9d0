#include "programs/sift/host.hpp"

#include "programs/find/job.hpp"

namespace twistor::find {
namespace {

Buffer records_of(const std::vector<Object>& objects) {
  std::vector<sift::Feature> records;
  for (const Object& object : objects) records.insert(records.end(), object.features.begin(), object.features.end());
  return Buffer::of(records);
}

}  // namespace

Finder::Finder(std::vector<Object> objects, Options options)
    : follows_frames_(objects.empty()),
      objects_(follows_frames_ ? std::vector<Object>(1) : std::move(objects)),
      options_(std::move(options)),
      sizes_(sizes_of(objects_)),
      further_sizes_(Buffer::of(std::vector(sizes_.begin() + 1, sizes_.end()))),
      records_(records_of(objects_)),
      mask_(sift::buffer_of(options_.mask)) {}

Arguments Finder::arguments(const Image& frame, const Buffer& pixels) const {
  const twistor_find_job job = job_for(frame, sizes_, options_).job;
  Arguments arguments = sift::arguments_for(pixels, options_.sift, mask_, "sift_");
  arguments.buffers.insert({{"object_address", records_}, {"objects_address", further_sizes_}});
  arguments.values.insert({{"object_count", job.object_count},
                           {"object_width", job.object_width},
                           {"object_height", job.object_height},
                           {"motion", job.motion}});
  return arguments.with(options_.fit);
}

Outcome Finder::outcome(const Image& frame, std::span<const twistor_find_result> results,
                        const PairReader& pairs) const {
  Outcome outcome{job_for(frame, sizes_, options_).job};
  const std::size_t copies = options_.fit.copies;
  for (std::size_t object = 0; object < sizes_.size(); ++object) {
    for (std::size_t copy = 0; copy < copies; ++copy) {
      Search& search = outcome.searches.emplace_back(Search{object, results[object * copies + copy]});
      if (search.result.found == 0) break;
      if (options_.lists_inliers)
        search.inliers = sorted_inliers(pairs(search.result.first_pair, sizes_[object].count));
    }
  }
  return outcome;
}

Outcome Finder::device_find(Session& session, const Image& frame, const std::optional<Buffer>& pixels) {
  const Reply reply = session.run("find", arguments(frame, pixels ? *pixels : sift::buffer_of(frame)));
  // A single result has come with the reply, which saves a board a round trip.
  const Buffer& all = reply.buffers.at("results_address");
  const std::vector<twistor_find_result> results =
      all.form().elements() == 1 ? std::vector{reply.block<twistor_find_result>(TWISTOR_FIND_RESULT_ADDRESS)}
                                 : session.read<twistor_find_result>(all);
  Outcome found = outcome(frame, results, [&](std::size_t first, std::size_t count) {
    return session.read<twistor_find_pair>(
        reply.buffers.at("pairs_address")
            .part(first * sizeof(twistor_find_pair), Form::of<twistor_find_pair>({count})));
  });
  found.stats = reply.stats;
  if (follows_frames_) {
    records_ = sift::records_in(reply, "sift_");
    sizes_ = {size_of(frame.width, frame.height, records_.form().elements())};
  }
  return found;
}

}  // namespace twistor::find
