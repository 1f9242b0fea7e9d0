#include "programs/find/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include "programs/sift/host.hpp"

namespace twistor::find {
namespace {

std::uint32_t in_range(std::string_view name, std::int64_t value, std::int64_t most) {
  if (value < 1 || value > most) {
    throw std::invalid_argument(fmt::format("{} is {}, and must be 1 to {}", name, value, most));
  }
  return static_cast<std::uint32_t>(value);
}

}  // namespace

twistor_find job_for(const Image& frame, const Object& object, const Options& options) {
  const twistor_sift_job sift = sift::job_for(frame, options.sift);
  twistor_find find = twistor_find_default(sift.image_width, sift.image_height, sift.doubling != 0);
  find.sift = sift;
  twistor_find_job& job = find.job;
  job.ratio = in_range("the ratio in hundredths", options.ratio, 100);
  job.max_trials = in_range("the number of trials", options.max_trials, TWISTOR_FIND_MAX_TRIALS);
  job.seed = options.seed;
  const double most = TWISTOR_FIND_MAX_TOLERANCE >> job.frame_shift;
  if (!(options.tolerance > 0 && options.tolerance <= most)) {
    throw std::invalid_argument(
        fmt::format("the tolerance is {}, and must be above 0 and at most {} pixels", options.tolerance, most));
  }
  job.tolerance = static_cast<std::uint32_t>(std::ceil(options.tolerance * (1 << job.frame_shift)));
  if (twistor_find_set_object(&find, static_cast<std::uint32_t>(object.features.size()),
                              static_cast<std::uint32_t>(object.width),
                              static_cast<std::uint32_t>(object.height)) != TWISTOR_OK) {
    throw std::invalid_argument(fmt::format(
        "the object has {} features in {}x{} pixels, and may have {} features and sides of 1 to {}",
        object.features.size(), object.width, object.height, TWISTOR_FIND_MAX_OBJECT_FEATURES, sift::kMaxImageSide));
  }
  return find;
}

std::vector<twistor_find_pair> sorted_inliers(std::vector<twistor_find_pair> pairs) {
  std::erase_if(pairs, [](const twistor_find_pair& pair) { return pair.state != TWISTOR_FIND_PAIR_INLIER; });
  std::ranges::sort(pairs, {}, [](const twistor_find_pair& pair) {
    return std::tuple(pair.object_x, pair.object_y, pair.frame_x, pair.frame_y, pair.distance);
  });
  return pairs;
}

}  // namespace twistor::find
