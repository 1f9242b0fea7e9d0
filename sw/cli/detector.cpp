#include "cli/detector.hpp"

#include "files/input.hpp"
#include "programs/sift/host.hpp"

namespace twistor::cli {

Detector::Detector(const Arguments& arguments) {
  Arguments group = arguments.group("Detector");
  declared_ = {
      group.integer({"--first-octave", "-1|0", "-1 doubles the image first"}, options_.first_octave, -1, 0),
      group.real({"--contrast-threshold", "X", "Least contrast, of full scale"}, options_.contrast_threshold, 0, 0.5),
      group.real({"--edge-threshold", "X", "Largest ratio of curvatures"}, options_.edge_ratio, 1, 1000),
      group.integer({"--max-features", "N", "Keep the N of highest contrast"}, options_.max_features, 1, UINT32_MAX),
      group.flag("--root-sift", root_sift_, "Make RootSIFT descriptors"),
  };
}

std::vector<Keypoint> Detector::keypoints(const Engine& engine, const std::filesystem::path& file, const Image& image,
                                          Stats& stats) const {
  const auto golden = [&] { return sift::golden_features(image, options_); };
  const auto device = [&](Processor& processor, const Program& program, const RunOptions& run) {
    return naming_input(file, [&] { return sift::device_features(processor, program, image, options_, run); });
  };
  std::vector<Keypoint> keypoints = to_keypoints(engine.compute("sift", file.filename(), stats, golden, device));
  if (root_sift_) {
    for (Keypoint& keypoint : keypoints) keypoint.descriptor = root_sift(keypoint.descriptor);
  }
  return keypoints;
}

}  // namespace twistor::cli
