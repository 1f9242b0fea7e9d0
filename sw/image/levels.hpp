// Which samples of a stored image are black and white. docs/images.md has the rule.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "image/deep_image.hpp"
#include "image/stored_image.hpp"

namespace twistor {

// In the file's own numbers. Samples beyond them are clipped.
struct Levels {
  double black = 0;
  double white = 0;
};

struct ChosenLevels {
  std::vector<Levels> levels;  // for each image
  bool is_stretched = false;
  std::string note = {};  // for the user, if they are not simply the files' full scale
};

// One choice for all of these images, so that equal light stays equal among them.
ChosenLevels choose_levels(std::span<const StoredImage> images);

// For finding features, where contrast counts for more than the extremes: a picture that is stretched loses its
// darkest and brightest 1%, as in a viewer.
ChosenLevels choose_contrast_levels(const StoredImage& image);

// A sample that is not a number becomes black.
Image to_bytes(const StoredImage& image, const Levels& levels, std::size_t plane = 0);
DeepImage to_deep(const StoredImage& image, const Levels& levels, std::size_t plane = 0);

}  // namespace twistor
