// An object here is a frame's own features, moved: so the true homography is known exactly.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <set>

#include "features/keypoint.hpp"
#include "iss/checked_device.hpp"
#include "programs/find/golden/stages.hpp"
#include "programs/match/match.hpp"
#include "support/devices.hpp"
#include "support/image_forms.hpp"
#include "support/run_stats.hpp"

namespace twistor::test {
namespace {

using Motion = std::function<Point(Point)>;
using Frames = std::vector<Image>;
using Objects = std::vector<find::Object>;

const find::Options kListing{.lists_inliers = true};

const Image& small_frame() {
  static const Image frame = textured_image(112, 84);
  return frame;
}

// Gives the feature the place, size and angle that it has where `back` takes it.
void move_feature(sift::Feature& feature, const Motion& back) {
  const Keypoint keypoint = to_keypoint(feature);
  const Point place = back({keypoint.x, keypoint.y});
  const Point tip = back({keypoint.x + std::cos(keypoint.angle), keypoint.y + std::sin(keypoint.angle)});
  const double sigma = keypoint.sigma * std::clamp(std::hypot(tip.x - place.x, tip.y - place.y), 1.0, 8.0);
  feature.octave = static_cast<std::int16_t>(std::max(std::floor(std::log2(sigma / 1.8)), -1.0));
  feature.sigma = static_cast<std::uint16_t>(std::ldexp(sigma, 12 - feature.octave));
  feature.angle =
      static_cast<std::uint16_t>(std::lround(std::atan2(tip.y - place.y, tip.x - place.x) / std::numbers::pi * 32768));
  const Point in_octave{std::ldexp(place.x, -feature.octave), std::ldexp(place.y, -feature.octave)};
  feature.x = static_cast<std::uint16_t>(in_octave.x);
  feature.y = static_cast<std::uint16_t>(in_octave.y);
  feature.x_offset = static_cast<std::int16_t>((in_octave.x - feature.x) * 16384);
  feature.y_offset = static_cast<std::int16_t>((in_octave.y - feature.y) * 16384);
}

// `back` takes a place in the frame to the object.
find::Object object_by(const Motion& back, int width = 400, int height = 400) {
  find::Object object{width, height, sift::golden_features(small_frame(), {})};
  for (sift::Feature& feature : object.features) move_feature(feature, back);
  return object;
}

// The same, with the noise of a detector: `deviation` is in the frame's pixels.
find::Object noisy_object(find::Object object, const Motion& back, double deviation, unsigned seed) {
  std::minstd_rand random(seed);
  const auto noise = [&] { return deviation * (static_cast<double>(random() % 1000 + random() % 1000) - 999) / 408; };
  for (sift::Feature& feature : object.features) {
    const Point error{noise(), noise()};
    move_feature(feature, [&](Point at) { return back({at.x + error.x, at.y + error.y}); });
  }
  return object;
}

Point doubled(Point at) { return {2 * at.x + 9, 2 * at.y + 9}; }

Point slanted(Point at) {
  const double depth = 1 + 0.002 * at.x - 0.001 * at.y;
  return {(60 + 2.4 * at.x - 0.5 * at.y) / depth, (20 + 0.6 * at.x + 2.8 * at.y) / depth};
}

// Gives all but one in `period` of the features a wrong place.
find::Object with_outliers(find::Object object, std::size_t period) {
  std::minstd_rand random(1);
  for (std::size_t n = 0; n < object.features.size(); ++n) {
    const Point place{static_cast<double>(random() % 400), static_cast<double>(random() % 400)};
    if (n % period != 0) move_feature(object.features[n], [&](Point /*at*/) { return place; });
  }
  return object;
}

std::string bytes_of(const find::Outcome& outcome) {
  std::string bytes;
  for (const find::Search& search : outcome.searches) {
    bytes.append(reinterpret_cast<const char*>(&search.result), sizeof search.result);
    bytes.append(reinterpret_cast<const char*>(search.inliers.data()),
                 search.inliers.size() * sizeof(twistor_find_pair));
  }
  return bytes;
}

const twistor_find_result& first(const find::Outcome& outcome) { return outcome.searches.at(0).result; }

void check_device(Device& device, int side, const Objects& objects, const Frames& frames,
                  const std::vector<find::Outcome>& expected, const find::Options& options = kListing) {
  Session session = session_on(device, side);
  find::Finder finder(objects, options);
  for (std::size_t n = 0; n < frames.size(); ++n) {
    INFO("frame " << n << " with SIDE " << side);
    CHECK((bytes_of(finder.device_find(session, frames[n])) == bytes_of(expected[n])));
  }
}

// The golden model's outcomes, after checking that the model gives the same at these sides.
std::vector<find::Outcome> agreed(const Objects& objects, const Frames& frames,
                                  const std::vector<int>& sides = {TWISTOR_SIDE},
                                  const find::Options& options = kListing) {
  find::Finder finder(objects, options);
  std::vector<find::Outcome> outcomes(frames.size());
  std::ranges::transform(frames, outcomes.begin(), [&](const Image& frame) { return finder.golden_find(frame); });
  for (const int side : sides) {
    IssDevice device({.side = side});
    check_device(device, side, objects, frames, outcomes, options);
  }
  return outcomes;
}

find::Outcome outcome_for(const find::Object& object, const find::FitOptions& fit = {},
                          find::Motion motion = find::Motion::kHomography) {
  return agreed({object}, {small_frame()}, {TWISTOR_SIDE}, {fit, motion})[0];
}

twistor_find_location location_of(const find::Outcome& outcome, std::size_t search = 0) {
  twistor_find_location location{};
  REQUIRE(outcome.searches.at(search).result.found == 1);
  twistor_find_locate(&outcome.job, &outcome.searches[search].result, &location);
  return location;
}

Point mapped(const twistor_find_location& location, Point at) {
  const auto row = [&](int k) {
    return location.homography[k][0] * at.x + location.homography[k][1] * at.y + location.homography[k][2];
  };
  return {row(0) / row(2), row(1) / row(2)};
}

// The worst distance of the object's corners from where `back` takes those that were found.
double corner_error(const find::Outcome& outcome, const Motion& back, int width, int height) {
  const twistor_find_location location = location_of(outcome);
  const std::array<Point, 4> corners{{{0, 0}, {width - 1.0, 0}, {width - 1.0, height - 1.0}, {0, height - 1.0}}};
  double worst = 0;
  for (std::size_t n = 0; n < corners.size(); ++n) {
    const Point found{location.corners[n][0], location.corners[n][1]};
    CHECK(std::hypot(mapped(location, corners[n]).x - found.x, mapped(location, corners[n]).y - found.y) < 0.01);
    worst = std::max(worst, std::hypot(back(found).x - corners[n].x, back(found).y - corners[n].y));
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
  const std::size_t period = GENERATE(1, 3);
  const find::Object object = with_outliers(object_by(slanted), period);
  const find::Outcome outcome = agreed({object}, {small_frame()}, {4, 8, 16})[0];
  const twistor_find_result& result = first(outcome);
  CHECK(result.matches == object.features.size());
  CHECK(result.inliers >= object.features.size() / period);
  CHECK(result.inliers <= object.features.size() / period + 2);
  CHECK(outcome.searches[0].inliers.size() == result.inliers);
  CHECK((result.trials > TWISTOR_FIND_ROUND_TRIALS) == (period > 1));
  CHECK(corner_error(outcome, slanted, 400, 400) < 0.2);
}

TEST_CASE("the RTL agrees from random state, and nothing undefined reaches the result") {
  const Objects objects{with_outliers(object_by(slanted), 2), noisy_object(object_by(std::identity{}), doubled, 1, 1)};
  const find::Options options{.fit = {.copies = 2, .max_trials = 128}, .lists_inliers = true};
  const auto outcomes = agreed(objects, {small_frame()}, {}, options);
  REQUIRE(outcomes[0].searches.size() == 4);
  RtlOptions random_start;
  random_start.seed = 1;
  check_device(*make_rtl_device(random_start), TWISTOR_SIDE, objects, {small_frame()}, outcomes, options);
  CheckedDevice checked({.side = TWISTOR_SIDE});
  check_device(checked, TWISTOR_SIDE, objects, {small_frame()}, outcomes, options);
}

TEST_CASE("an object of more batches than local memory holds is found, in any order") {
  find::Object object = object_by(slanted);
  const std::vector<sift::Feature> once = object.features;
  while (object.features.size() < 2100) object.features.insert(object.features.end(), once.begin(), once.end());
  const find::Outcome outcome = agreed({object}, {small_frame()}, {4})[0];
  CHECK(first(outcome).inliers == object.features.size());
  std::ranges::reverse(object.features);
  CHECK((bytes_of(agreed({object}, {small_frame()}, {4})[0]) == bytes_of(outcome)));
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
  const find::Outcome outcome = agreed({object}, {small_frame()}, {4, 8, 16})[0];
  const auto confirmed =  // by the model, though they fail the ratio test
      std::ranges::count_if(outcome.searches[0].inliers, [](const auto& pair) { return pair.rank >= 0; });
  CHECK(first(outcome).matches == matches + static_cast<std::size_t>(confirmed));
}

TEST_CASE("the seed varies the samples and not the place, and the trials have a cap") {
  const find::Object object = with_outliers(object_by(slanted), 2);
  std::set<int> origins;
  for (const unsigned seed : {0U, 999U, 12345U, 54321U}) {
    const find::Outcome outcome = outcome_for(object, {.seed = seed});
    origins.insert(first(outcome).origin[0]);
    CHECK(corner_error(outcome, slanted, 400, 400) < 0.2);
  }
  CHECK(origins.size() > 1);
  CHECK(first(outcome_for(with_outliers(object, 99), {.max_trials = 300})).trials == 320);
}

TEST_CASE("each kind of motion gives a map of that kind") {
  const auto turned = [](Point at) { return Point{90 + 2 * at.x - 0.8 * at.y, 20 + 0.8 * at.x + 2 * at.y}; };
  const auto sheared = [](Point at) { return Point{20 + 2.6 * at.x + 0.5 * at.y, 20 + 2 * at.y}; };
  const find::Object plain = object_by(std::identity{});
  const find::Outcome similar = outcome_for(noisy_object(plain, turned, 0.2, 1), {}, find::Motion::kSimilarity);
  const find::Outcome affine = outcome_for(noisy_object(plain, sheared, 0.2, 1), {}, find::Motion::kAffine);
  CHECK(corner_error(similar, turned, 400, 400) < 0.5);
  CHECK(corner_error(affine, sheared, 400, 400) < 1);
  for (const twistor_find_location& location : {location_of(similar), location_of(affine)}) {
    CHECK(location.homography[2][0] == 0);
    CHECK(location.homography[2][1] == 0);
  }
  const twistor_find_location location = location_of(similar);
  CHECK(std::abs(location.homography[0][0] - location.homography[1][1]) < 1e-6);
  CHECK(std::abs(location.homography[0][1] + location.homography[1][0]) < 1e-6);
}

TEST_CASE("the predicted error is honest, and not idle") {
  const std::vector<sift::Feature> frame = sift::golden_features(small_frame(), {});
  const twistor_find find =
      find::job_for(small_frame(), {find::size_of(400, 400, frame.size())}, {.fit = {.max_error = 99}});
  std::vector<double> shares;
  for (unsigned n = 0; n < 60; ++n) {
    const double size = 2 + n % 2;
    const auto back = [&](Point at) { return Point{size * at.x + 20, size * at.y + 20}; };
    find::Object object{400, 400, frame};
    object.features.resize(frame.size() / (1 + n % 5));
    const Objects objects{noisy_object(object, back, 0.1 + 0.2 * (n % 3), n + 1)};
    const find::Outcome outcome = find::golden::find_features(objects, frame, find);
    const twistor_find_location location = location_of(outcome);
    double mean = 0;
    for (int k = 0; k < 4; ++k) {
      const Point corner = back({location.corners[k][0], location.corners[k][1]});
      mean += std::hypot(corner.x - (k == 1 || k == 2 ? 399 : 0), corner.y - (k >= 2 ? 399 : 0)) / size / 4;
    }
    shares.push_back(mean / location.error);
  }
  std::ranges::sort(shares);
  CHECK(shares[shares.size() * 9 / 10] < 2);
  CHECK(shares[shares.size() / 2] > 0.25);
}

TEST_CASE("the visible share is that of the inliers' span") {
  // The frame covers 0.23 of this object, and has no features at its very edge.
  const double visible = location_of(outcome_for(object_by(doubled))).visible;
  CHECK(visible > 0.15);
  CHECK(visible < 0.23);
}

TEST_CASE("a corner may lie beyond the horizon") {
  const auto back = [](Point at) {
    return Point{(2 * at.x + 9) / (1 + 0.008 * at.x), (2 * at.y + 9) / (1 + 0.008 * at.x)};
  };
  const twistor_find_location location = location_of(outcome_for(object_by(back)));
  for (const Point place : {Point{5, 5}, Point{105, 5}, Point{105, 80}}) {
    const Point again = mapped(location, back(place));
    CHECK(std::hypot(again.x - place.x, again.y - place.y) < 0.1);
  }
  CHECK(location.corners[1][0] < 0);
}

TEST_CASE("a refit keeps a good model, however little of the object or of the frame it covers") {
  const std::vector<sift::Feature> frame = sift::golden_features(small_frame(), {});
  const int frame_side = GENERATE(112, 1000, 8192);
  const int object_side = GENERATE(400, 1500);
  twistor_find find = twistor_find_default(static_cast<std::uint32_t>(frame_side), 84, false);
  find.job.max_error = INT32_MAX;
  const Objects objects{noisy_object({object_side, object_side, frame}, slanted, 0.2, 1)};
  for (find.job.seed = 0; find.job.seed < 20; ++find.job.seed) {
    const find::Outcome outcome = find::golden::find_features(objects, frame, find);
    CHECK(first(outcome).inliers == frame.size());
    const Point again = mapped(location_of(outcome), slanted({50, 40}));
    CHECK(std::hypot(again.x - 50, again.y - 40) < 0.2);
  }
}

TEST_CASE("a step in the surface does not bend the fit") {
  const Image frame = textured_image(240, 180);
  const auto plain = [](Point at) { return Point{at.x + 9, at.y + 9}; };
  const auto stepped = [](Point at) { return Point{at.x + (at.y > 135 ? 13.5 : 9), at.y + 9}; };
  const find::Object object = noisy_object({260, 200, sift::golden_features(frame, {})}, stepped, 0.3, 1);
  const find::Outcome outcome = agreed({object}, {frame})[0];
  CHECK(corner_error(outcome, plain, 260, 200) < 1.5);
  const auto is_on_step = [](const twistor_find_pair& pair) { return pair.frame_y > 137 * 64; };
  CHECK(std::ranges::count_if(outcome.searches[0].inliers, is_on_step) < 10);
}

TEST_CASE("a miss has its reason") {
  find::Object object = object_by(slanted);
  const std::vector<sift::Feature> all = object.features;
  find::FitOptions fit;
  std::string reason = "few_inliers";
  SECTION("the object has seven features") {
    object.features.resize(7);
    reason = "few_features";
  }
  SECTION("it is mirrored") {
    object = object_by([](Point at) { return Point{300 - 2 * at.x, 2 * at.y + 9}; });
  }
  SECTION("many features match each of five") {
    for (std::size_t n = 0; n < all.size(); ++n) object.features[n] = all[n % 5 * 9];
  }
  SECTION("all match one") {
    for (sift::Feature& feature : object.features) feature.descriptor = all[0].descriptor;
  }
  SECTION("most matches say otherwise") {
    object = with_outliers(object, 5);
    reason = "contradicted";
  }
  SECTION("the inliers are along a line") {
    object = object_by(doubled);
    std::erase_if(object.features, [](const sift::Feature& each) { return std::abs(to_keypoint(each).y - 90) > 12; });
    fit.tolerance = 8;
    reason = "collinear";
  }
  SECTION("they cannot fix the outline") {
    fit.max_error = 0.1;
    object = noisy_object(object_by(std::identity{}), doubled, 0.8, 1);
    reason = "uncertain";
  }
  const twistor_find_result result = first(outcome_for(object, fit));
  CHECK(result.found == 0);
  CHECK(twistor_find_reason_name(result.reason) == reason);
}

TEST_CASE("an absent object is not found, and no frame leaves a trace in the next") {
  const Image flat{112, 84, std::vector<std::uint8_t>(112 * 84, 99)};
  const auto outcomes = agreed({object_by(slanted)}, {small_frame(), textured_image(112, 84, 7), flat, small_frame()});
  CHECK(first(outcomes[0]).found == 1);
  CHECK(first(outcomes[1]).found == 0);
  CHECK(first(outcomes[2]).features == 0);
  CHECK((bytes_of(outcomes[3]) == bytes_of(outcomes[0])));
  CHECK(first(outcome_for({})).matches == 0);
}

TEST_CASE("each of several objects is found as often as it is there, even in identical copies") {
  const std::array pictures{textured_image(64, 64, 1), textured_image(64, 64, 2), textured_image(64, 64, 3)};
  Image frame{128, 128, {}};
  for (int n = 0; n < 128 * 128; ++n) {
    const bool is_last_quarter = n % 128 >= 64 && n / 128 >= 64;
    frame.pixels.push_back(
        pictures[is_last_quarter ? 2 : 0].pixels[static_cast<std::size_t>(n / 128 % 64 * 64 + n % 64)]);
  }
  Objects objects;
  for (const Image& picture : pictures) objects.push_back({64, 64, sift::golden_features(picture, {})});
  const find::Outcome outcome =
      agreed(objects, {frame}, {4, 8, 16}, {.fit = {.copies = 5, .max_trials = 256}, .lists_inliers = true})[0];
  std::multiset<std::array<long, 3>> found;
  for (std::size_t n = 0; n < outcome.searches.size(); ++n) {
    if (outcome.searches[n].result.found == 0) continue;
    const Point centre = mapped(location_of(outcome, n), {32, 32});
    found.insert({static_cast<long>(outcome.searches[n].object), std::lround(centre.x), std::lround(centre.y)});
  }
  CHECK(found == std::multiset<std::array<long, 3>>{{0, 32, 32}, {0, 96, 32}, {0, 32, 96}, {2, 96, 96}});
  CHECK(first(agreed({objects[0]}, {frame}, {4})[0]).found == 1);
}

TEST_CASE("a dozen identical copies of an object of few features are all found") {
  const Image picture = textured_image(96, 96);
  Image frame{384, 288, {}};
  for (std::size_t n = 0; n < std::size_t{384} * 288; ++n)
    frame.pixels.push_back(picture.pixels[n / 384 % 96 * 96 + n % 96]);
  const Objects objects{{96, 96, sift::golden_features(picture, {})}};
  const find::Outcome outcome = agreed(objects, {frame}, {}, {.fit = {.copies = 20}})[0];
  CHECK(outcome.searches.size() == 13);
}

TEST_CASE("without an object each frame is sought in the next, through a change of size or of buffers") {
  const Image scene = textured_image(130, 100);
  Image dots{96, 76, {}};  // more features than the usual buffers hold
  for (int n = 0; n < 96 * 76; ++n) dots.pixels.push_back((n % 96 / 3 + n / 96 / 3) % 2 == 0 ? 40 : 215);
  const Frames frames{window_of(scene, 0, 0, 96, 76), window_of(scene, 8, 4, 96, 76), window_of(scene, 12, 12, 96, 76),
                      window_of(scene, 16, 8, 100, 80)};
  const auto outcomes = agreed({}, frames, {4, 16});
  CHECK(first(outcomes[0]).found == 0);
  const std::array<Point, 3> steps{{{8, 4}, {4, 8}, {4, -4}}};
  for (std::size_t n = 0; n < steps.size(); ++n) {
    const Motion back = [&](Point at) { return Point{at.x + steps[n].x, at.y + steps[n].y}; };
    CHECK(corner_error(outcomes[n + 1], back, 96, 76) < 0.6);
  }
  const auto crowded = agreed({}, {frames[0], dots})[1];
  CHECK(first(crowded).features > twistor_sift_default_job(96, 76, true).results_capacity);
}

TEST_CASE("a frame that uses every trial stays within the bound of docs/use/find.md") {
  const Image frame = textured_image(240, 180);
  const find::Object object = with_outliers({400, 400, sift::golden_features(frame, {})}, 40);
  IssDevice device({.side = 8});
  Session session = session_on(device, 8);
  const auto outcome = find::Finder({object}, {}).device_find(session, frame);
  REQUIRE(first(outcome).trials == 2048);
  REQUIRE(first(outcome).inliers > 0);
  const std::uint64_t features = first(outcome).features;
  const std::uint64_t batches = (object.features.size() + 63) / 64;
  const RunStats stats = outcome.stats.value_or(RunStats{});
  CHECK(stage_cycles(stats, "prepare") <= 14000 + 2400 * ((features + 63) / 64));
  CHECK(stage_cycles(stats, "matching") <=
        66000 + 20 * features + (features + 50) * (80 * batches + 15 * ((batches + 24) / 25)));
  CHECK(stage_cycles(stats, "ransac") <= 12000 + 50 * object.features.size() + std::uint64_t{220} * 2048);
  CHECK(stage_cycles(stats, "refit") <= 220000 + 26000 * batches);
}

TEST_CASE("what is out of range is refused by name") {
  using Catch::Matchers::ContainsSubstring;
  find::Object object = object_by(slanted);
  CHECK_THROWS_WITH(find::Finder({object}, {.fit = {.tolerance = 9}}).golden_find(small_frame()),
                    ContainsSubstring("tolerance is 9, and must be 0 to 8"));
  CHECK_THROWS_WITH(find::Finder({object}, {.fit = {.ratio = 0.625}}).golden_find(small_frame()),
                    ContainsSubstring("two decimals"));
  object.features.resize(65536);
  CHECK_THROWS_WITH(find::Finder({object}, {}).golden_find(small_frame()), ContainsSubstring("65535 features"));
}

}  // namespace
}  // namespace twistor::test
