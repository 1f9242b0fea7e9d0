// From an image to its keypoints, on any engine.
#pragma once

#include <filesystem>
#include <vector>

#include "engine/engine.hpp"
#include "features/keypoint.hpp"
#include "image/read_options.hpp"

namespace twistor {

struct ExtractOptions {
  sift::Options sift;      // its mask has the size of the image as it is given
  int max_image_size = 0;  // an image with a longer side is shrunk to this first; 0 shrinks none
};

// In the pixels of the image as it is given. Throws std::invalid_argument, naming what is out of range.
std::vector<Keypoint> extract_keypoints(const engine::Engine& engine, const Image& image, const ExtractOptions& options,
                                        Stats& stats);

// The image and the mask that the detector sees. An image must have the size of the mask, if there is one.
Image working_image(const Image& image, const ExtractOptions& options);
sift::Options working_options(const ExtractOptions& options);

// A mask's file, in stored pixels: 0 where its sample is 0, or in a JPEG dark, and 255 elsewhere.
Image read_mask(const std::filesystem::path& path, ReadOptions options);

}  // namespace twistor
