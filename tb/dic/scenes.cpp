#include "scenes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace twistor::test {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

// Within -1..1, and the same on every platform.
double hashed(double column, double row, unsigned seed) {
  auto bits = static_cast<std::uint64_t>(std::llround(column) * 73856093 + std::llround(row) * 19349663007 + seed);
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
  return std::ldexp(static_cast<double>(bits >> 32), -31) - 1;
}

}  // namespace

Pattern speckle(double grain, unsigned seed) {
  return [grain, seed](double x, double y) {
    constexpr int kCells = 6;
    const double across = x / (1.5 * grain);
    const double down = y / (1.5 * grain);
    const double first_column = std::floor(across) - 2;
    const double first_row = std::floor(down) - 2;
    const auto bell = [](double cells) { return std::exp(-1.125 * cells * cells); };
    std::array<double, kCells> bells{};
    for (int i = 0; i < kCells; ++i) bells.begin()[i] = bell(first_column + i - across);
    double sum = 0;
    for (int j = 0; j < kCells; ++j) {
      double along = 0;
      for (int i = 0; i < kCells; ++i) along += bells.begin()[i] * hashed(first_column + i, first_row + j, seed);
      sum += along * bell(first_row + j - down);
    }
    return 50 * sum;
  };
}

Pattern stripes(double pitch, double degrees) {
  return [=](double x, double y) {
    return 50 * std::cos(360 * kDegree * (x * std::cos(degrees * kDegree) + y * std::sin(degrees * kDegree)) / pitch);
  };
}

dic::Motion turn(double degrees, double u, double v) {
  const double cosine = std::cos(degrees * kDegree);
  const double sine = std::sin(degrees * kDegree);
  return {u, v, cosine - 1, -sine, sine, cosine - 1};
}

DeepImage Scene::picture(const Pattern& shown, unsigned seed) const {
  const double top = (1 << bits) - 1;
  DeepImage image{width, height, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double error = noise * (hashed(x, y, 1000 * seed) + hashed(y, x, 1001 * seed) + hashed(-x, y, 1002 * seed));
      const double grey = std::clamp(128 + contrast * shown(x, y) + error, 0.0, 255.0);
      image.pixels.push_back(static_cast<std::uint16_t>(std::lround(std::round(grey / 255 * top) / top * 65535)));
    }
  }
  return image;
}

Pattern Scene::moved() const {
  return [*this](double x, double y) {
    const double determinant = (1 + motion.ux) * (1 + motion.vy) - motion.uy * motion.vx;
    const double across = x - width / 2.0 - motion.u;
    const double down = y - height / 2.0 - motion.v;
    return pattern(width / 2.0 + ((1 + motion.vy) * across - motion.uy * down) / determinant,
                   height / 2.0 + ((1 + motion.ux) * down - motion.vx * across) / determinant);
  };
}

Score score(const Scene& scene, const dic::Field& field) {
  Score total;
  for (const dic::FieldPoint& point : field.points) {
    const dic::Motion truth = scene.motion_at(point.x, point.y);
    const double x = point.x + truth.u;
    const double y = point.y + truth.v;
    if (std::min({x, y, scene.width - 1 - x, scene.height - 1 - y}) >= 3) ++total.in_view;
    if (!point.converged()) continue;
    ++total.converged;
    total.worst = std::max(total.worst, std::hypot(point.motion.u - truth.u, point.motion.v - truth.v));
  }
  return total;
}

}  // namespace twistor::test
