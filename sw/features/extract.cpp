#include "features/extract.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "image/image.hpp"

namespace twistor {
namespace {

// White where the mask is at least `least`.
Image thresholded(Image mask, int least) {
  for (std::uint8_t& pixel : mask.pixels) pixel = pixel >= least ? UINT8_MAX : 0;
  return mask;
}

void enlarge(std::vector<Keypoint>& keypoints, double across, double down) {
  for (Keypoint& keypoint : keypoints) {
    keypoint.x = (keypoint.x + 0.5) * across - 0.5;
    keypoint.y = (keypoint.y + 0.5) * down - 0.5;
    keypoint.sigma *= std::sqrt(across * down);
  }
}

}  // namespace

Image working_image(const Image& image, const ExtractOptions& options) {
  if (options.max_image_size < 0) throw std::invalid_argument("the largest image size is negative");
  const Image& mask = options.mask;
  if (!mask.pixels.empty() && (mask.width != image.width || mask.height != image.height)) {
    throw std::invalid_argument(
        fmt::format("the mask is {}x{}, and the image {}x{}", mask.width, mask.height, image.width, image.height));
  }
  return options.max_image_size == 0 ? image : shrink(image, options.max_image_size);
}

// A shrunken pixel is open only if all that it covers are.
Image working_mask(const ExtractOptions& options) {
  if (options.mask.pixels.empty()) return {};
  return thresholded(working_image(thresholded(options.mask, 1), options), UINT8_MAX);
}

Extraction::Extraction(const Image& image, const ExtractOptions& options)
    : options_(options.sift),
      image_(working_image(image, options)),
      mask_(working_mask(options)),
      across_(1.0 * image.width / image_.width),
      down_(1.0 * image.height / image_.height),
      pixels_(sift::buffer_of(image_)),
      mask_pixels_(sift::buffer_of(mask_)) {
  sift::check(image_, options_, mask_);
}

void Extraction::run(Session& session) {
  if (session.is_golden()) return;
  records_ = sift::records_in(session.run("sift", sift::arguments_for(pixels_, options_, mask_pixels_)));
}

std::vector<Keypoint> Extraction::keypoints(Session& session) const {
  std::vector<Keypoint> keypoints = to_keypoints(session.is_golden() ? sift::golden_features(image_, options_, mask_)
                                                                     : sift::read_features(session, records_));
  enlarge(keypoints, across_, down_);
  return keypoints;
}

std::vector<Keypoint> extract_keypoints(Session& session, const Image& image, const ExtractOptions& options) {
  Extraction extraction(image, options);
  extraction.run(session);
  return extraction.keypoints(session);
}

}  // namespace twistor
