// An object here is a frame's own features, moved: so the true homography is known exactly.

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "features/keypoint.hpp"
#include "iss/checked_device.hpp"
#include "programs/find/golden/stages.hpp"
#include "programs/match/match.hpp"
#include "support/devices.hpp"
#include "support/image_forms.hpp"

namespace twistor::test {
namespace {

using Motion = std::function<Point(Point)>;
using Frames = std::vector<Image>;

const find::Options kListing{.lists_inliers = true};

const Image& small_frame() {
  static const Image frame = textured_image(112, 84);
  return frame;
}

void move_feature(sift::Feature& feature, Point place) {
  feature.octave = 0;
  feature.x = static_cast<std::uint16_t>(place.x);
  feature.y = static_cast<std::uint16_t>(place.y);
  feature.x_offset = static_cast<std::int16_t>((place.x - feature.x) * 16384);
  feature.y_offset = static_cast<std::int16_t>((place.y - feature.y) * 16384);
}

// `back` takes a place in the frame to the object.
find::Object object_by(const Motion& back, int width = 400, int height = 400) {
  find::Object object{width, height, sift::golden_features(small_frame(), {})};
  for (sift::Feature& feature : object.features) {
    const Keypoint keypoint = to_keypoint(feature);
    move_feature(feature, back({keypoint.x, keypoint.y}));
  }
  return object;
}

Point slanted(Point at) {
  const double depth = 1 + 0.002 * at.x - 0.001 * at.y;
  return {(60 + 2.4 * at.x - 0.5 * at.y) / depth, (20 + 0.6 * at.x + 2.8 * at.y) / depth};
}

// Gives all but one in `period` of the features a wrong place.
find::Object with_outliers(find::Object object, std::size_t period) {
  std::minstd_rand random(1);
  for (std::size_t n = 0; n < object.features.size(); ++n) {
    const Point place{static_cast<double>(random() % 400), static_cast<double>(random() % 400)};
    if (n % period != 0) move_feature(object.features[n], place);
  }
  return object;
}

std::string bytes_of(const find::Outcome& outcome) {
  std::string bytes(reinterpret_cast<const char*>(&outcome.result), sizeof outcome.result);
  return bytes.append(reinterpret_cast<const char*>(outcome.inliers.data()),
                      outcome.inliers.size() * sizeof(twistor_find_pair));
}

void check_device(Device& device, int side, const std::optional<find::Object>& object, const Frames& frames,
                  const std::vector<find::Outcome>& expected, const find::Options& options = kListing) {
  Session session = session_on(device, side);
  const auto finder = find::device_finder(session, object, options);
  for (std::size_t n = 0; n < frames.size(); ++n) {
    INFO("frame " << n << " with SIDE " << side);
    CHECK((bytes_of(finder->find(frames[n])) == bytes_of(expected[n])));
  }
}

// The golden model's outcomes, after checking that the model gives the same at these sides.
std::vector<find::Outcome> agreed(const std::optional<find::Object>& object, const Frames& frames,
                                  const std::vector<int>& sides = {TWISTOR_SIDE},
                                  const find::Options& options = kListing) {
  const auto finder = find::golden_finder(object, options);
  std::vector<find::Outcome> outcomes(frames.size());
  std::ranges::transform(frames, outcomes.begin(), [&](const Image& frame) { return finder->find(frame); });
  for (const int side : sides) {
    IssDevice device({.side = side});
    check_device(device, side, object, frames, outcomes, options);
  }
  return outcomes;
}

twistor_find_result result_for(const find::Object& object) { return agreed(object, {small_frame()})[0].result; }

// The worst distance of the object's corners from where `back` takes those that were found.
double corner_error(const find::Outcome& outcome, const Motion& back, int width, int height) {
  twistor_find_location location{};
  twistor_find_locate(&outcome.job, &outcome.result, &location);
  const std::array<Point, 4> corners{{{0, 0}, {width - 1.0, 0}, {width - 1.0, height - 1.0}, {0, height - 1.0}}};
  double worst = 0;
  for (std::size_t n = 0; n < corners.size(); ++n) {
    const auto [x, y] = corners[n];
    const auto row = [&, x = x, y = y](int k) {
      return location.homography[k][0] * x + location.homography[k][1] * y + location.homography[k][2];
    };
    CHECK(std::hypot(row(0) / row(2) - location.corners[n][0], row(1) / row(2) - location.corners[n][1]) < 0.01);
    const Point returned = back({location.corners[n][0], location.corners[n][1]});
    worst = std::max(worst, std::hypot(returned.x - x, returned.y - y));
  }
  return worst;
}

Image window_of(const Image& image, int left, int top, int width, int height) {
  Image window{width, height, {}};
  for (int y = top; y < top + height; ++y) {
    const auto row = image.pixels.begin() + y * image.width + left;
    window.pixels.insert(window.pixels.end(), row, row + width);
  }
  return window;
}

TEST_CASE("a slanted object is found among outliers, with the same bytes at every side") {
  const std::size_t period = GENERATE(1, 4);
  const find::Object object = with_outliers(object_by(slanted), period);
  const find::Outcome outcome = agreed(object, {small_frame()}, {4, 8, 16})[0];
  REQUIRE(outcome.result.found == 1);
  CHECK(outcome.result.matches == object.features.size());
  CHECK(outcome.result.inliers >= object.features.size() / period);
  CHECK(outcome.result.inliers <= object.features.size() / period + 2);
  CHECK(outcome.inliers.size() == outcome.result.inliers);
  CHECK((outcome.result.trials > 256) == (period > 1));
  CHECK(corner_error(outcome, slanted, 400, 400) < 0.2);
}

TEST_CASE("the RTL agrees from random state, and nothing undefined reaches the result") {
  const find::Object object = with_outliers(object_by(slanted), 2);
  const auto outcomes = agreed(object, {small_frame()}, {});
  RtlOptions options;
  options.seed = 1;
  check_device(*make_rtl_device(options), TWISTOR_SIDE, object, {small_frame()}, outcomes);
  CheckedDevice checked({.side = TWISTOR_SIDE});
  check_device(checked, TWISTOR_SIDE, object, {small_frame()}, outcomes);
}

TEST_CASE("an object of more batches than local memory holds is found, in any order") {
  find::Object object = object_by(slanted);
  const std::vector<sift::Feature> once = object.features;
  while (object.features.size() < 500) object.features.insert(object.features.end(), once.begin(), once.end());
  const find::Outcome outcome = agreed(object, {small_frame()}, {4})[0];
  CHECK(outcome.result.inliers == object.features.size());
  std::ranges::reverse(object.features);
  CHECK((bytes_of(agreed(object, {small_frame()}, {4})[0]) == bytes_of(outcome)));
}

TEST_CASE("the matches are the exact matcher's, for descriptors of any length") {
  find::Object object = object_by(slanted);
  match::Job job{{}, {}, 80};
  std::minstd_rand random(1);
  for (sift::Feature& feature : object.features) {
    job.descriptors.push_back(feature.descriptor);
    const auto noise = 1 + random() % 120;
    for (std::uint8_t& value : feature.descriptor) {
      value = static_cast<std::uint8_t>(std::min<std::size_t>(value + random() % noise, 255));
    }
    if (random() % 16 == 0) feature.descriptor.fill(255);
    job.queries.push_back(feature.descriptor);
  }
  const std::size_t matches = match::golden_matches(job).size();
  CHECK(matches > object.features.size() / 4);
  CHECK(matches < object.features.size() * 3 / 4);
  const twistor_find_result result = agreed(object, {small_frame()}, {4, 8, 16})[0].result;
  CHECK(result.matches == matches);
  CHECK(result.found == 1);
}

TEST_CASE("the seed varies the samples and not the place, and the trials have a cap") {
  const find::Object object = with_outliers(object_by(slanted), 2);
  const auto first = agreed(object, {small_frame()}, {})[0];
  const auto second = agreed(object, {small_frame()}, {8}, {.seed = 54321})[0];
  REQUIRE(second.result.found == 1);
  CHECK(first.result.origin[0] != second.result.origin[0]);
  CHECK(corner_error(second, slanted, 400, 400) < 0.2);
  CHECK(agreed(with_outliers(object, 99), {small_frame()}, {8}, {.max_trials = 300})[0].result.trials == 512);
}

TEST_CASE("an outline that no camera could see is not found, however many inliers it has") {
  const auto mirrored = [](Point at) { return Point{300 - 2 * at.x, 2 * at.y + 9}; };
  const auto past_horizon = [](Point at) {
    return Point{(2 * at.x + 9) / (1 + 0.008 * at.x), (2 * at.y + 9) / (1 + 0.008 * at.x)};
  };
  const auto plain = [](Point at) { return Point{2 * at.x + 9, 2 * at.y + 9}; };
  // The last is as wide as the others, but its outline is 5 pixels high in the frame.
  for (const find::Object& object : {object_by(mirrored), object_by(past_horizon), object_by(plain, 400, 11)}) {
    const twistor_find_result result = result_for(object);
    CHECK(result.inliers > 30);
    CHECK(result.found == 0);
  }
  CHECK(result_for(object_by(plain, 400, 31)).found == 1);
}

TEST_CASE("a collapsed outline is refused, and a thin one is not") {
  const twistor_find_job job = twistor_find_default(640, 480, false).job;
  const auto passes = [&](find::golden::Corners pixels) {
    for (auto& place : pixels) place <<= 8 + job.frame_shift;
    return find::golden::is_outline(pixels, job);
  };
  CHECK(passes({0, 0, 400, 0, 400, 10, 0, 10}));
  CHECK_FALSE(passes({0, 0, 400, 0, 400, 4, 0, 4}));
  CHECK_FALSE(passes({0, 0, 9, 0, 9, 9, 0, 9}));
  CHECK_FALSE(passes({0, 0, 400, 0, 202, 300, 199, 300}));
  CHECK_FALSE(passes({0, 0, 400, 0, 100, 100, 0, 400}));
}

TEST_CASE("a corner may lie up to 2^21 units from the inliers") {
  using namespace find::golden;
  Model enlarging;
  enlarging.terms[kUx] = enlarging.terms[kVy] = Wide{128 * 64} << 16;
  enlarging.terms[kW1] = Wide{64} << 16;
  Job job{};
  job.object_outline[2] = (1 << 14) - 1;
  CHECK(place_corners(enlarging, job).value_or(Corners{})[2] == Wide{256} * ((1 << 21) - 128));
  job.object_outline[2] = 1 << 14;
  CHECK_FALSE(place_corners(enlarging, job).has_value());
}

TEST_CASE("matches to a few points, or along a line, find nothing") {
  find::Object object = object_by(slanted);
  SECTION("many features match each of five") {
    const std::vector<sift::Feature> all = object.features;
    for (std::size_t n = 0; n < all.size(); ++n) object.features[n] = all[n % 5 * 9];
  }
  SECTION("all match one") {
    for (sift::Feature& feature : object.features) feature.descriptor = object.features[0].descriptor;
  }
  SECTION("the object's are on a line") {
    object = object_by([](Point at) { return Point{3 * at.x + 9, 200}; });
  }
  const twistor_find_result result = result_for(object);
  CHECK(result.matches == object.features.size());
  CHECK(result.found == 0);
}

TEST_CASE("an absent object is not found, and no frame leaves a trace in the next") {
  const Image flat{112, 84, std::vector<std::uint8_t>(112 * 84, 99)};
  const auto outcomes = agreed(object_by(slanted), {small_frame(), textured_image(112, 84, 7), flat, small_frame()});
  CHECK(outcomes[0].result.found == 1);
  CHECK(outcomes[1].result.found == 0);
  CHECK(outcomes[2].result.features == 0);
  CHECK((bytes_of(outcomes[3]) == bytes_of(outcomes[0])));
  CHECK(result_for({}).matches == 0);
}

TEST_CASE("without an object each frame is sought in the next, through a change of size or of buffers") {
  const Image scene = textured_image(130, 100);
  Image dots{96, 76, {}};  // more features than the usual buffers hold
  for (int n = 0; n < 96 * 76; ++n) dots.pixels.push_back((n % 96 / 3 + n / 96 / 3) % 2 == 0 ? 40 : 215);
  const Frames frames{window_of(scene, 0, 0, 96, 76), window_of(scene, 8, 4, 96, 76), window_of(scene, 12, 12, 96, 76),
                      window_of(scene, 16, 8, 100, 80)};
  const auto outcomes = agreed(std::nullopt, frames, {4, 16});
  CHECK(outcomes[0].result.found == 0);
  const std::array<Point, 3> steps{{{8, 4}, {4, 8}, {4, -4}}};
  for (std::size_t n = 0; n < steps.size(); ++n) {
    REQUIRE(outcomes[n + 1].result.found == 1);
    const Motion back = [&](Point at) { return Point{at.x + steps[n].x, at.y + steps[n].y}; };
    CHECK(corner_error(outcomes[n + 1], back, 96, 76) < 0.6);
  }
  const auto crowded = agreed(std::nullopt, {frames[0], dots})[1];
  CHECK(crowded.result.features > twistor_sift_default_job(96, 76, true).results_capacity);
}

TEST_CASE("a frame that uses every trial stays within the bound of docs/find.md") {
  const Image frame = textured_image(240, 180);
  const find::Object object = with_outliers({400, 400, sift::golden_features(frame, {})}, 7);
  IssDevice device({.side = 8});
  Session session = session_on(device, 8);
  const auto outcome = find::device_finder(session, object, {})->find(frame);
  REQUIRE(outcome.result.trials == 2048);
  REQUIRE(outcome.result.found == 1);
  const std::uint64_t features = outcome.result.features;
  const std::uint64_t batches = (object.features.size() + 63) / 64;
  const RunStats stats = outcome.stats.value_or(RunStats{});
  CHECK(stats.stage("prepare") <= 2000 * ((features + 63) / 64 + batches));
  CHECK(stats.stage("matching") <= (features + 50) * (80 * batches + 15 * ((batches + 25) / 26)));
  CHECK(stats.stage("ransac") <= 130000 + 70 * object.features.size() + 120 * 2048);
  CHECK(stats.stage("refit") <= 100000 + 11000 * batches);
}

TEST_CASE("what is out of range is refused by name") {
  using Catch::Matchers::ContainsSubstring;
  find::Object object = object_by(slanted);
  CHECK_THROWS_WITH(find::golden_finder(object, {.tolerance = 9})->find(small_frame()), ContainsSubstring("at most 8"));
  CHECK_THROWS_WITH(find::golden_finder(object, {.ratio = 101})->find(small_frame()), ContainsSubstring("ratio"));
  object.features.resize(65536);
  CHECK_THROWS_WITH(find::golden_finder(object, {})->find(small_frame()), ContainsSubstring("65535 features"));
}

}  // namespace
}  // namespace twistor::test
