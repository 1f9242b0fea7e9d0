// From an image to its keypoints, on any engine.
#pragma once

#include <vector>

#include "features/keypoint.hpp"
#include "programs/sift/host.hpp"

namespace twistor {

struct ExtractOptions {
  sift::Options sift{};
  Image mask{};            // empty, or of the size of the image as it is given
  int max_image_size = 0;  // an image with a longer side is shrunk to this first; 0 shrinks none
};

// One image on its way through a session, in the steps of a FrameWork.
class Extraction {
 public:
  // Throws std::invalid_argument, naming what is out of range.
  Extraction(const Image& image, const ExtractOptions& options);

  [[nodiscard]] std::vector<Buffer> inputs() const { return {pixels_, mask_pixels_}; }
  void run(Session& session);

  // Once it has run. They are in the pixels of the image as it is given.
  [[nodiscard]] std::vector<Keypoint> keypoints(Session& session) const;

 private:
  sift::Options options_;
  Image image_;
  Image mask_;
  double across_;  // given pixels for each of image_
  double down_;
  Buffer pixels_;
  Buffer mask_pixels_;
  Buffer records_;
};

// All of that for one image.
std::vector<Keypoint> extract_keypoints(Session& session, const Image& image, const ExtractOptions& options);

// The image and the mask that the detector sees. An image must have the size of the mask, if there is one.
Image working_image(const Image& image, const ExtractOptions& options);
Image working_mask(const ExtractOptions& options);

}  // namespace twistor
