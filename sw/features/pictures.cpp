#include "features/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "programs/sift/golden/stages.hpp"

namespace twistor {
namespace {

namespace golden = sift::golden;

constexpr int kGreyLevel = 256;  // in the pyramid's units
constexpr int kDifferenceGain = 8;

template <typename Value>
Image picture_of(const golden::Octave& octave, Value value_at) {
  Image picture{octave.width(), octave.height(), {}};
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const int grey = (value_at(x, y) + kGreyLevel / 2) / kGreyLevel;
      picture.pixels.push_back(static_cast<std::uint8_t>(std::clamp(grey, 0, UINT8_MAX)));
    }
  }
  return picture;
}

}  // namespace

void draw_pyramid(const Image& image, int first_octave, const PictureSink& sink) {
  for (golden::Octave octave = golden::first_octave(image, first_octave);
       std::min(octave.width(), octave.height()) >= golden::kMinOctaveSide; octave = next_octave(octave)) {
    for (int level = 0; level <= golden::kLevels; ++level) {
      // The level above those that are made shows what its difference stands for.
      const auto blurred = [&](int x, int y) {
        if (level < golden::kLevels) return octave.level(level).at(x, y);
        return octave.level(level - 1).at(x, y) + octave.difference(x, y, level - 1);
      };
      sink(fmt::format("octave{}-level{}", octave.number, level), picture_of(octave, blurred));
    }
    for (int level = 0; level < golden::kLevels; ++level) {
      const auto shown = [&](int x, int y) {
        return 128 * kGreyLevel + kDifferenceGain * octave.difference(x, y, level);
      };
      sink(fmt::format("octave{}-difference{}", octave.number, level), picture_of(octave, shown));
    }
  }
}

Canvas draw_matches(const Image& first, const Image& second, std::span<const PointPair> pairs) {
  constexpr Colour kGreen{0, 255, 90};
  Canvas canvas(first.width + second.width, std::max(first.height, second.height));
  canvas.draw_image(first, 0, 0);
  canvas.draw_image(second, first.width, 0);
  for (const auto& [from, to] : pairs) canvas.draw_line(from, {to.x + first.width, to.y}, kGreen);
  return canvas;
}

Image draw_matches_in_grey(const Image& first, const Image& second, std::span<const PointPair> pairs) {
  constexpr std::uint8_t kMiddleGrey = 128;
  constexpr Colour kWhite{255, 255, 255};
  Image image{std::max(first.width, second.width), first.height + second.height, {}};
  image.pixels.assign(static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height), kMiddleGrey);

  Canvas canvas(image.width, image.height);
  canvas.draw_image(image, 0, 0);
  canvas.draw_image(first, 0, 0);
  canvas.draw_image(second, 0, first.height);
  for (const auto& [from, to] : pairs) canvas.draw_line(from, {to.x, to.y + first.height}, kWhite);
  for (std::size_t n = 0; n < image.pixels.size(); ++n) image.pixels[n] = canvas.samples()[n * kWhite.size()];
  return image;
}

}  // namespace twistor
