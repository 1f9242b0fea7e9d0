#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/engine.hpp"
#include "features/extract.hpp"

namespace twistor::cli {

struct ImageOrKeypoints {
  std::optional<Image> image;
  std::vector<Keypoint> keypoints;
};

// An image or a feature file, whichever its content is.
ImageOrKeypoints read_image_or_features(const std::filesystem::path& file, const ReadOptions& options);

// SIFT with its options, for the subcommands that find features.
class Detector {
 public:
  // Declares the options, --levels among them.
  explicit Detector(const Arguments& arguments);

  [[nodiscard]] const ExtractOptions& settings() const { return settings_; }
  [[nodiscard]] const std::vector<Option>& options() const { return declared_; }

  // For the images: in stored pixels, and as large as --max-image-size allows.
  [[nodiscard]] ReadOptions read_options() const;

  // `file` names the image in messages. An empty mask hides nothing.
  std::vector<Keypoint> keypoints(const Engine& engine, const std::filesystem::path& file, const Image& image,
                                  Stats& stats, Image mask = {}) const;

 private:
  ReadOptions reading_{.for_features = true};
  ExtractOptions settings_;
  std::vector<Option> declared_;
};

}  // namespace twistor::cli
