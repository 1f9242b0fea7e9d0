#include "cli/detector.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/subcommand.hpp"
#include "features/key_file.hpp"
#include "files/input.hpp"
#include "image/frames.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {

void declare_ratio(Arguments arguments, int& hundredths) {
  const auto read = [&hundredths](const std::string& text) {
    const double exact = 100 * parse_real(text, 0.01, 1);
    hundredths = static_cast<int>(std::lround(exact));
    if (std::abs(exact - hundredths) > 1e-9) throw std::invalid_argument("the ratio has at most two decimals");
  };
  arguments.once({"--ratio", "X", "Limit of the nearest's distance over the second's"}, read,
                 fmt::format("{}", hundredths / 100.0));
}

Detector::Detector(const Arguments& arguments) : images_(arguments) {
  sift::Options& sift = settings_.sift;
  Arguments group = arguments.group("Detector");
  declared_ = {
      images_.levels_option(),
      arguments.group("Images").integer(
          {"--max-image-size", "N", "Shrink to this side first; places stay in the original"}, settings_.max_image_size,
          1, sift::kMaxImageSide),
      group.integer({"--first-octave", "-1|0", "-1 doubles the image first"}, sift.first_octave, -1, 0),
      group.real({"--contrast-threshold", "X", "Least contrast, of full scale: OpenCV's contrastThreshold / 3"},
                 sift.contrast_threshold, 0, 0.5),
      group.real({"--edge-threshold", "X", "Largest ratio of curvatures, as OpenCV's edgeThreshold"}, sift.edge_ratio,
                 1, 1000),
      group.integer({"--max-features", "N", "Keep the N of highest contrast"}, sift.max_features, 1, UINT32_MAX),
      group.flag("--upright", sift.upright, "Give each point one feature, at angle 0"),
      group.flag("--root-sift", sift.root_sift, "Make RootSIFT descriptors"),
  };
}

ReadOptions Detector::read_options() const {
  ReadOptions options = images_.as_stored();
  options.for_features = true;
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
  options.sift.mask = std::move(mask);
  Progress line = engine.progress(file.filename());
  try {
    return extract_keypoints(engine.configured(line), image, options, stats);
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error(input_name(file) + ": " + error.what());
  }
}

}  // namespace twistor::cli
