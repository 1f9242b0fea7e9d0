// The whole of SIFT on easy and hard images.

#include <algorithm>
#include <cmath>
#include <random>

#include "features/keypoint.hpp"
#include "sift/engines.hpp"
#include "support/catch.hpp"
#include "support/data_labels.hpp"
#include "support/devices.hpp"
#include "support/image_forms.hpp"
#include "support/run_stats.hpp"

namespace twistor::test {
namespace {

Image noise_image(int width, int height, int cell, bool black_and_white) {
  return painted(width, height, [=](int x, int y) {
    std::mt19937 random(static_cast<unsigned>(y / cell * width + x / cell));
    return black_and_white ? 255 * (random() % 2) : random() % 256;
  });
}

TEST_CASE("the three engines agree at an odd size, in both modes") {
  const Image image = textured_image(67, 45);
  const sift::Options options{.first_octave = GENERATE(-1, 0)};
  const Features features = checked_features(image, options);
  CHECK(features.size() > 5);
  CHECK((sift_on_rtl(image, options).result == features));
}

TEST_CASE("every array size gives the same features, through several strips") {
  const int side = GENERATE(4, 8, 16);
  const Image image = textured_image(1400, 40);
  const Features expected = sift::golden_features(image, {});
  CHECK(expected.size() > 200);
  CHECK((sift_on_model(image, {}, side).result == expected));
}

TEST_CASE("no width has a seam where strips meet") {
  constexpr int kStrip = 12 * TWISTOR_SIDE * TWISTOR_SIDE;
  for (const int width :
       {kStrip - 1, kStrip, kStrip + 1, kStrip + 2, 2 * kStrip - 67, 2 * kStrip - 66, 2 * kStrip - 65}) {
    CHECK_FALSE(checked_features(textured_image(width, 30, static_cast<unsigned>(width)), kUndoubled).empty());
  }
  const Image image = textured_image(kStrip + 91, 24);
  CHECK((sift_on_rtl(image, kUndoubled).result == sift::golden_features(image, kUndoubled)));
}

TEST_CASE("no height has a seam where the parts of a narrow strip meet") {
  // With so low a threshold there are features in most rows. These widths have two parts from 72 rows on, and the
  // narrower one has three from 108.
  const sift::Options options{.first_octave = GENERATE(-1, 0), .contrast_threshold = 0.001};
  const int zoom = 1 - options.first_octave;
  std::size_t found = 0;
  for (const int width : {40, 62}) {
    for (const int height : {72, 73, 74, 75, 108, 115, 116, 117, 118, 119, 144, 174, 193, 471})
      found += checked_features(textured_image(width / zoom, height / zoom + zoom - 1), options).size();
  }
  CHECK(found > 400);
}

TEST_CASE("no part reads a row from beyond the image") {
  const sift::Options options{.first_octave = GENERATE(-1, 0)};
  IssDevice device({.side = TWISTOR_SIDE});
  Processor processor(device);
  processor.load(library_program("sift"));
  for (int height = 12; height < 150; ++height) {
    CAPTURE(height);
    const Image image = textured_image(16, height);
    twistor_sift_job job = sift_job_for(image, options);
    const std::uint32_t placed = twistor_sift_place(&job);
    REQUIRE(job.image_address == 0);
    // A read from outside the window is a fault.
    for (const std::uint32_t address : {0U, placed}) {
      job.image_address = address;
      processor.allocate(placed + static_cast<std::uint32_t>(image.pixels.size()));
      processor.write_memory(address, image.pixels);
      REQUIRE(twistor_sift_submit(&processor.core(), &job) == TWISTOR_OK);
      CHECK_NOTHROW(processor.run());
    }
  }
}

TEST_CASE("a narrow image is walked in parts, at every array size") {
  const Image image = textured_image(30, 480);
  const Features expected = sift::golden_features(image, kUndoubled);
  for (const int side : {4, 16}) CHECK((sift_on_model(image, kUndoubled, side).result == expected));
  const auto [features, stats] = sift_on_rtl(image, kUndoubled);
  CHECK((features == expected));
  // In one piece, its two octaves would take 192 steps of at least 450 cycles.
  CHECK(stage_cycles(stats, "pyramid") < 192 * 450);
}

TEST_CASE("a flat frame has no features") {
  const Image image = painted(100, 90, [grey = GENERATE(0, 255)](int, int) { return grey; });
  CHECK(checked_features(image, {.first_octave = GENERATE(-1, 0), .upright = GENERATE(false, true)}).empty());
}

TEST_CASE("every small size finishes with valid features") {
  const sift::Options options{.first_octave = GENERATE(-1, 0)};
  std::size_t found = 0;
  for (int width = 1; width <= 33; ++width) {
    for (int height = 1; height <= 33; ++height)
      found += checked_features(noise_image(width, height, 3, false), options).size();
  }
  CHECK(found > 200);
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 2000}, {2000, 1}, {5, 33}}) {
    CHECK(checked_features(noise_image(width, height, 1, false), options).empty());
    CHECK(sift_on_rtl(noise_image(width, height, 1, false), options).result.empty());
  }
}

