// Usage: make_clip OBJECT BACKGROUND OUTPUT.y4m
// The clip of `make demo`: the object tumbles across the top left of the background.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "files/output.hpp"
#include "image/image_file.hpp"

namespace {

using twistor::Image;
using twistor::Point;

constexpr int kWidth = 340;
constexpr int kHeight = 256;
constexpr int kFrames = 6;
constexpr int kSamplesAcross = 4;

// What a point of the frame shows of the object, from its centre, at a time from 0 to 1.
Point seen_at(Point point, double time) {
  const double x = point.x - (95 + 185 * time);
  const double y = point.y - (140 - 30 * std::sin(4 * time));
  const double turn = 1.5 * time - 0.45;
  const double along = x * std::cos(turn) + y * std::sin(turn);
  const double across = y * std::cos(turn) - x * std::sin(turn);
  const double scale = (0.46 + 0.16 * std::sin(2.6 * time)) * (1 + 0.0018 * std::sin(6 * time) * along);
  return {along / scale, across / scale};
}

std::optional<int> grey_at(const Image& image, double x, double y) {
  if (!(x >= 0 && x < image.width && y >= 0 && y < image.height)) return std::nullopt;
  return image.pixels[static_cast<std::size_t>(static_cast<int>(y) * image.width + static_cast<int>(x))];
}

char pixel_at(const Image& object, const Image& background, int x, int y, double time) {
  int total = 0;
  for (int down = 0; down < kSamplesAcross; ++down) {
    for (int across = 0; across < kSamplesAcross; ++across) {
      const Point seen = seen_at({x + (across + 0.5) / kSamplesAcross, y + (down + 0.5) / kSamplesAcross}, time);
      total += grey_at(object, seen.x + object.width / 2.0, seen.y + object.height / 2.0)
                   .value_or(grey_at(background, x, y).value_or(0));
    }
  }
  return static_cast<char>(total / (kSamplesAcross * kSamplesAcross));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 4) throw std::runtime_error("usage: make_clip OBJECT BACKGROUND OUTPUT.y4m");
  const Image object = twistor::read_image(arguments[1]);
  const Image background = twistor::read_image(arguments[2]);
  std::string clip = fmt::format("YUV4MPEG2 W{} H{} F2:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n", kWidth, kHeight);
  for (int frame = 0; frame < kFrames; ++frame) {
    clip += "FRAME\n";
    for (int n = 0; n < kWidth * kHeight; ++n) {
      clip += pixel_at(object, background, n % kWidth, n / kWidth, frame / (kFrames - 1.0));
    }
  }
  twistor::write_file(arguments[3], clip);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
