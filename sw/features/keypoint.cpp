#include "features/keypoint.hpp"

#include <cmath>
#include <numbers>

#include "isa/transformed.hpp"

namespace twistor {
namespace {

constexpr double kOffsetUnit = 1.0 / 16384;
constexpr double kSigmaUnit = 1.0 / 4096;
constexpr double kAngleUnit = 2 * std::numbers::pi / 65536;
constexpr double kResponseUnit = 1.0 / (255 * 256);

constexpr double kRadiusInSigmas = 2;
constexpr Colour kKeypointColour{255, 214, 0};

}  // namespace

Keypoint to_keypoint(const sift::Feature& feature) {
  return {
      .x = std::ldexp(feature.x + feature.x_offset * kOffsetUnit, feature.octave),
      .y = std::ldexp(feature.y + feature.y_offset * kOffsetUnit, feature.octave),
      .sigma = std::ldexp(feature.sigma * kSigmaUnit, feature.octave),
      .angle = static_cast<std::int16_t>(feature.angle) * kAngleUnit,
      .response = feature.contrast * kResponseUnit,
      .descriptor = feature.descriptor,
  };
}

std::vector<Keypoint> to_keypoints(std::span<const sift::Feature> features) {
  return transformed(features, to_keypoint);
}

std::vector<Descriptor> descriptors_of(std::span<const Keypoint> keypoints) {
  return transformed(keypoints, &Keypoint::descriptor);
}

Canvas draw_keypoints(const Image& image, std::span<const Keypoint> keypoints) {
  Canvas canvas(image.width, image.height);
  canvas.draw_image(image, 0, 0);
  for (const Keypoint& keypoint : keypoints) {
    const Point centre{keypoint.x, keypoint.y};
    const double radius = kRadiusInSigmas * keypoint.sigma;
    const Point tip{centre.x + radius * std::cos(keypoint.angle), centre.y + radius * std::sin(keypoint.angle)};
    canvas.draw_circle(centre, radius, kKeypointColour);
    canvas.draw_line(centre, tip, kKeypointColour);
  }
  return canvas;
}

}  // namespace twistor
