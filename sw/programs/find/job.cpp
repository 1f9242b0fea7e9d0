#include "programs/find/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include "isa/transformed.hpp"
#include "programs/match/match.hpp"

namespace twistor::find {

Motion motion_named(std::string_view name) {
  if (name == "similarity") return Motion::kSimilarity;
  if (name == "affine") return Motion::kAffine;
  if (name == "homography") return Motion::kHomography;
  throw std::invalid_argument(fmt::format("the model is {}, and must be similarity, affine or homography", name));
}

ObjectSize size_of(int width, int height, std::size_t features) {
  return {static_cast<std::uint32_t>(features), static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
}

std::vector<ObjectSize> sizes_of(const std::vector<Object>& objects) {
  return transformed(objects,
                     [](const Object& each) { return size_of(each.width, each.height, each.features.size()); });
}

twistor_find job_for(const Image& frame, const std::vector<ObjectSize>& objects, const Options& options) {
  sift::check(frame, options.sift, options.mask);
  twistor_find find =
      twistor_find_default(static_cast<std::uint32_t>(frame.width), static_cast<std::uint32_t>(frame.height), false);
  twistor_find_job& job = find.job;
  const FitOptions& fit = options.fit;
  check_options(fit);
  check_range("for frames of this size, tolerance", fit.tolerance, 0, TWISTOR_FIND_MAX_TOLERANCE >> job.frame_shift);
  job.ratio = static_cast<std::uint32_t>(match::hundredths(fit.ratio));
  job.max_trials = fit.max_trials;
  job.copies = fit.copies;
  job.seed = fit.seed;
  job.motion = static_cast<std::uint32_t>(options.motion);
  const auto in_units = [&](double pixels) {
    return static_cast<std::uint32_t>(std::min<double>(std::ceil(pixels * (1 << job.frame_shift)), INT32_MAX));
  };
  job.tolerance = in_units(fit.tolerance);
  job.max_error = in_units(fit.max_error);

  for (const ObjectSize& object : objects) {
    const auto [count, width, height] = object;
    if ((&object == objects.data() ? twistor_find_set_object(&find, count, width, height)
                                   : twistor_find_add_object(&find, &object)) != TWISTOR_OK) {
      throw std::invalid_argument(
          fmt::format("the object has {} features in {}x{} pixels, and may have {} features and sides of 1 to {}",
                      count, width, height, TWISTOR_FIND_MAX_OBJECT_FEATURES, sift::kMaxImageSide));
    }
  }
  return find;
}

std::vector<twistor_find_pair> sorted_inliers(std::vector<twistor_find_pair> pairs) {
  std::erase_if(pairs, [](const twistor_find_pair& pair) { return pair.state != TWISTOR_FIND_PAIR_INLIER; });
  std::ranges::sort(pairs, {}, [](const twistor_find_pair& pair) {
    return std::tuple(pair.object_x, pair.object_y, pair.frame_x, pair.frame_y, pair.shape, pair.rank, pair.distance);
  });
  return pairs;
}

}  // namespace twistor::find
