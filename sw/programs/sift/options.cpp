#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "programs/sift/sift.hpp"

namespace twistor::sift {

Thresholds checked_thresholds(const Image& image, const Options& options) {
  if (image.width < 1 || image.height < 1 || image.width > kMaxImageSide || image.height > kMaxImageSide) {
    throw std::invalid_argument(
        fmt::format("the image is {}x{}, and each side must be 1 to {}", image.width, image.height, kMaxImageSide));
  }
  const Image& mask = options.mask;
  if (!mask.pixels.empty() && (mask.width != image.width || mask.height != image.height)) {
    throw std::invalid_argument(fmt::format("the mask is {}x{}, and must have the image's size, {}x{}", mask.width,
                                            mask.height, image.width, image.height));
  }
  if (options.first_octave != -1 && options.first_octave != 0) {
    throw std::invalid_argument(fmt::format("the first octave is {}, and must be -1 or 0", options.first_octave));
  }
  if (std::isnan(options.contrast_threshold) || options.contrast_threshold < 0 || options.contrast_threshold > 0.5) {
    throw std::invalid_argument(
        fmt::format("the contrast threshold is {}, and must be 0 to 0.5", options.contrast_threshold));
  }
  const double ratio = options.edge_ratio;
  if (std::isnan(ratio) || ratio < 1 || ratio > 1000) {
    throw std::invalid_argument(fmt::format("the edge ratio is {}, and must be 1 to 1000", ratio));
  }
  const double contrast = options.contrast_threshold * 255 * 256;
  return {.candidate = static_cast<int>(std::lround(0.8 * contrast)),
          .contrast = static_cast<int>(std::lround(contrast)),
          .edge = static_cast<int>(std::lround(65536 * 4 * ratio / ((ratio + 1) * (ratio + 1))))};
}

}  // namespace twistor::sift
