// Where a flat object lies before a camera, in OpenCV's terms: x is to the right, y down and z away.
#pragma once

#include <array>
#include <span>

#include "image/canvas.hpp"

namespace twistor {

using Vector3 = std::array<double, 3>;
using Homography = std::array<Vector3, 3>;

struct Correspondence {
  Point object;
  Point frame;
};

// A pinhole, in pixels.
struct Camera {
  double focal_length = 0;
  Point principal_point{};

  // A point's place in the frame times its depth, and then that depth.
  [[nodiscard]] Vector3 ray(const Vector3& point) const;
};

// Takes the object's points to the camera's.
struct Pose {
  Vector3 rotation{};  // its axis, times its angle in radians
  Vector3 translation{};

  [[nodiscard]] Vector3 moved(const Vector3& point) const;
};

// The pose that shows the object's points, at z = 0, closest to their places by least squares. `homography` is about
// the same map, and gives the start.
Pose fit_pose(std::span<const Correspondence> pairs, const Homography& homography, const Camera& camera);

}  // namespace twistor
