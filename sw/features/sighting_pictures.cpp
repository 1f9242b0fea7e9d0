#include <algorithm>
#include <cmath>

#include "features/locate.hpp"

namespace twistor {
namespace {

constexpr std::array<Colour, 4> kOutlines{{{0, 255, 90}, {255, 80, 220}, {0, 220, 255}, {255, 140, 0}}};
constexpr std::array<Colour, 3> kAxes{{{255, 40, 40}, {40, 255, 40}, {60, 110, 255}}};
constexpr Colour kInlier{255, 214, 0};
constexpr double kInlierRadius = 2;

// Between two places, each times its depth and followed by that. What is behind the camera is left out.
void draw_segment(Canvas& canvas, Vector3 from, Vector3 to, Colour colour) {
  if (from[2] < to[2]) std::swap(from, to);
  if (from[2] <= 0) return;
  const double share = to[2] > 0 ? 1 : 0.999 * from[2] / (from[2] - to[2]);
  for (std::size_t k = 0; k < to.size(); ++k) to[k] = from[k] + share * (to[k] - from[k]);
  for (const Point nudge : {Point{-0.5, -0.5}, Point{0.5, -0.5}, Point{0.5, 0.5}, Point{-0.5, 0.5}}) {
    canvas.draw_line({from[0] / from[2] + nudge.x, from[1] / from[2] + nudge.y},
                     {to[0] / to[2] + nudge.x, to[1] / to[2] + nudge.y}, colour);
  }
}

void draw_outline(Canvas& canvas, const Sighting& sighting) {
  // The homography's inverse has a last row that gives 1 / depth at a place, and the inliers are in front.
  const Homography& h = sighting.homography;
  const auto nearness = [&](Point at) {
    return (h[1][0] * h[2][1] - h[1][1] * h[2][0]) * at.x + (h[0][1] * h[2][0] - h[0][0] * h[2][1]) * at.y +
           h[0][0] * h[1][1] - h[0][1] * h[1][0];
  };
  const auto ray = [&](std::size_t n) {
    const Point corner = sighting.corners[n % 4];
    const double depth = nearness(sighting.pairs.at(0).frame) / nearness(corner);
    return Vector3{corner.x * depth, corner.y * depth, depth};
  };
  for (std::size_t n = 0; n < 4; ++n)
    draw_segment(canvas, ray(n), ray(n + 1), kOutlines[sighting.object % kOutlines.size()]);
}

// Each is as long as an eighth of the frame would be at the object's distance.
void draw_axes(Canvas& canvas, const Pose& pose, const Camera& camera) {
  const auto [x, y, z] = pose.translation;
  const double length = std::hypot(x, y, z) * std::max(canvas.width(), canvas.height()) / 8 / camera.focal_length;
  for (std::size_t axis = 0; axis < kAxes.size(); ++axis) {
    Vector3 tip{};
    tip[axis] = length;
    draw_segment(canvas, camera.ray(pose.translation), camera.ray(pose.moved(tip)), kAxes[axis]);
  }
}

}  // namespace

Canvas draw_sightings(const Image& frame, const FrameSightings& seen) {
  Canvas canvas(frame.width, frame.height);
  canvas.draw_image(frame, 0, 0);
  for (const Sighting& sighting : seen.sightings) {
    if (!sighting.found) continue;
    for (const Correspondence& pair : sighting.pairs) canvas.draw_circle(pair.frame, kInlierRadius, kInlier);
    draw_outline(canvas, sighting);
    if (sighting.pose) draw_axes(canvas, *sighting.pose, seen.camera);
  }
  return canvas;
}

}  // namespace twistor
