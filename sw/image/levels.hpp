// Which samples of a stored image are black and white. docs/use/images.md has the rule.
#pragma once

#include <vector>

#include "image/deep_image.hpp"
#include "image/image.hpp"
#include "image/stored_image.hpp"

namespace twistor {

// Both take the options' levels if they have any, and else note their own choice where the user should know of it.
// A sample that is not a number becomes black.
std::vector<Image> to_planes(const StoredImage& image, const ReadOptions& options);

// In grey, with one choice for all, so that equal light stays equal among them.
std::vector<DeepImage> to_measurement(std::vector<StoredImage> images, const ReadOptions& options);

}  // namespace twistor
