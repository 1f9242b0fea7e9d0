#include <algorithm>
#include <map>

#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift {
namespace {

using golden::Point;

// What the pyramid leaves for the later stages.
struct Detection {
  std::vector<Point> points;
  std::map<std::pair<int, int>, golden::GradientMap> maps;  // by octave and level

  [[nodiscard]] const golden::GradientMap& map_of(const Point& point) const {
    return maps.at({point.feature.octave, point.feature.level});
  }
};

Detection detect(const Image& image, int first_octave, const Thresholds& thresholds) {
  Detection detection;
  for (golden::Octave octave = golden::first_octave(image, first_octave);
       std::min(octave.width(), octave.height()) >= golden::kMinOctaveSide; octave = next_octave(octave)) {
    for (int level = 1; level <= golden::kScales; ++level) {
      detection.maps[{octave.number, level}] = gradient_map(octave.level(level));
    }
    for (const golden::Candidate& candidate : find_candidates(octave, thresholds)) {
      if (const auto point = refine(octave, candidate, thresholds)) detection.points.push_back(*point);
    }
  }
  return detection;
}

bool is_masked(const Feature& feature, const Image& mask) {
  const auto nearest_pixel = [&](golden::Wide pixel, int offset) {
    return golden::rounded((16384 * pixel + offset) << (feature.octave + 1), 15);
  };
  const int index =
      nearest_pixel(feature.y, feature.y_offset) * mask.width + nearest_pixel(feature.x, feature.x_offset);
  return mask.pixels.at(static_cast<std::size_t>(index)) == 0;
}

// Keeps those of highest contrast, with ties in the order of output.
void keep_strongest(std::vector<Point>& points, std::uint32_t limit) {
  if (limit == 0 || points.size() <= limit) return;
  std::ranges::sort(points, {}, &Point::feature);
  std::ranges::stable_sort(points, std::greater{}, [](const Point& point) { return point.feature.contrast; });
  points.resize(limit);
}

// A copy of each point for each of its angles.
std::vector<Point> oriented(const Detection& detection) {
  std::vector<Point> copies;
  for (const Point& point : detection.points) {
    for (const int angle : orientations(detection.map_of(point), point)) {
      copies.emplace_back(point).feature.angle = static_cast<std::uint16_t>(angle);
    }
  }
  return copies;
}

}  // namespace

std::vector<Feature> golden_features(const Image& image, const Options& options, const Image& mask) {
  check(image, options, mask);
  Detection detection = detect(image, options.first_octave, thresholds_of(options));
  std::vector<Point>& points = detection.points;
  if (!mask.pixels.empty()) {
    std::erase_if(points, [&](const Point& point) { return is_masked(point.feature, mask); });
  }
  keep_strongest(points, options.max_features);
  if (!options.upright) {
    points = oriented(detection);
    keep_strongest(points, options.max_features);
  }

  std::vector<Feature> features;
  for (const Point& point : points) {
    Feature& feature = features.emplace_back(point.feature);
    feature.descriptor = describe(detection.map_of(point), point, feature.angle);
    if (options.root_sift) feature.descriptor = golden::take_roots(feature.descriptor);
  }
  std::ranges::sort(features);
  return features;
}

}  // namespace twistor::sift
