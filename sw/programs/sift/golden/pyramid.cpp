#include <numeric>

#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

constexpr double kCameraSigma = 0.5;

// Taps from -3 sigma to 3 sigma that add up to exactly 65536.
std::vector<int> gaussian_taps(double sigma) {
  const int radius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<double> bell;
  for (int k = -radius; k <= radius; ++k) {
    bell.push_back(std::exp(-k * k / (2 * sigma * sigma)));
  }
  const double area = std::accumulate(bell.begin(), bell.end(), 0.0);
  std::vector<int> taps(bell.size());
  std::ranges::transform(bell, taps.begin(), [&](double height) { return nearest(65536 * height / area); });
  taps[taps.size() / 2] += 65536 - std::accumulate(taps.begin(), taps.end(), 0);
  return taps;
}

// Filters along (step_x, step_y). Edges repeat the last pixel.
Plane filtered(const Plane& source, const std::vector<int>& taps, int step_x, int step_y) {
  Plane result(source.width(), source.height());
  for (int y = 0; y < source.height(); ++y) {
    for (int x = 0; x < source.width(); ++x) {
      Wide sum = 0;
      int k = -static_cast<int>(taps.size() / 2);
      for (const Wide tap : taps) {
        sum += tap * source.at(std::clamp(x + k * step_x, 0, source.width() - 1),
                               std::clamp(y + k * step_y, 0, source.height() - 1));
        ++k;
      }
      result.set(x, y, rounded(sum, 16));
    }
  }
  return result;
}

Plane blurred(const Plane& source, double from_sigma, double to_sigma) {
  const std::vector<int> taps = gaussian_taps(std::sqrt(to_sigma * to_sigma - from_sigma * from_sigma));
  return filtered(filtered(source, taps, 0, 1), taps, 1, 0);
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
