#pragma once

#include "image/image.hpp"

namespace twistor {

// The image with its longer side at most `max_side`. Each new pixel is the mean of the area that it covers, so pixel
// x of it has its centre at (x + 0.5) * image.width / width - 0.5 of the original.
Image shrink(const Image& image, int max_side);

}  // namespace twistor
