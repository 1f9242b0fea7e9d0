#include <numeric>

#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

constexpr double kCameraSigma = 0.5;

int radius_of(double sigma) { return static_cast<int>(std::ceil(3 * sigma)); }

// Rounds the weights to taps that add up to exactly 65536. The middle one takes what is left.
std::vector<int> rounded_taps(const std::vector<double>& weights) {
  std::vector<int> taps(weights.size());
  std::ranges::transform(weights, taps.begin(), [](double weight) { return nearest(65536 * weight); });
  taps[taps.size() / 2] += 65536 - std::accumulate(taps.begin(), taps.end(), 0);
  return taps;
}

std::vector<int> gaussian_taps(double sigma) {
  std::vector<double> bell;
  for (int k = -radius_of(sigma); k <= radius_of(sigma); ++k) {
    bell.push_back(std::exp(-k * k / (2 * sigma * sigma)));
  }
  const double area = std::accumulate(bell.begin(), bell.end(), 0.0);
  for (double& height : bell) height /= area;
  return rounded_taps(bell);
}

// Only seven of these taps are not zero, and they have the Gaussian's moments up to the sixth.
std::vector<int> sparse_taps(double sigma) {
  const int radius = radius_of(sigma);
  const int spacing = (radius + 2) / 3;
  const std::array offsets{spacing, 2 * spacing, radius};
  const auto square = [&](std::size_t n) { return std::pow(offsets.at(n % offsets.size()) / sigma, 2); };

  std::vector<double> weights(2 * static_cast<std::size_t>(radius) + 1);
  const auto middle = weights.begin() + radius;
  for (std::size_t n = 0; n < offsets.size(); ++n) {
    const double a = square(n);
    const double b = square(n + 1);
    const double c = square(n + 2);
    middle[offsets[n]] = middle[-offsets[n]] = (15 - 3 * (b + c) + b * c) / (2 * a * (a - b) * (a - c));
  }
  return rounded_taps(weights);
}

// Filters around (x, y) along (step_x, step_y). Edges repeat the last pixel.
int filtered(const Plane& source, const std::vector<int>& taps, int x, int y, int step_x, int step_y) {
  Wide sum = 0;
  int k = -static_cast<int>(taps.size() / 2);
  for (const Wide tap : taps) {
    sum += tap * source.at(std::clamp(x + k * step_x, 0, source.width() - 1),
                           std::clamp(y + k * step_y, 0, source.height() - 1));
    ++k;
  }
  return rounded(sum, 16);
}

// Down, then across. Sparse taps are as good as all where the source is smooth: that is, once it has more than the base
// blur, and where they stay clear of the crease that a repeated edge makes.
Plane blurred(const Plane& source, double from_sigma, double to_sigma) {
  const double sigma = std::sqrt(to_sigma * to_sigma - from_sigma * from_sigma);
  const int radius = radius_of(sigma);
  const std::vector<int> taps = gaussian_taps(sigma);
  const std::vector<int> inner_taps = from_sigma > kBaseSigma ? sparse_taps(sigma) : taps;

  Plane between(source.width(), source.height());
  Plane result(source.width(), source.height());
  for (int y = 0; y < source.height(); ++y) {
    const bool is_inner = y >= radius && y < source.height() - radius;
    for (int x = 0; x < source.width(); ++x)
      between.set(x, y, filtered(source, is_inner ? inner_taps : taps, x, y, 0, 1));
    for (int x = 0; x < source.width(); ++x) result.set(x, y, filtered(between, taps, x, y, 1, 0));
  }
  return result;
}

double level_sigma(std::size_t level) { return kBaseSigma * std::exp2(static_cast<double>(level) / kScales); }

Octave octave_from(Plane base, int number) {
  Octave octave{.number = number, .levels = {std::move(base)}};
  for (std::size_t level = 1; level < kLevels; ++level) {
    octave.levels[level] = blurred(octave.levels[level - 1], level_sigma(level - 1), level_sigma(level));
  }
  return octave;
}

Plane widened(const Image& image) {
  Plane result(image.width, image.height);
  auto pixel = image.pixels.begin();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      result.set(x, y, 256 * *pixel++);
    }
  }
  return result;
}

// Pixel x goes to 2x, with averages in between.
Plane doubled(const Plane& source) {
  Plane result(2 * source.width() - 1, 2 * source.height() - 1);
  for (int y = 0; y < result.height(); ++y) {
    for (int x = 0; x < result.width(); ++x) {
      const auto pair = [&](int row) { return source.at(x / 2, row) + source.at((x + 1) / 2, row); };
      result.set(x, y, (pair(y / 2) + pair((y + 1) / 2)) / 4);
    }
  }
  return result;
}

Plane halved(const Plane& source) {
  Plane result((source.width() + 1) / 2, (source.height() + 1) / 2);
  for (int y = 0; y < result.height(); ++y) {
    for (int x = 0; x < result.width(); ++x) {
      result.set(x, y, source.at(2 * x, 2 * y));
    }
  }
  return result;
}

}  // namespace

Octave first_octave(const Image& image, int number) {
  if (number < 0) {
    return octave_from(blurred(doubled(widened(image)), 2 * kCameraSigma, kBaseSigma), number);
  }
  return octave_from(blurred(widened(image), kCameraSigma, kBaseSigma), number);
}

Octave next_octave(const Octave& octave) { return octave_from(halved(octave.level(kScales)), octave.number + 1); }

}  // namespace twistor::sift::golden
