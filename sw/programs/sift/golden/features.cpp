#include <algorithm>

#include "programs/sift/golden/stages.hpp"

namespace twistor::sift {
namespace {

void add_features(const golden::Octave& octave, const Thresholds& thresholds, std::vector<Feature>& features) {
  const std::array maps{gradient_map(octave.level(1)), gradient_map(octave.level(2)), gradient_map(octave.level(3))};
  for (const golden::Candidate& candidate : find_candidates(octave, thresholds)) {
    if (const auto point = refine(octave, candidate, thresholds)) {
      const golden::GradientMap& map = maps.at(static_cast<std::size_t>(candidate.level - 1));
      for (const int angle : orientations(map, *point)) {
        Feature& feature = features.emplace_back(point->feature);
        feature.angle = static_cast<std::uint16_t>(angle);
        feature.descriptor = describe(map, *point, angle);
      }
    }
  }
}

}  // namespace

std::vector<Feature> golden_features(const Image& image, const Options& options) {
  const Thresholds thresholds = checked_thresholds(image, options);
  std::vector<Feature> features;
  for (golden::Octave octave = golden::first_octave(image, options.first_octave);
       std::min(octave.width(), octave.height()) >= golden::kMinOctaveSide; octave = next_octave(octave)) {
    add_features(octave, thresholds, features);
  }
  std::ranges::sort(features);
  if (options.max_features != 0 && features.size() > options.max_features) {
    std::ranges::stable_sort(features, std::greater{}, &Feature::contrast);
    features.resize(options.max_features);
    std::ranges::sort(features);
  }
  return features;
}

}  // namespace twistor::sift
