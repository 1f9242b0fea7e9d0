#include "features/extract.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "image/frames.hpp"
#include "image/shrink.hpp"
#include "programs/sift/host.hpp"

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
  const Image& mask = options.sift.mask;
  if (!mask.pixels.empty() && (mask.width != image.width || mask.height != image.height)) {
    throw std::invalid_argument(
        fmt::format("the mask is {}x{}, and the image {}x{}", mask.width, mask.height, image.width, image.height));
  }
  return options.max_image_size == 0 ? image : shrink(image, options.max_image_size);
}

sift::Options working_options(const ExtractOptions& options) {
  sift::Options working = options.sift;
  Image& mask = working.mask;
  // A shrunken pixel is open only if all that it covers are.
  if (!mask.pixels.empty()) mask = thresholded(working_image(thresholded(std::move(mask), 1), options), UINT8_MAX);
  return working;
}

std::vector<Keypoint> extract_keypoints(const engine::Engine& engine, const Image& image, const ExtractOptions& options,
                                        Stats& stats) {
  const sift::Options working = working_options(options);
  const Image small = working_image(image, options);
  const auto golden = [&] { return sift::golden_features(small, working); };
  const auto device = [&](Processor& processor, const Program& program, const RunOptions& run) {
    return sift::device_features(processor, program, small, working, run);
  };
  std::vector<Keypoint> keypoints = to_keypoints(engine.compute("sift", stats, golden, device));
  enlarge(keypoints, 1.0 * image.width / small.width, 1.0 * image.height / small.height);
  return keypoints;
}

Image read_mask(const std::filesystem::path& path, ReadOptions options) {
  InputStream input = naming_input(path, [&] { return InputStream(path); });
  // JPEG's black is not quite 0 near an edge.
  options.levels = input.start().starts_with("\xff\xd8") ? Levels{127, 128} : Levels{0, 1};
  options.as_shown = false;
  return thresholded(FrameReader(std::move(input), path, std::move(options)).only_image(), 1);
}

}  // namespace twistor
