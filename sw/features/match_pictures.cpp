#include "features/match_pictures.hpp"

#include <algorithm>

namespace twistor {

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
