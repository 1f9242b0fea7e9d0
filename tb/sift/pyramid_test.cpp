// The golden model's filters and gradients against their definitions, in floating point and without any cut.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "programs/sift/golden/stages.hpp"
#include "sift/engines.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

namespace golden = sift::golden;

double exactly_blurred(const golden::Plane& source, double sigma, int x, int y) {
  const int radius = static_cast<int>(6 * sigma);
  double sum = 0;
  double area = 0;
  for (int j = -radius; j <= radius; ++j) {
    for (int i = -radius; i <= radius; ++i) {
      const double weight = std::exp(-(i * i + j * j) / (2 * sigma * sigma));
      sum += weight * source.at(std::clamp(x + i, 0, source.width() - 1), std::clamp(y + j, 0, source.height() - 1));
      area += weight;
    }
  }
  return sum / area;
}

// In grey levels, over the pixels that are at least `border` from every edge.
double worst_error(const golden::Plane& blurred, const golden::Plane& source, double sigma, int border) {
  double worst = 0;
  for (int y = border; y < source.height() - border; ++y) {
    for (int x = border; x < source.width() - border; ++x) {
      worst = std::max(worst, std::abs(blurred.at(x, y) - exactly_blurred(source, sigma, x, y)) / 256);
    }
  }
  return worst;
}

Image black_and_white_noise(int width, int height) {
  std::mt19937 random(1);
  return painted(width, height, [&](int, int) { return 255 * (random() % 2); });
}

TEST_CASE("level 0 is the Gaussian of the image, or of its linear interpolation") {
  const int zoom = GENERATE(1, 2);
  const Image image = black_and_white_noise(30, 24);
  const golden::Octave octave = golden::first_octave(image, 1 - zoom);
  const auto pixel = [&](int x, int y) { return image.pixels.at(static_cast<std::size_t>(y * image.width + x)); };

  golden::Plane source(octave.width(), octave.height());
  for (int y = 0; y < source.height(); ++y) {
    for (int x = 0; x < source.width(); ++x) {
      const auto pair = [&](int row) { return pixel(x / zoom, row) + pixel((x + zoom - 1) / zoom, row); };
      source.set(x, y, 64 * (pair(y / zoom) + pair((y + zoom - 1) / zoom)));
    }
  }
  CHECK(worst_error(octave.level(0), source, std::sqrt(1.6 * 1.6 - 0.25 * zoom * zoom), 0) < (zoom == 1 ? 1.2 : 0.1));
}

TEST_CASE("every level is the Gaussian of the one below, and nearly so where an edge repeats") {
  // At an even width, the column that repeats is the last but one.
  const auto [width, edge_error] = GENERATE(table<int, double>({{41, 2}, {40, 12}}));
  const golden::Octave octave = golden::first_octave(black_and_white_noise(width, 50), 0);
  const auto variance = [](int level) { return std::pow(1.6 * std::exp2(level / 3.0), 2); };
  for (int level = 1; level < golden::kLevels; ++level) {
    CAPTURE(level);
    const double sigma = std::sqrt(variance(level) - variance(level - 1));
    CHECK(worst_error(octave.level(level), octave.level(level - 1), sigma, 8) < 0.07);
    CHECK(worst_error(octave.level(level), octave.level(level - 1), sigma, 0) < edge_error);
  }
}

TEST_CASE("the last difference is that of the level that is never made") {
  const golden::Octave octave = golden::first_octave(black_and_white_noise(64, 64), 0);
  const golden::Plane& below = octave.levels.back();
  const double sigma = 1.6 * std::sqrt(std::exp2(10 / 3.0) - std::exp2(8 / 3.0));
  double worst = 0;
  double largest = 0;
  for (int y = 16; y < 48; ++y) {
    for (int x = 16; x < 48; ++x) {
      const double exact = exactly_blurred(below, sigma, x, y) - below.at(x, y);
      worst = std::max(worst, std::abs(octave.last_difference.at(x, y) - exact));
      largest = std::max(largest, std::abs(exact));
    }
  }
  CHECK(worst < 0.06 * largest);
}

TEST_CASE("a gradient has the angle and length of the central differences") {
  // In grey levels / 256: from two grey levels up to the steepest edge that a level can have.
  const double length = GENERATE(512, 2000, 26000);
  double worst_angle = 0;
  double worst_length = 0;
  for (int degrees = 0; degrees < 360; ++degrees) {
    const double angle = degrees * std::numbers::pi / 180;
    golden::Plane level(4, 4);
    const auto along = [&](int x, int y) { return (x - 2) * std::cos(angle) + (y - 2) * std::sin(angle); };
    for (const auto& [x, y] : {std::pair{1, 2}, {3, 2}, {2, 1}, {2, 3}}) {
      level.set(x, y, static_cast<int>(std::lround(32768 + length / 2 * along(x, y))));
    }
    const int sample = gradient_map(level).samples.at(1, 1);
    const double turns = (sample & golden::GradientMap::kAngleMask) / 65536.0;
    worst_angle = std::max(worst_angle, std::abs(std::remainder(360 * turns - degrees, 360)));
    worst_length = std::max(worst_length, std::abs((sample & golden::GradientMap::kMagnitudeMask) - length / 52));
  }
  CAPTURE(length);
  CHECK(worst_angle < 360.0 / 128);
  CHECK(worst_length < 1 + 0.01 * length / 52);
}

TEST_CASE("the steepest edge in any direction stays inside the table of reciprocals") {
  const int first_octave = GENERATE(-1, 0);
  const int side = first_octave < 0 ? 34 : 66;
  for (const double slope : {0.0, 0.4, 0.8, 1.0, -1.0}) {
    const int middle = side / 2;
    const Image edge = painted(side, side, [&](int x, int y) { return x - middle > slope * (y - middle) ? 255 : 0; });
    const golden::Octave octave = golden::first_octave(edge, first_octave);
    const golden::Plane& level = octave.level(1);
    int steepest = 0;
    for (int x = 1; x < 63; ++x) {
      const int dx = level.at(x + 1, 32) - level.at(x - 1, 32);
      steepest = std::max(steepest, std::abs(dx) + std::abs(level.at(x, 33) - level.at(x, 31)));
    }
    CHECK(steepest < 0.6 * 65536);
  }
}

}  // namespace
}  // namespace twistor::test
