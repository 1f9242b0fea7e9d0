#include "cli/detector.hpp"

#include "cli/subcommand.hpp"
#include "features/key_file.hpp"
#include "files/input.hpp"
#include "image/frames.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {

Detector::Detector(const Arguments& arguments) {
  declared_ = {
      arguments.levels(reading_),
      arguments.group("Images").integer(
          {"--max-image-size", "N", "Shrink to this side first; places stay in the original"}, settings_.max_image_size,
          1, sift::kMaxImageSide),
  };
  // The command has OpenCV's name for this one.
  const auto spelt = [](const std::string& name) { return name == "edge_ratio" ? "edge_threshold" : name; };
  std::ranges::copy(arguments.group("Detector").options(settings_.sift, spelt), std::back_inserter(declared_));
}

ReadOptions Detector::read_options() const {
  ReadOptions options = reading_;
  if (settings_.max_image_size == 0) {
    options.size_advice = "--max-image-size shrinks it";
  } else {
    options.max_side = UINT16_MAX;
  }
  return options;
}

ImageOrKeypoints read_image_or_features(const std::filesystem::path& file, const ReadOptions& options) {
  InputStream input = naming_input(file, [&] { return InputStream(file); });
  const bool is_text = input.start().find('\0') == std::string_view::npos && !looks_like_image(input.start());
  if (is_text || looks_like_features(input.start())) {
    return {std::nullopt, naming_input(file, [&] { return parse_features(input.read_all(), file); })};
  }
  return {FrameReader(std::move(input), file, options).only_image(), {}};
}

std::vector<Keypoint> Detector::keypoints(const Engine& engine, const std::filesystem::path& file, const Image& image,
                                          Stats& stats, Image mask) const {
  ExtractOptions options = settings_;
  options.mask = std::move(mask);
  try {
    return engine.in_session("sift", file.filename(), stats,
                             [&](Session& session) { return extract_keypoints(session, image, options); });
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error(input_name(file) + ": " + error.what());
  }
}

}  // namespace twistor::cli
