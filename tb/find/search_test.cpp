// The pruned search, which only 8x8 has. Every pair is compared here, and not only the inliers.

#include <algorithm>
#include <cmath>
#include <random>

#include "image/image_file.hpp"
#include "iss/checked_device.hpp"
#include "programs/find/golden/stages.hpp"
#include "programs/sift/host.hpp"
#include "support/devices.hpp"
#include "support/paths.hpp"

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

struct Searched {
  RunStats stats;
  std::uint64_t features = 0;
  double share = 0;  // of the cycles that the plain search's products alone would take
};

Searched checked_search(Device& device, const find::Object& object, const Image& frame, const find::Options& options) {
  Session session = session_on(device, 8);
  Arguments arguments = find::Finder({object}, options).arguments(frame);
  arguments.buffers.insert_or_assign("sift_image_address", sift::buffer_of(frame));
  const Reply reply = session.run("find", arguments);
  const auto pairs = session.read<twistor_find_pair>(
      reply.buffers.at("pairs_address").part(0, Form::of<twistor_find_pair>({object.features.size()})));

  const std::vector<sift::Feature> features = sift::golden_features(frame, options.sift);
  const twistor_find_job job = find::job_for(frame, find::sizes_of({object}), options).job;
  const auto expected = find::golden::match_object(object.features, 5, find::golden::make_probes(features, job), job);
  CHECK(std::ranges::equal(pairs, expected, is_same_pair));
  return {reply.stats, features.size(),
          static_cast<double>(reply.stats.stage("matching")) / static_cast<double>(features.size() * pairs.size())};
}

Searched checked_search(const find::Object& object, const find::Options& options, const Image& frame = photo()) {
  IssDevice device({.side = 8});
  return checked_search(device, object, frame, options);
}

TEST_CASE("pruning changes no pair: in one block, in two, and with a plain search of the rest") {
  const std::uint32_t features = GENERATE(701U, 1001U, 1400U);
  const int ratio = GENERATE(60, 80, 100);
  const Searched searched =
      checked_search(sheared_object(441), {.fit = {.ratio = ratio / 100.0}, .sift = {.max_features = features}});
  CHECK(searched.features == features);
  CHECK(searched.share < 1.1);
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
  const auto [stats, features, share] = checked_search(object, {.sift = {.max_features = 1400}});
  const std::uint64_t batches = 8;
  CHECK(share > 1.1);
  CHECK(stats.stage("prepare") <= 8000 + 2400 * ((features + 63) / 64));
  CHECK(stats.stage("matching") <= 66000 + 20 * features + (features + 50) * (80 * batches + 15));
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
