// What goes into a job and comes out of it, in the user's terms.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "isa/transformed.hpp"
#include "programs/crop_resize/crop_resize.hpp"

namespace twistor::crop_resize {
namespace {

constexpr double kFarthestEdge = 16000;  // so that a box's length fits 32 bits

std::int32_t checked_edge(double pixels) {
  if (std::isnan(pixels) || std::abs(pixels) > kFarthestEdge) {
    throw std::invalid_argument(fmt::format("a box has an edge at {}, beyond {} pixels", pixels, kFarthestEdge));
  }
  return static_cast<std::int32_t>(std::lround(pixels * kPixel));
}

Extent make_extent(double first, double second, const Notation& notation, int side) {
  const double unit = notation.scale * (notation.normalised ? side - 1 : 1);
  if (!notation.has_centre) return {checked_edge(first * unit), checked_edge(second * unit)};
  return {checked_edge((first - second / 2) * unit), checked_edge((first + second / 2) * unit)};
}

// Which of the names between bars this is, from 0.
int number_of(std::string_view name, std::string_view names) {
  const std::string barred = fmt::format("|{}|", names);
  const std::size_t place = barred.find(fmt::format("|{}|", name));
  if (place == std::string::npos) throw std::invalid_argument(fmt::format("\"{}\" is not one of {}", name, names));
  return static_cast<int>(std::ranges::count(barred.substr(0, place), '|'));
}

}  // namespace

Sampling sampling_named(std::string_view name) { return static_cast<Sampling>(number_of(name, kSamplingNames)); }

Notation notation_named(std::string_view box_mode, bool normalised, double scale) {
  const int number = number_of(box_mode, kBoxModeNames);
  return {.has_centre = number >= 2, .height_first = number % 2 == 1, .normalised = normalised, .scale = scale};
}

Box make_box(const std::array<double, 4>& numbers, const Notation& notation, std::size_t image, const Image& plane) {
  const std::size_t x = notation.height_first ? 1 : 0;
  const std::size_t y = 1 - x;
  return {image, make_extent(numbers.at(x), numbers.at(x + 2), notation, plane.width),
          make_extent(numbers.at(y), numbers.at(y + 2), notation, plane.height)};
}

void add_image(Job& job, std::vector<Image> planes) {
  const std::size_t channels = std::max(planes.size(), job.images.empty() ? 0 : job.images.front().size());
  job.images.push_back(std::move(planes));
  for (std::vector<Image>& image : job.images) {
    if (image.size() < channels) image.resize(channels, Image(image.at(0)));
  }
}

std::vector<float> grey_levels(const Crops& crops) {
  return transformed(crops, [](float sample) { return sample / kGreyLevel; });
}

}  // namespace twistor::crop_resize
