// Angles and descriptors, as the feature files hold them, against sections 5 and 6 of Lowe's "Distinctive Image
// Features from Scale-Invariant Keypoints" (IJCV 2004). The reference has no pyramid and no fixed point: it blurs the
// whole image to each feature's own scale, and takes every pixel.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <sstream>
#include <vector>

#include "features/key_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"

namespace twistor::test {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

using Bytes = std::array<double, 128>;
using Vector = std::complex<double>;  // x + iy, with y pointing down

struct StoredFeature {
  Vector place;
  double sigma = 0;
  double angle = 0;
  Bytes bytes{};
};

struct GradientAt {
  Vector offset;  // from the feature, in its sigmas
  Vector gradient;
};

// The conventions of docs/use/images.md.
std::vector<StoredFeature> stored_features(const std::vector<Keypoint>& keypoints, bool as_colmap) {
  std::istringstream text(as_colmap ? format_colmap(keypoints) : format_key(keypoints));
  std::size_t count = 0;
  std::size_t length = 0;
  text >> count >> length;
  std::vector<StoredFeature> features(count);
  for (StoredFeature& feature : features) {
    double first = 0;
    double second = 0;
    text >> first >> second >> feature.sigma >> feature.angle;
    for (double& byte : feature.bytes) text >> byte;
    feature.place = as_colmap ? Vector(first - 0.5, second - 0.5) : Vector(second, first);
    if (!as_colmap) feature.angle = -feature.angle;
  }
  REQUIRE(text.good());
  return features;
}

double gaussian(double distance, double deviation) {
  return std::exp(-distance * distance / (2 * deviation * deviation));
}

// Blurs each row, and returns the result transposed. The edge pixels repeat.
std::vector<double> blurred_and_transposed(const std::vector<double>& pixels, int width, double deviation) {
  const int radius = static_cast<int>(std::ceil(4 * deviation));
  std::vector<double> weights;
  for (int tap = -radius; tap <= radius; ++tap) weights.push_back(gaussian(tap, deviation));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);

  std::vector<double> result;
  for (int x = 0; x < width; ++x) {
    for (auto row = pixels.begin(); row != pixels.end(); row += width) {
      double sum = 0;
      for (int tap = x - radius; const double weight : weights) sum += weight * row[std::clamp(tap++, 0, width - 1)];
      result.push_back(sum / total);
    }
  }
  return result;
}

// The paper takes the image to have a blur of 0.5 already.
std::vector<GradientAt> gradients_around(const Image& image, const StoredFeature& feature) {
  const double deviation = std::sqrt(feature.sigma * feature.sigma - 0.25);
  const std::vector<double> level =
      blurred_and_transposed(blurred_and_transposed({image.pixels.begin(), image.pixels.end()}, image.width, deviation),
                             image.height, deviation);
  std::vector<GradientAt> gradients;
  for (std::ptrdiff_t y = 1; y < image.height - 1; ++y) {
    for (std::ptrdiff_t x = 1; x < image.width - 1; ++x) {
      const auto pixel = level.begin() + y * image.width + x;
      const Vector offset = (Vector(static_cast<double>(x), static_cast<double>(y)) - feature.place) / feature.sigma;
      if (std::abs(offset) > 11) continue;  // past the corners of the cells
      gradients.push_back({offset, {pixel[1] - pixel[-1], pixel[image.width] - pixel[-image.width]}});
    }
  }
  return gradients;
}

// A sample's share in the bin whose centre is this many bins away.
double share(double bins) { return std::max(0.0, 1 - std::abs(bins)); }

// The histogram of directions at any angle. Its bins are wide, which stands for the smoothing.
double votes_for(double angle, const std::vector<GradientAt>& gradients) {
  double votes = 0;
  for (const auto& [offset, gradient] : gradients) {
    if (std::abs(offset) > 4.5) continue;
    const double bins = std::remainder(std::arg(gradient) - angle, kTurn) / kTurn * 36;
    votes += std::abs(gradient) * gaussian(std::abs(offset), 1.5) * gaussian(bins, 2);
  }
  return votes;
}

void scale_to(double length, Bytes& values) {
  const double present = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  for (double& value : values) value *= length / present;
}

// 4x4 cells, each 3 sigmas wide, under a Gaussian of half their whole width.
Bytes reference_descriptor(double angle, const std::vector<GradientAt>& gradients) {
  Bytes values{};
  for (const auto& [offset, gradient] : gradients) {
    const Vector cell = offset * std::polar(1.0 / 3, -angle);
    const double direction = (angle - std::arg(gradient)) / kTurn * 8;
    const double weight = std::abs(gradient) * gaussian(std::abs(cell), 2);
    for (int row = 0; row < 4; ++row) {
      for (int column = 0; column < 4; ++column) {
        const double in_cell = weight * share(cell.imag() + 1.5 - row) * share(cell.real() + 1.5 - column);
        for (int k = 0; k < 8 && in_cell > 0; ++k) {
          values.at(static_cast<std::size_t>(32 * row + 8 * column + k)) +=
              in_cell * share(std::remainder(direction - k, 8));
        }
      }
    }
  }
  scale_to(1, values);
  for (double& value : values) value = std::min(value, 0.2);
  scale_to(512, values);
  return values;
}

double distance_between(const Bytes& first, const Bytes& second) {
  double sum = 0;
  for (std::size_t index = 0; index < first.size(); ++index) sum += std::pow(first.at(index) - second.at(index), 2);
  return std::sqrt(sum);
}

TEST_CASE("the files' angles and descriptors are those of Lowe's paper") {
  const auto [first_octave, root_sift, as_colmap] =
      GENERATE(table<int, bool, bool>({{-1, false, false}, {0, false, true}, {0, true, false}}));
  CAPTURE(first_octave, root_sift, as_colmap);
  const Image image = textured_image(96, 80);
  const std::vector<StoredFeature> features = stored_features(
      to_keypoints(sift::golden_features(image, {.first_octave = first_octave, .root_sift = root_sift})), as_colmap);
  REQUIRE(features.size() >= 30);

  std::vector<double> distances;
  std::size_t at_peaks = 0;
  for (const StoredFeature& feature : features) {
    const std::vector<GradientAt> gradients = gradients_around(image, feature);
    double most_votes = 0;
    for (int bin = 0; bin < 36; ++bin) most_votes = std::max(most_votes, votes_for(bin * kTurn / 36, gradients));
    if (votes_for(feature.angle, gradients) > 0.75 * most_votes) ++at_peaks;

    Bytes expected = reference_descriptor(feature.angle, gradients);
    if (root_sift) {
      for (double& value : expected) value = std::sqrt(value);
      scale_to(512, expected);
    }
    distances.push_back(distance_between(feature.bytes, expected));
    CHECK_THAT(distance_between(feature.bytes, {}), Catch::Matchers::WithinAbs(512, 8));
  }
  std::ranges::sort(distances);
  CHECK(at_peaks >= features.size() * 9 / 10);
  // The fixed-point method is about 30 away, and 80 at worst. Another feature's descriptor is some hundreds away.
  CHECK(distances[distances.size() / 2] < 45);
  CHECK(distances.back() < 130);
}

}  // namespace
}  // namespace twistor::test
