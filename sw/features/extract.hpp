// From an image to its keypoints, on any engine.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "engine/engine.hpp"
#include "features/keypoint.hpp"
#include "image/read_options.hpp"
#include "programs/sift/host.hpp"

namespace twistor {

struct ExtractOptions {
  sift::Options sift;      // its mask has the size of the image as it is given
  int max_image_size = 0;  // an image with a longer side is shrunk to this first; 0 shrinks none
};

// Takes one image after another through the steps of a FrameSteps, on one device. After a run has failed, the next
// opens the device anew.
class Extractor {
  struct Session;

 public:
  // One image on its way. Making it throws std::invalid_argument, naming what is out of range.
  class Frame {
   public:
    Frame(const Image& image, const ExtractOptions& options);

    // Once it has run. They are in the pixels of the image as it is given.
    std::vector<Keypoint> fetch_keypoints(Stats& stats) const;

   private:
    friend Extractor;

    sift::Options options_;
    Image image_;
    double across_;  // given pixels for each of image_
    double down_;
    twistor_sift_job job_;
    std::shared_ptr<Session> session_;  // none for the golden model
    sift::Runner::Run run_;
  };

  explicit Extractor(engine::Engine engine) : engine_(std::move(engine)) {}

  bool send_ahead(const Frame& frame);
  void run(Frame& frame, const Meanwhile& meanwhile = {});

 private:
  engine::Engine engine_;
  std::shared_ptr<Session> session_;
};

// All of that for one image.
std::vector<Keypoint> extract_keypoints(const engine::Engine& engine, const Image& image, const ExtractOptions& options,
                                        Stats& stats);

// The image and the mask that the detector sees. An image must have the size of the mask, if there is one.
Image working_image(const Image& image, const ExtractOptions& options);
sift::Options working_options(const ExtractOptions& options);

}  // namespace twistor
