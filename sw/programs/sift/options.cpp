#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "device/arguments.hpp"
#include "programs/sift/sift.hpp"

namespace twistor::sift {

void check(const Image& image, const Options& options, const Image& mask) {
  if (image.width < 1 || image.height < 1 || image.width > kMaxImageSide || image.height > kMaxImageSide) {
    throw std::invalid_argument(
        fmt::format("the image is {}x{}, and each side must be 1 to {}", image.width, image.height, kMaxImageSide));
  }
  if (!mask.pixels.empty() && (mask.width != image.width || mask.height != image.height)) {
    throw std::invalid_argument(fmt::format("the mask is {}x{}, and must have the image's size, {}x{}", mask.width,
                                            mask.height, image.width, image.height));
  }
  check_options(options);
}

Thresholds thresholds_of(const Options& options) {
  const double ratio = options.edge_ratio;
  const double contrast = options.contrast_threshold * 255 * 256;
  return {.candidate = static_cast<int>(std::lround(0.8 * contrast)),
          .contrast = static_cast<int>(std::lround(contrast)),
          .edge = static_cast<int>(std::lround(65536 * 4 * ratio / ((ratio + 1) * (ratio + 1))))};
}

}  // namespace twistor::sift
