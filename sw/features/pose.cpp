#include "features/pose.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace twistor {
namespace {

constexpr int kMaxSteps = 50;
constexpr std::size_t kUnknowns = 6;  // a small turn, and a shift

using Row = std::array<double, kUnknowns + 1>;  // with the residual last
using Normal = std::array<Row, kUnknowns + 1>;

Vector3 operator+(const Vector3& a, const Vector3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
Vector3 operator*(const Vector3& a, double scale) { return {a[0] * scale, a[1] * scale, a[2] * scale}; }
double dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Vector3 turned(const Vector3& point, const Vector3& rotation) {
  const double angle = std::sqrt(dot(rotation, rotation));
  if (angle == 0) return point;
  const Vector3 axis = rotation * (1 / angle);
  return point * std::cos(angle) + cross(axis, point) * std::sin(angle) +
         axis * (dot(axis, point) * (1 - std::cos(angle)));
}

// The object's x and y axes and its origin, as the camera has them.
struct Placement {
  Vector3 across{};
  Vector3 down{};
  Vector3 origin{};
};

// By way of a quaternion, whose products with its own largest part lose no precision.
Vector3 rotation_of(const Placement& placement) {
  const auto [x, y, z] = std::array{placement.across, placement.down, cross(placement.across, placement.down)};
  const std::array<std::array<double, 4>, 4> products{
      {{1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
       {y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]},
       {z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
       {x[1] - y[0], z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]}}};
  std::size_t largest = 0;
  for (std::size_t k = 1; k < products.size(); ++k) {
    if (products[k][k] > products[largest][largest]) largest = k;
  }
  const auto [real, i, j, k] = products[largest];
  const double sine = std::hypot(i, j, k);
  if (sine == 0) return {};
  return Vector3{i, j, k} * (std::remainder(2 * std::atan2(sine, real), 2 * std::numbers::pi) / sine);
}

// About `middle`, the homography's slopes fix the object's tilt from the line of sight, but not to which side.
std::array<Placement, 2> first_guesses(const Homography& homography, Point middle, const Camera& camera) {
  std::array<Vector3, 3> columns{};
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const double depth = homography[2][k];
    columns[k] = {(homography[0][k] - camera.principal_point.x * depth) / camera.focal_length,
                  (homography[1][k] - camera.principal_point.y * depth) / camera.focal_length, depth};
  }
  const Vector3 centre = columns[0] * middle.x + columns[1] * middle.y + columns[2];
  const double front = centre[2] < 0 ? -1 : 1;
  const Vector3 sight = centre * (1 / std::sqrt(dot(centre, centre)));
  const Vector3 a = columns[0] + sight * -dot(columns[0], sight);
  const Vector3 b = columns[1] + sight * -dot(columns[1], sight);
  const double longest = (dot(a, a) + dot(b, b)) / 2 + std::hypot((dot(a, a) - dot(b, b)) / 2, dot(a, b));
  const double scale = front / std::sqrt(longest);
  const double a_depth = std::sqrt(std::max(longest - dot(a, a), 0.0));
  const double b_depth = std::copysign(std::sqrt(std::max(longest - dot(b, b), 0.0)), -dot(a, b));
  const auto guess = [&](double side) {
    const Vector3 across = (a + sight * (side * a_depth)) * scale;
    const Vector3 down = (b + sight * (side * b_depth)) * scale;
    return Placement{across, down, centre * scale + across * -middle.x + down * -middle.y};
  };
  return {guess(1), guess(-1)};
}

// The last cell is the sum of the residuals' squares.
Normal normal_equations(const Placement& placement, std::span<const Correspondence> pairs, const Camera& camera) {
  Normal normal{};
  for (const Correspondence& pair : pairs) {
    const Vector3 arm = placement.across * pair.object.x + placement.down * pair.object.y;
    const Vector3 point = arm + placement.origin;
    const std::array seen{pair.frame.x - camera.principal_point.x, pair.frame.y - camera.principal_point.y};
    for (std::size_t axis = 0; axis < seen.size(); ++axis) {
      Vector3 slope{0, 0, -point[axis] / point[2] / point[2]};
      slope[axis] = 1 / point[2];
      const Vector3 turn = cross(arm, slope);
      const Row row{turn[0],
                    turn[1],
                    turn[2],
                    slope[0],
                    slope[1],
                    slope[2],
                    seen[axis] / camera.focal_length - point[axis] / point[2]};
      for (std::size_t i = 0; i < row.size(); ++i) {
        for (std::size_t j = 0; j < row.size(); ++j) normal[i][j] += row[i] * row[j];
      }
    }
  }
  return normal;
}

// A step of Levenberg and Marquardt.
Placement stepped(const Placement& placement, Normal normal, double damping) {
  for (std::size_t k = 0; k < kUnknowns; ++k) normal[k][k] *= 1 + damping;
  for (std::size_t k = 0; k < kUnknowns; ++k) {
    for (std::size_t i = 0; i < kUnknowns; ++i) {
      const double factor = i == k ? 0 : normal[i][k] / normal[k][k];
      for (std::size_t j = 0; j <= kUnknowns; ++j) normal[i][j] -= factor * normal[k][j];
    }
  }
  const auto step = [&](std::size_t k) { return normal[k][kUnknowns] / normal[k][k]; };
  const Vector3 turn{step(0), step(1), step(2)};
  return {turned(placement.across, turn), turned(placement.down, turn),
          placement.origin + Vector3{step(3), step(4), step(5)}};
}

}  // namespace

Vector3 Camera::ray(const Vector3& point) const {
  return {focal_length * point[0] + principal_point.x * point[2],
          focal_length * point[1] + principal_point.y * point[2], point[2]};
}

Vector3 Pose::moved(const Vector3& point) const { return turned(point, rotation) + translation; }

Pose fit_pose(std::span<const Correspondence> pairs, const Homography& homography, const Camera& camera) {
  Point middle{};
  const auto count = static_cast<double>(pairs.size());
  for (const Correspondence& pair : pairs)
    middle = {middle.x + pair.object.x / count, middle.y + pair.object.y / count};
  Pose best{};
  double least = std::numeric_limits<double>::infinity();
  for (Placement placement : first_guesses(homography, middle, camera)) {
    Normal normal = normal_equations(placement, pairs, camera);
    double damping = 1e-3;
    for (int step = 0; step < kMaxSteps; ++step) {
      const Placement next = stepped(placement, normal, damping);
      const Normal there = normal_equations(next, pairs, camera);
      const bool is_better = there.back().back() < normal.back().back();
      damping *= is_better ? 0.1 : 10;
      if (!is_better) continue;
      placement = next;
      normal = there;
    }
    if (normal.back().back() < least) {
      least = normal.back().back();
      best = {rotation_of(placement), placement.origin};
    }
  }
  return best;
}

}  // namespace twistor