TEST_CASE("dense noise and fine checkerboards overflow nothing and lose nothing") {
  const sift::Options options{.first_octave = GENERATE(-1, 0), .contrast_threshold = GENERATE(0.04 / 3, 0.0)};
  for (const int cell : {1, 2, 3, 4, 5}) {
    CAPTURE(cell);
    checked_features(noise_image(120, 90, cell, cell % 2 == 0), options);
    checked_features(painted(120, 90, [=](int x, int y) { return 255 * ((x / cell + y / cell) % 2); }), options);
  }
}

TEST_CASE("an image with more features than the usual buffers hold loses none") {
  const Image dots = painted(200, 150, [](int x, int y) { return 255 * ((x / 7 + y / 7) % 2); });
  CHECK(checked_features(dots, kUndoubled).size() > sift_job_for(dots, kUndoubled).results_capacity);
}

TEST_CASE("black and white edges saturate and never wrap") {
  const auto square = [](double dark, double light) {
    return painted(97, 97,
                   [=](int x, int y) { return std::max(std::abs(x - 48), std::abs(y - 48)) <= 6 ? light : dark; });
  };
  // Half the contrast cannot overflow, and a descriptor does not depend on contrast.
  for (const bool inverted : {false, true}) {
    const Features full = checked_features(inverted ? square(255, 0) : square(0, 255));
    const Features half = checked_features(inverted ? square(192, 64) : square(64, 192));
    const auto strongest = [](const Features& features) {
      return std::ranges::max(features, {}, &sift::Feature::contrast);
    };
    CHECK(strongest(full).contrast == Catch::Approx(2 * strongest(half).contrast).epsilon(0.02));
    const Keypoint one = to_keypoint(strongest(full));
    const Keypoint other = to_keypoint(strongest(half));
    CHECK(std::hypot(one.x - 48, one.y - 48) < 0.1);
    CHECK(std::ranges::equal(one.descriptor, other.descriptor, [](int a, int b) { return std::abs(a - b) <= 8; }));
  }
}

TEST_CASE("a round blob is found at its centre and scale") {
  for (const double sigma : {1.7, 2.6, 4.0, 6.5, 10.0}) {
    for (const double shift : {0.0, 0.3, 0.6, 1.4}) {
      CAPTURE(sigma, shift);
      const double x0 = 64 + shift;
      const double y0 = 56 - shift / 2;
      const Features features = checked_features(painted(129, 113, [=](int x, int y) {
        return 30 + 200 * std::exp(-(std::pow(x - x0, 2) + std::pow(y - y0, 2)) / (2 * sigma * sigma));
      }));
      REQUIRE_FALSE(features.empty());
      const sift::Feature strongest = std::ranges::max(features, {}, &sift::Feature::contrast);
      const Keypoint keypoint = to_keypoint(strongest);
      CHECK(std::hypot(keypoint.x - x0, keypoint.y - y0) < std::ldexp(0.1, strongest.octave));
      // A difference is named by the smaller of its two blurs.
      CHECK(keypoint.sigma == Catch::Approx(sigma / std::pow(2, 1.0 / 6)).epsilon(0.08));
    }
  }
}

TEST_CASE("a larger program can link SIFT and call it more than once") {
  const Program program = assemble_with_library(R"(
.link sift, "sift/sift.s"
.data
.align 4
total: .word 0
.text
.procedure main
    .scalar upright, turned
    sw 1, sift.upright
    call upright, sift.find_features()
    sw 0, sift.upright
    call turned, sift.find_features()
    sw upright + turned, total
.endprocedure
)");
  const Image image = textured_image(67, 45);
  IssDevice device(program.geometry);
  Processor processor(device);
  processor.load(program);
  twistor_sift_job job = sift_job_for(image, {});
  submit_sift(processor, job, image);
  processor.run();
  const Features features = read_features(processor, job, read_summary(processor, job).count);
  CHECK((features == sift::golden_features(image, {})));
  CHECK(read_word(processor, "total") == features.size() + sift::golden_features(image, {.upright = true}).size());
}

}  // namespace
}  // namespace twistor::test
