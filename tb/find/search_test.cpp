// The pruned search, which only 8x8 has. Every pair is compared here, and not only the inliers.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "assembler/assembler.hpp"
#include "image/image_file.hpp"
#include "iss/checked_device.hpp"
#include "programs/find/golden/stages.hpp"
#include "programs/sift/host.hpp"
#include "support/devices.hpp"
#include "support/paths.hpp"
#include "support/run_stats.hpp"

namespace twistor::test {
namespace {

const Image& photo() {
  static const Image image = read_image(source_dir() + "/samples/mosaic.png");
  return image;
}

// Its upper left corner, repeated.
Image tiled_photo(std::size_t width, std::size_t height) {
  Image tiles = photo();
  for (std::size_t n = 0; n < tiles.pixels.size(); ++n)
    tiles.pixels[n] = photo().pixels[n / 640 % height * 640 + n % 640 % width];
  return tiles;
}

Image mirrored_photo() {
  Image mirrored = photo();
  for (auto row = mirrored.pixels.begin(); row != mirrored.pixels.end(); row += mirrored.width)
    std::reverse(row, row + mirrored.width);
  return mirrored;
}

// The photograph with each row moved by 0.4 of its height.
find::Object sheared_object(std::uint32_t features) {
  Image sheared = photo();
  for (int y = 0; y < sheared.height; ++y) {
    const auto row = sheared.pixels.begin() + std::ptrdiff_t{y} * sheared.width;
    std::rotate(row, row + std::lround(y * 0.4), row + sheared.width);
  }
  return {sheared.width, sheared.height, sift::golden_features(sheared, {.first_octave = 0, .max_features = features})};
}

// No sketch tells these apart.
void make_noise(std::span<sift::Feature> features) {
  std::minstd_rand random(1);
  for (sift::Feature& feature : features) {
    for (std::uint8_t& value : feature.descriptor) value = static_cast<std::uint8_t>(random() % 2 * 255);
  }
}

bool is_same_pair(twistor_find_pair one, twistor_find_pair other) {
  const auto fields = [](const twistor_find_pair& pair) {
    return std::tuple(pair.object_x, pair.object_y, pair.frame_x, pair.frame_y, pair.shape, pair.distance);
  };
  return one.rank == other.rank && (one.rank == TWISTOR_FIND_NO_RANK || fields(one) == fields(other));
}

bool is_match(const twistor_find_pair& pair) { return pair.rank < 0; }

// The rule of docs/use/find.md.
bool has_ample_matches(const std::vector<twistor_find_pair>& pairs, double ratio) {
  return ratio <= 0.8 && std::ranges::count_if(pairs, is_match) >= std::max<std::ptrdiff_t>(80, std::ssize(pairs) / 8);
}

struct Searched {
  RunStats stats;
  std::uint64_t features = 0;
  double share = 0;  // of the cycles that the plain search's products alone would take
  bool is_ample = false;
};

Reply run_find(Session& session, const find::Object& object, const Image& frame, const find::Options& options) {
  Arguments arguments = find::Finder({object}, options).arguments(frame);
  arguments.buffers.insert_or_assign("sift_image_address", sift::buffer_of(frame));
  return session.run("find", arguments);
}

Searched checked_search(Session& session, const find::Object& object, const Image& frame,
                        const std::vector<sift::Feature>& features, const find::Options& options) {
  const Reply reply = run_find(session, object, frame, options);
  auto pairs = session.read<twistor_find_pair>(
      reply.buffers.at("pairs_address").part(0, Form::of<twistor_find_pair>({object.features.size()})));
  const bool is_ample = has_ample_matches(pairs, options.fit.ratio);
  for (twistor_find_pair& pair : pairs) {
    if (is_ample && pair.rank >= 280 * 280 / 256) pair.rank = TWISTOR_FIND_NO_RANK;
  }

  const twistor_find_job job = find::job_for(frame, find::sizes_of({object}), options).job;
  const auto expected = find::golden::match_object(object.features, 5, find::golden::make_probes(features, job), job);
  CHECK(std::ranges::equal(pairs, expected, is_same_pair));
  return {
      reply.stats, features.size(),
      static_cast<double>(stage_cycles(reply.stats, "matching")) / static_cast<double>(features.size() * pairs.size()),
      is_ample};
}

Searched checked_search(Device& device, const find::Object& object, const Image& frame, const find::Options& options) {
  Session session = session_on(device, 8);
  return checked_search(session, object, frame, sift::golden_features(frame, options.sift), options);
}

Searched checked_search(const find::Object& object, const find::Options& options, const Image& frame = photo()) {
  IssDevice device({.side = 8});
  return checked_search(device, object, frame, options);
}

// With a SIFT that takes each row of the image as a feature's record, so that a test can choose the frame's
// descriptors.
Session session_without_sift(Device& device) {
  const AssemblerOptions options{
      .geometry = {.side = 8}, .include_path = {source_dir() + "/asm"}, .sources = {{"sift/sift.s", R"(
    .include "sift/interface.inc"
    PLAN_BYTES = 0
    MIN_OCTAVE_SIDE = 0
    .procedure find_features -> scalar count
        sw lw(image_address) - summary.BYTES, results_address
        set count, lw(image_height)
    .endprocedure
  )"}}};
  return Session(device, [options](std::string_view /*name*/) {
    return assemble_file(source_dir() + "/asm/find/main.s", options);
  });
}

Image as_rows(const std::vector<sift::Feature>& features) {
  const Buffer records = find::Finder({{640, 480, features}}, {}).arguments(photo()).buffers.at("object_address");
  IssDevice device;
  return {sizeof(twistor_sift_feature), static_cast<int>(features.size()),
          session_on(device).read<std::uint8_t>(records)};
}

// Adds a wave of asm/match/sketch.s, whose squared length is `energy`.
sift::Feature with_wave(sift::Feature feature, double turns, int order_down, int order_across, double energy) {
  const auto along = [](int order, std::size_t place) {
    return std::sqrt(0.4) * std::sin((order + 1) * static_cast<double>(place + 1) * std::numbers::pi / 5);
  };
  for (std::size_t k = 0; k < feature.descriptor.size(); ++k) {
    const double around =
        std::cos(turns * static_cast<double>(k) * std::numbers::pi / 4) / (turns == 4 ? std::sqrt(8) : 2);
    const double wave = around * along(order_down, k / 32) * along(order_across, k / 8 % 4);
    feature.descriptor[k] = static_cast<std::uint8_t>(feature.descriptor[k] + std::lround(std::sqrt(energy) * wave));
  }
  return feature;
}

// That of docs/use/find.md, for eight batches.
std::uint64_t matching_bound(std::uint64_t features, std::uint64_t repeated) {
  return 66000 + 20 * features + (features + 50) * (80 * (8 + repeated) + 15);
}

TEST_CASE("pruning changes no pair: in one block, in two, and with a plain search of the rest") {
  const std::uint32_t features = GENERATE(701U, 1001U, 1400U);
  const int ratio = GENERATE(30, 60, 80, 100);
  const Searched searched =
      checked_search(sheared_object(441), {.fit = {.ratio = ratio / 100.0}, .sift = {.max_features = features}});
  CHECK(searched.features == features);
  CHECK(searched.is_ample == (ratio == 60 || ratio == 80));
  CHECK(searched.share < 1.1);
}

TEST_CASE("batches that have counted on ample matches are repeated if those fail to come") {
  const sift::Options detector{.first_octave = 0, .max_features = GENERATE(700U, 1000U)};
  const std::vector<sift::Feature> own = sift::golden_features(photo(), detector);
  find::Object object = {640, 480, sift::golden_features(mirrored_photo(), {.first_octave = 0, .max_features = 500})};
  for (std::size_t n = 0; n < 128; n += 5) object.features[n] = own[n];
  const Searched searched = checked_search(object, {.fit = {.ratio = 0.6, .max_trials = 64}, .sift = detector});
  CHECK(!searched.is_ample);
  CHECK(stage_cycles(searched.stats, "matching") <= matching_bound(searched.features, 2400 / searched.features));
}

TEST_CASE("a match that only the shortlist finds is tested against all its rivals") {
  std::vector<sift::Feature> frame = sift::golden_features(photo(), {.first_octave = 0, .max_features = 700});
  find::Object object{640, 480, {frame.begin(), frame.begin() + 400}};
  sift::Feature& query = object.features[GENERATE(10U, 399U)];
  query.descriptor.fill(128);
  // A sketch sees nothing of the first wave, so the seeds are these. It sees all of the others.
  for (int n = 0; n < 40; ++n) frame.push_back(with_wave(query, 4, 3, 3, 120000 + 1000 * n));
  for (const double energy : {70000, 105000})
    frame.push_back(
        with_wave(with_wave(with_wave(query, 1, 0, 1, energy / 3), 2, 0, 0, energy / 3), 3, 0, 1, energy / 3));
  IssDevice device({.side = 8});
  Session session = session_without_sift(device);
  CHECK(checked_search(session, object, as_rows(frame), frame, {.fit = {.max_trials = 64}}).is_ample);
}

// The bounds hold only if the coordinates are orthonormal, but for the scale.
TEST_CASE("a sketch stretches no difference of descriptors") {
  sift::Feature flat;
  flat.descriptor.fill(30);
  std::vector<sift::Feature> frame(600, flat);
  constexpr std::array<std::uint8_t, 4> kSteps{225, 25, 210,
                                               10};  // two differences of 200, whose roundings partly cancel
  for (std::size_t n = 0; n < 128 * kSteps.size(); ++n) frame[n].descriptor[n % 128] += kSteps[n / 128];
  IssDevice device({.side = 8});
  Session session = session_without_sift(device);
  const Reply reply = run_find(session, sheared_object(400), as_rows(frame), {.fit = {.max_trials = 64}});
  struct Sketch {
    std::uint16_t spread;
    std::array<std::uint8_t, TWISTOR_FIND_SKETCH_BYTES - 2> waves;
  };
  const auto sketches = session.read<Sketch>(reply.buffers.at("sketches_address"));
  const auto weight = [&](std::size_t coordinate, std::size_t k) {
    const auto at = [&](std::size_t step) { return sketches[128 * step + k].waves[coordinate]; };
    return (at(0) - at(1) + at(2) - at(3)) / (0.7 * 400);
  };
  for (std::size_t one = 0; one < std::size(sketches[0].waves); ++one) {
    for (std::size_t other = 0; other <= one; ++other) {
      double product = 0;
      for (std::size_t k = 0; k < 128; ++k) product += weight(one, k) * weight(other, k);
      CHECK(std::abs(product - (one == other ? 1 : 0)) < (one == other ? 0.05 : 0.03));
    }
  }
}

TEST_CASE("inliers on a line that is nearly along either axis are collinear") {
  const double angle = GENERATE(0.6, 89.4) * std::numbers::pi / 180;
  const auto put = [](sift::Feature& feature, double x, double y, double turn) {
    feature.x = static_cast<std::uint16_t>(x);
    feature.y = static_cast<std::uint16_t>(y);
    feature.x_offset = static_cast<std::int16_t>((x - feature.x) * 16384);
    feature.y_offset = static_cast<std::int16_t>((y - feature.y) * 16384);
    feature.angle = static_cast<std::uint16_t>(turn / std::numbers::pi * 32768);
  };
  std::vector<sift::Feature> frame(60);
  make_noise(frame);
  find::Object object{441, 20, frame};
  for (std::size_t n = 0; n < frame.size(); ++n) {
    const double x = 7.3 * static_cast<double>(n);
    const double y = 9 + 0.5 * static_cast<double>(n % 3);
    put(object.features[n], x, y, 0);
    put(frame[n], 20 + x * std::cos(angle) - y * std::sin(angle), 20 + x * std::sin(angle) + y * std::cos(angle),
        angle);
  }
  IssDevice device({.side = 8});
  Session session = session_without_sift(device);
  const Reply reply = run_find(session, object, as_rows(frame), {{.tolerance = 1}, find::Motion::kAffine});
  CHECK(reply.result("reason") == TWISTOR_FIND_COLLINEAR);
}

TEST_CASE("nothing undefined steers the pruning, nor the choice among tied pairs") {
  CheckedDevice device({.side = 8});
  checked_search(device, sheared_object(200), photo(), {.sift = {.first_octave = 0, .max_features = 701}});

  for (const std::size_t side : {160U, 200U}) {
    const Image tiles = tiled_photo(side, side);
    const find::Object object{640, 480, sift::golden_features(tiles, {.first_octave = 0, .max_features = 500})};
    CheckedDevice fresh({.side = 8});
    checked_search(fresh, object, tiles, {.sift = {.first_octave = 0}});
  }
}

TEST_CASE("pruning keeps ties, and bytes of any size") {
  const Image tiles = tiled_photo(320, 240);
  const sift::Options detector{.first_octave = 0, .contrast_threshold = 0.005, .max_features = 800};
  find::Object object{640, 480, sift::golden_features(tiles, detector)};
  REQUIRE(object.features.size() > 600);
  object.features[200].descriptor.fill(0);
  object.features[300].descriptor.fill(255);
  for (std::size_t k = 0; k < 128; ++k) object.features[400].descriptor[k] = k % 2 == 0 ? 255 : 0;
  for (const std::uint32_t copies : {1U, 2U})
    checked_search(object, {.fit = {.copies = copies}, .sift = detector}, tiles);
}

TEST_CASE("pruning gives up on noise, within the bounds of docs/use/find.md") {
  find::Object object = sheared_object(500);
  make_noise(std::span(object.features).subspan(GENERATE(0U, 130U)));
  const auto [stats, features, share, is_ample] = checked_search(object, {.sift = {.max_features = 1400}});
  CHECK(share > 1.1);
  CHECK(stage_cycles(stats, "prepare") <= 14000 + 2400 * ((features + 63) / 64));
  CHECK(stage_cycles(stats, "matching") <= matching_bound(features, 0));
}

TEST_CASE("each copy of each object is pruned for anew") {
  const std::vector<find::Object> objects{sheared_object(150), sheared_object(40), sheared_object(200)};
  const find::Options options{
      .fit = {.copies = 2, .max_trials = 128}, .lists_inliers = true, .sift = {.first_octave = 0}};
  IssDevice device({.side = 8});
  Session session = session_on(device, 8);
  const auto same = [](const find::Search& one, const find::Search& other) {
    return std::ranges::equal(std::as_bytes(std::span(&one.result, 1)), std::as_bytes(std::span(&other.result, 1))) &&
           std::ranges::equal(one.inliers, other.inliers, is_same_pair);
  };
  const auto expected = find::Finder(objects, options).golden_find(photo()).searches;
  CHECK(expected.size() > objects.size());
  CHECK(std::ranges::equal(find::Finder(objects, options).device_find(session, photo()).searches, expected, same));
}

}  // namespace
}  // namespace twistor::test
