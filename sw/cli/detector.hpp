#pragma once

#include <filesystem>
#include <vector>

#include "cli/engine.hpp"
#include "features/keypoint.hpp"

namespace twistor::cli {

// SIFT with its options, for the subcommands that find features.
class Detector {
 public:
  // Declares the options.
  explicit Detector(const Arguments& arguments);

  [[nodiscard]] int first_octave() const { return options_.first_octave; }
  [[nodiscard]] const std::vector<Option>& options() const { return declared_; }

  // `file` names the image in messages.
  std::vector<Keypoint> keypoints(const Engine& engine, const std::filesystem::path& file, const Image& image,
                                  Stats& stats) const;

 private:
  sift::Options options_;
  bool root_sift_ = false;
  std::vector<Option> declared_;
};

}  // namespace twistor::cli
