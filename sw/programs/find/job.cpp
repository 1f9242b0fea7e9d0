#include "programs/find/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>

namespace twistor::find {
namespace {

std::uint32_t in_range(std::string_view name, std::int64_t value, std::int64_t most) {
  if (value < 1 || value > most) {
    throw std::invalid_argument(fmt::format("{} is {}, and must be 1 to {}", name, value, most));
  }
  return static_cast<std::uint32_t>(value);
}

}  // namespace

twistor_find_job job_for(const Image& frame, int width, int height, std::size_t features, const Options& options) {
  sift::check(frame, options.sift, options.mask);
  twistor_find find =
      twistor_find_default(static_cast<std::uint32_t>(frame.width), static_cast<std::uint32_t>(frame.height), false);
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
  if (twistor_find_set_object(&find, static_cast<std::uint32_t>(features), static_cast<std::uint32_t>(width),
                              static_cast<std::uint32_t>(height)) != TWISTOR_OK) {
    throw std::invalid_argument(
        fmt::format("the object has {} features in {}x{} pixels, and may have {} features and sides of 1 to {}",
                    features, width, height, TWISTOR_FIND_MAX_OBJECT_FEATURES, sift::kMaxImageSide));
  }
  return job;
}

std::vector<twistor_find_pair> sorted_inliers(std::vector<twistor_find_pair> pairs) {
  std::erase_if(pairs, [](const twistor_find_pair& pair) { return pair.state != TWISTOR_FIND_PAIR_INLIER; });
  std::ranges::sort(pairs, {}, [](const twistor_find_pair& pair) {
    return std::tuple(pair.object_x, pair.object_y, pair.frame_x, pair.frame_y, pair.distance);
  });
  return pairs;
}

}  // namespace twistor::find
