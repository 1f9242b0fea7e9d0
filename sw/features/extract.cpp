#include "features/extract.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "image/shrink.hpp"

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

struct Extractor::Session {
  Session(const engine::Engine& engine, const Program& program)
      : device(engine.make_device(program)), processor(*device), runner(processor, program, engine.run_options()) {}

  std::unique_ptr<Device> device;
  Processor processor;
  sift::Runner runner;
};

Extractor::Frame::Frame(const Image& image, const ExtractOptions& options)
    : options_(working_options(options)),
      image_(working_image(image, options)),
      across_(1.0 * image.width / image_.width),
      down_(1.0 * image.height / image_.height),
      job_(sift::job_for(image_, options_)) {}

std::vector<Keypoint> Extractor::Frame::fetch_keypoints(Stats& stats) const {
  if (session_) stats.run = run_.stats;
  std::vector<Keypoint> keypoints =
      to_keypoints(session_ ? sift::read_features(session_->processor, run_.job, run_.count)
                            : sift::golden_features(image_, options_));
  enlarge(keypoints, across_, down_);
  return keypoints;
}

bool Extractor::send_ahead(const Frame& frame) {
  return session_ && session_->runner.send_ahead(frame.job_, frame.image_, frame.options_.mask);
}

void Extractor::run(Frame& frame, const Meanwhile& meanwhile) {
  if (engine_.is("golden")) return;
  try {
    if (!session_) session_ = std::make_shared<Session>(engine_, builtin_program("sift"));
    frame.run_ = session_->runner.run(frame.job_, frame.image_, frame.options_.mask, meanwhile);
    frame.session_ = session_;
  } catch (...) {
    session_.reset();
    throw;
  }
}

std::vector<Keypoint> extract_keypoints(const engine::Engine& engine, const Image& image, const ExtractOptions& options,
                                        Stats& stats) {
  Extractor::Frame frame(image, options);
  Extractor(engine).run(frame);
  return frame.fetch_keypoints(stats);
}

}  // namespace twistor
