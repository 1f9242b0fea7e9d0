#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

// With sum = |dx| + |dy| and lean = (|dx| - |dy|) / sum, the angle in the first quadrant is pi / 4 - atan(lean), and
// the length is sum sqrt((1 + lean^2) / 2). Both are close to polynomials in the lean. The scales of the sum and the
// lean are those at which these polynomials need no further factor.
constexpr int kSumScale = 955;  // / 65536
constexpr int kLeanUnit = 2548;
constexpr int kAngleTerm = 511;
constexpr int kLengthTerm = 241;
constexpr int kTurn = 128;

int reciprocal(int sum) { return rounded(kLeanUnit * kSumScale / std::max(sum, 1), 6); }

// The length's unit is 52 / 256 grey levels.
int gradient_sample(int dx, int dy) {
  // One number serves twice. Modulo a turn it is the diagonal on this side of the y axis. As a fraction of 65536 it is
  // nearly a quarter with the sign of dx, and so mirrors the lean.
  const int diagonal = dx < 0 ? 3 * kTurn / 8 - 16384 : kTurn / 8 + 16384;
  const int sum = scaled(std::abs(dx) + std::abs(dy), kSumScale);
  const int excess = scaled(std::abs(dx) - std::abs(dy), diagonal);
  const int lean = rounded(Wide{excess} * reciprocal(sum), 8);
  const int square = scaled(lean, lean);
  const int length = rounded(Wide{square + kLengthTerm} * sum, 8);
  const int angle = (diagonal + scaled(square - kAngleTerm, lean)) * (dy < 0 ? -1 : 1);
  return (angle * (65536 / kTurn) & GradientMap::kAngleMask) | std::min(length, GradientMap::kMagnitudeMask);
}

}  // namespace

GradientMap gradient_map(const Plane& level) {
  Plane samples(level.width() / 2, level.height() / 2);
  for (int y = 2; y + 1 < level.height(); y += 2) {
    for (int x = 2; x + 1 < level.width(); x += 2) {
      const int dx = level.at(x + 1, y) - level.at(x - 1, y);
      const int dy = level.at(x, y + 1) - level.at(x, y - 1);
      samples.set(x / 2, y / 2, gradient_sample(dx, dy));
    }
  }
  return {std::move(samples)};
}

}  // namespace twistor::sift::golden
