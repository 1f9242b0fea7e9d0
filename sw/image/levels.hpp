// Which samples of a stored image are black and white. docs/use/images.md has the rule.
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
  std::string note = {};       // for the user, if there is something to know
};

// For finding features, where contrast counts for more than the extremes.
ChosenLevels choose_contrast_levels(const StoredImage& image);

// One choice for all images of a measurement, so that equal light stays equal among them.
ChosenLevels choose_levels(std::span<const StoredImage> images);

// A sample that is not a number becomes black.
Image to_bytes(const StoredImage& image, const Levels& levels, std::size_t plane = 0);
DeepImage to_deep(const StoredImage& image, const Levels& levels, std::size_t plane = 0);

}  // namespace twistor
