// The job's options: the cap on features, the mask, upright features and RootSIFT.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "features/keypoint.hpp"
#include "isa/builtin.hpp"
#include "iss/iss_device.hpp"
#include "sift/engines.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/run_stats.hpp"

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

// Painting one takes longer than finding its features.
const Image& texture() {
  static const Image image = textured_image(200, 150);
  return image;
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
  const Image image = GENERATE(checkerboard(140, 105, 7), texture());
  const Measured<Features> all = sift_on_model(image, {}, 4);
  const auto with_cap = [&](std::size_t cap) {
    return sift_on_model(image, {.max_features = static_cast<std::uint32_t>(cap)}, 4).stats;
  };
  CHECK(with_cap(all.result.size() * 4 / 5).cycles < all.stats.cycles);
  CHECK(stage_cycles(with_cap(16), "orientation") < stage_cycles(all.stats, "orientation") / 2);
}

#if TWISTOR_SIDE == 8
// The bound is that of docs/use/sift.md.
TEST_CASE("with a cap of 1,000, the hardest VGA frames fit the default buffers and take under 2.5 million cycles") {
  const auto wave = [](double turns) { return std::cos(2 * std::numbers::pi * turns); };
  const auto densest = [&](int x, int y) {
    const double slant = y * std::numbers::sqrt3 / 2;
    return wave(x / 9.5) + wave((slant - x / 2.0) / 9.5) + wave((slant + x / 2.0) / 9.5) > 0 ? 255 : 0;
  };
  const auto largest_windows = [&](int x, int y) { return 128 + 127 * wave(x / 25.0) * wave(y / 25.0); };
  const auto most_ties = [](int x, int y) { return 255 * ((x / 6 + y / 6) % 2); };
  IssDevice device;
  Processor processor(device);
  processor.load(builtin_program("sift"));
  for (const Image& image :
       {painted(640, 480, densest), painted(640, 480, largest_windows), painted(640, 480, most_ties)}) {
    twistor_sift_job job = sift_job_for(image, {.first_octave = 0, .max_features = 1000});
    submit_sift(processor, job, image);
    CHECK(processor.run().cycles < 2'500'000);
    const twistor_sift_summary summary = read_summary(processor, job);
    CHECK(summary.status == TWISTOR_SIFT_COMPLETE);
    CHECK(summary.count == 1000);
  }
}
#endif

TEST_CASE("a mask drops the features whose nearest pixel is 0, before the cap") {
  const Image& image = texture();
  sift::Options options{.first_octave = GENERATE(-1, 0)};
  Features expected = checked_features(image, options);
  Image mask = random_mask(image);
  const std::size_t dropped = std::erase_if(expected, [&](const sift::Feature& feature) {
    const Keypoint keypoint = to_keypoint(feature);
    const long index = std::lround(keypoint.y) * image.width + std::lround(keypoint.x);
    return mask.pixels.at(static_cast<std::size_t>(index)) == 0;
  });
  REQUIRE(std::min(dropped, expected.size()) > 20);
  CHECK((checked_features(image, options, mask) == expected));
  options.max_features = 20;
  CHECK((checked_features(image, options, mask) == strongest_of(expected, 20)));

  std::ranges::fill(mask.pixels, 0);
  CHECK(checked_features(image, options, mask).empty());
  mask = checkerboard(150, 200, 1);
  CHECK_THROWS_WITH(sift_on_model(image, options, TWISTOR_SIDE, mask),
                    "the mask is 150x200, and must have the image's size, 200x150");
}

TEST_CASE("upright features are one for each point, and have the descriptor of angle 0") {
  const Image& image = texture();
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
  const Image image = GENERATE(checkerboard(60, 40, 7), texture());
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
  const sift::Options options{.max_features = 5, .root_sift = true, .upright = GENERATE(false, true)};
  const Image mask = random_mask(image);
  const Features expected = sift::golden_features(image, options, mask);
  REQUIRE(expected.size() == 5);
  for (const int side : {4, 8, 16}) CHECK((sift_on_model(image, options, side, mask).result == expected));
  Session session(make_rtl_device({}), builtin_program);
  CHECK((sift::device_features(session, image, options, mask) == expected));
}

}  // namespace
}  // namespace twistor::test
