// Symmetric shapes whose middle lies between pixels, so that several neighbours have the extreme value.

#include <algorithm>
#include <cmath>

#include "features/keypoint.hpp"
#include "sift/engines.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

// The extrema whose fitted place is within a third of a pixel. One extremum may have several angles.
int extrema_at(Features features, double x, double y) {
  const auto pixel = [](const sift::Feature& each) { return std::tuple(each.octave, each.y, each.x, each.level); };
  const auto is_same = [&](const sift::Feature& a, const sift::Feature& b) { return pixel(a) == pixel(b); };
  features.erase(std::unique(features.begin(), features.end(), is_same), features.end());
  return static_cast<int>(std::ranges::count_if(
      to_keypoints(features), [&](const Keypoint& each) { return std::hypot(each.x - x, each.y - y) < 1.0 / 3; }));
}

TEST_CASE("a square of 8x8 pixels has one extremum") {
  const int ink = GENERATE(0, 255);
  const Image image = painted(48, 40, [&](int x, int y) { return x / 8 == 2 && y / 8 == 2 ? ink : 255 - ink; });
  CHECK(extrema_at(checked_features(image, {.first_octave = GENERATE(-1, 0)}), 19.5, 19.5) == 1);
}

TEST_CASE("every disc between pixels has one extremum, across the seams of PEs and strips") {
  // The odd pitch brings the middles to every column of a PE.
  constexpr int kPitch = 31;
  constexpr int kDiscs = 26;
  const auto inside = [](int x, int y) { return std::hypot(x % kPitch - 15.5, y - 15.5) < 4; };
  const Image image = painted(kDiscs * kPitch, 32, [&](int x, int y) { return inside(x, y) ? 30 : 220; });
  const Features features = checked_features(image, kUndoubled);
  for (int disc = 0; disc < kDiscs; ++disc) CHECK(extrema_at(features, disc * kPitch + 15.5, 15.5) == 1);
  CHECK((sift_on_model(image, kUndoubled, GENERATE(4, 16)).result == features));
}

TEST_CASE("every inner square of a chessboard has one extremum") {
  const Image image = painted(96, 64, [](int x, int y) { return (x / 8 + y / 8) % 2 * 255; });
  const Features features = checked_features(image, kUndoubled);
  for (int y = 16; y < 48; y += 8) {
    for (int x = 16; x < 80; x += 8) CHECK(extrema_at(features, x + 3.5, y + 3.5) == 1);
  }
}

}  // namespace
}  // namespace twistor::test
