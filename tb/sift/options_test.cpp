// The job's options: the cap on features, the mask, upright features and RootSIFT.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "features/keypoint.hpp"
#include "sift/engines.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"

namespace twistor::test {
namespace {

Features strongest_of(Features features, std::size_t limit) {
  std::ranges::stable_sort(features, std::greater{}, &sift::Feature::contrast);
  features.resize(std::min(limit, features.size()));
  std::ranges::sort(features);
  return features;
}

Image checkerboard(int width, int height, int square) {
  return painted(width, height, [=](int x, int y) { return 255 * ((x / square + y / square) % 2); });
}

Image random_mask(const Image& image) {
  std::mt19937 random(1);
  return painted(image.width, image.height, [&](int, int) { return random() % 2 * (1 + random() % 255); });
}

TEST_CASE("a cap keeps the features of highest contrast, with ties in the order of output") {
  const Image tile = textured_image(64, 64);
  const Image image =
      painted(256, 64, [&](int x, int y) { return tile.pixels[static_cast<std::size_t>(y * 64 + x % 64)]; });
  const Features all = checked_features(image);
  const auto count = static_cast<std::uint32_t>(all.size());
  for (const std::uint32_t cap : {1U, 2U, 63U, 65U, count - 1, count, count + 1}) {
    CHECK((checked_features(image, {.max_features = cap}) == strongest_of(all, cap)));
  }
}

TEST_CASE("a cap cuts among equal points and between the angles of one") {
  const Image image = checkerboard(70, 56, 7);
  const Features all = checked_features(image, kUndoubled);
  REQUIRE(all.size() > 120);
  for (std::uint32_t cap = 100; cap < 109; ++cap) {
    CHECK((checked_features(image, {.first_octave = 0, .max_features = cap}) == strongest_of(all, cap)));
  }
}

TEST_CASE("a cap is exact when the ranks do not fit in local memory") {
  // Sixteen PEs hold 7,984 ranks.
  const Image image = checkerboard(420, 280, 7);
  const Features all = sift::golden_features(image, kUndoubled);
  REQUIRE(all.size() > 8500);
  CHECK((sift_on_model(image, {.first_octave = 0, .max_features = 2301}, 4).result == strongest_of(all, 2301)));
}

TEST_CASE("a cap saves cycles on orientation as well as on descriptors") {
  const Image image = GENERATE(checkerboard(210, 140, 7), textured_image(400, 300));
  const sift::DeviceResult all = sift_on_model(image, kUndoubled, 8);
  const auto with_cap = [&](std::size_t cap) {
    return sift_on_model(image, {.first_octave = 0, .max_features = static_cast<std::uint32_t>(cap)}, 8).stats;
  };
  CHECK(with_cap(all.result.size() * 4 / 5).cycles < all.stats.cycles);
  CHECK(with_cap(64).stage("orientation") < all.stats.stage("orientation") / 2);
}

TEST_CASE("a mask drops the features whose nearest pixel is 0, before the cap") {
  const Image image = textured_image(200, 150);
  sift::Options options{.first_octave = GENERATE(-1, 0)};
  Features expected = checked_features(image, options);
  options.mask = random_mask(image);
  const std::size_t dropped = std::erase_if(expected, [&](const sift::Feature& feature) {
    const Keypoint keypoint = to_keypoint(feature);
    const long index = std::lround(keypoint.y) * image.width + std::lround(keypoint.x);
    return options.mask.pixels.at(static_cast<std::size_t>(index)) == 0;
  });
  REQUIRE(std::min(dropped, expected.size()) > 20);
  CHECK((checked_features(image, options) == expected));
  options.max_features = 20;
  CHECK((checked_features(image, options) == strongest_of(expected, 20)));

  std::ranges::fill(options.mask.pixels, 0);
  CHECK(checked_features(image, options).empty());
  options.mask = textured_image(150, 200);
  CHECK_THROWS_WITH(sift_on_model(image, options), "the mask is 150x200, and must have the image's size, 200x150");
}

TEST_CASE("upright features are one for each point, and have the descriptor of angle 0") {
  const Image image = textured_image(200, 150);
  const Features upright = checked_features(image, {.upright = true});
  std::size_t points = 0;
  std::size_t compared = 0;
  sift::Feature last;
  for (sift::Feature feature : checked_features(image)) {
    const int angle = static_cast<std::int16_t>(std::exchange(feature.angle, 0));
    const auto descriptor = std::exchange(feature.descriptor, {});
    if (std::exchange(last, feature) != feature) ++points;
    sift::Feature twin = upright.at(points - 1);
    if (std::abs(angle) < 400) {
      CHECK(std::ranges::equal(twin.descriptor, descriptor, [](int a, int b) { return std::abs(a - b) <= 16; }));
      ++compared;
    }
    twin.descriptor = {};
    CHECK((twin == feature));
  }
  CHECK(points == upright.size());
  CHECK(compared > 0);
}

TEST_CASE("RootSIFT is the root of each byte's share of their sum") {
  const Image image = GENERATE(textured_image(120, 90), checkerboard(60, 40, 7));
  const Features plain = checked_features(image);
  const Features rooted = checked_features(image, {.root_sift = true});
  REQUIRE(rooted.size() == plain.size());
  double worst = 0;
  for (std::size_t n = 0; n < plain.size(); ++n) {
    const auto& values = plain[n].descriptor;
    const double sum = std::accumulate(values.begin(), values.end(), 0);
    for (std::size_t k = 0; k < values.size(); ++k) {
      worst = std::max(worst, std::abs(rooted[n].descriptor[k] - 512 * std::sqrt(values[k] / sum)));
    }
  }
  CHECK(worst < 0.6);
}

TEST_CASE("all options together give the same features on the RTL and at every array size") {
  const Image image = textured_image(67, 45);
  const sift::Options options{
      .max_features = 5, .root_sift = true, .upright = GENERATE(false, true), .mask = random_mask(image)};
  const Features expected = sift::golden_features(image, options);
  REQUIRE(expected.size() == 5);
  for (const int side : {4, 8, 16}) CHECK((sift_on_model(image, options, side).result == expected));
  CHECK((sift_on_rtl(image, options).result == expected));
}

}  // namespace
}  // namespace twistor::test
