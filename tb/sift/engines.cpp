#include "sift/engines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "features/keypoint.hpp"
#include "isa/builtin.hpp"
#include "support/devices.hpp"

namespace twistor::test {
namespace {

bool is_well_formed(const Keypoint& keypoint, const Image& image) {
  const auto& values = keypoint.descriptor;
  const double norm = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0));
  // The limit of 255 takes something from a descriptor that has only a few values.
  const bool is_limited = std::ranges::max(values) == 255;
  // The device rounds the norm down, by up to one step of the values. That shows where the sums were tiny.
  int step = 255;
  for (const int value : values) step = value == 0 ? step : std::min(step, value);
  return keypoint.x >= 0 && keypoint.x <= image.width - 1 && keypoint.y >= 0 && keypoint.y <= image.height - 1 &&
         norm < 515 + step && (norm > 508 || is_limited);
}

}  // namespace

Measured<Features> sift_on_model(const Image& image, const sift::Options& options, int side, const Image& mask) {
  IssDevice device({.side = side});
  Session session = session_on(device, side);
  return {sift::device_features(session, image, options, mask), session.spent.value_or(RunStats{})};
}

Measured<Features> sift_on_rtl(const Image& image, const sift::Options& options, const RtlOptions& rtl) {
  Session session(make_rtl_device(rtl), builtin_program);
  return {sift::device_features(session, image, options), session.spent.value_or(RunStats{})};
}

Features checked_features(const Image& image, const sift::Options& options, const Image& mask) {
  INFO(image.width << "x" << image.height << " from octave " << options.first_octave);
  Features features = sift_on_model(image, options, TWISTOR_SIDE, mask).result;
  REQUIRE((features == sift::golden_features(image, options, mask)));

  std::vector<Keypoint> keypoints = to_keypoints(features);
  CHECK(std::ranges::all_of(keypoints, [&](const Keypoint& keypoint) { return is_well_formed(keypoint, image); }));
  const auto geometry = [](const Keypoint& each) { return std::tuple(each.x, each.y, each.sigma, each.angle); };
  std::ranges::sort(keypoints, {}, geometry);
  CHECK((std::ranges::adjacent_find(keypoints, {}, geometry) == keypoints.end()));
  return features;
}

Image painted(int width, int height, const std::function<double(int x, int y)>& grey) {
  Image image{width, height, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) image.pixels.push_back(static_cast<std::uint8_t>(std::lround(grey(x, y))));
  }
  return image;
}

}  // namespace twistor::test
