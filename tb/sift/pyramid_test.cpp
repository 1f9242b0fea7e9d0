// The golden model's filters against the Gaussian itself, in floating point and without any cut.

#include <algorithm>
#include <cmath>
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

TEST_CASE("every level is the Gaussian of the one below to a tenth of a grey level, up to the edges") {
  std::mt19937 random(GENERATE(1U, 2U));
  const golden::Octave octave =
      golden::first_octave(painted(40, 50, [&](int, int) { return 255 * (random() % 2); }), 0);
  const auto variance = [](int level) { return std::pow(golden::kBaseSigma * std::exp2(level / 3.0), 2); };

  for (int level = 1; level < golden::kLevels; ++level) {
    const double sigma = std::sqrt(variance(level) - variance(level - 1));
    double worst = 0;
    for (int y = 0; y < octave.height(); ++y) {
      for (int x = 0; x < octave.width(); ++x) {
        const double error = octave.level(level).at(x, y) - exactly_blurred(octave.level(level - 1), sigma, x, y);
        worst = std::max(worst, std::abs(error) / 256);
      }
    }
    CAPTURE(level);
    CHECK(worst < 0.1);
  }
}

}  // namespace
}  // namespace twistor::test
