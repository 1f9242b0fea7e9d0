#pragma once

#include <span>
#include <vector>

#include "image/canvas.hpp"
#include "programs/sift/sift.hpp"

namespace twistor {

using sift::Descriptor;

// A feature in the input image's pixels: (0, 0) is the centre of the top-left one, and y points down.
struct Keypoint {
  double x = 0;
  double y = 0;
  double sigma = 0;
  double angle = 0;     // atan2(dI/dy, dI/dx) in radians
  double response = 0;  // the difference of Gaussians, of full scale; the text formats do not keep it
  Descriptor descriptor{};
};

Keypoint to_keypoint(const sift::Feature& feature);
std::vector<Keypoint> to_keypoints(std::span<const sift::Feature> features);
std::vector<Descriptor> descriptors_of(std::span<const Keypoint> keypoints);

// The image with a circle for each keypoint's scale, and a radius for its angle.
Canvas draw_keypoints(const Image& image, std::span<const Keypoint> keypoints);

}  // namespace twistor
