#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

// 131072 / (the middle of the cell of 32 that holds the value).
int reciprocal(int value) {
  const int cell = value / 32;
  return std::min(65535, nearest(131072 / (cell + 0.5)));
}

// atan t is within 0.004 of t (pi / 4 + 0.273 (1 - t)). Takes t / 32768, gives turns / 65536.
int octant_angle(int tangent) { return scaled(22078 + scaled(tangent, -11388), tangent); }

int gradient_sample(int dx, int dy) {
  const int larger = std::max(magnitude(dx), magnitude(dy));
  const int smaller = std::min(magnitude(dx), magnitude(dy));
  const int folded = octant_angle(saturated((Wide{2} * smaller * reciprocal(larger)) >> 8));

  // The length is larger + smaller tan(angle / 2), and that tangent is nearly linear. One unit is 52 / 256 grey levels.
  const int length = rounded(Wide{1260} * larger + Wide{2068} * scaled(Wide{2} * smaller, folded), 16);

  // Mirror back across the diagonal and the axes.
  int angle = folded;
  if (magnitude(dx) < magnitude(dy)) {
    angle = 0x3fff - angle;
  }
  if (dx < 0) {
    angle = 0x7fff - angle;
  }
  if (dy < 0) {
    angle = 0xffff - angle;
  }
  return ((angle + 256) & GradientMap::kAngleMask) | std::min(length, GradientMap::kMagnitudeMask);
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
