// Usage: make_clip OBJECT MOSAIC BACKGROUND FOLDER
// Writes the clip.y4m of `make demo`, and its second object: cat.pgm, which is a part of the mosaic. Both objects
// tumble across the top left of the background.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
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

struct Flight {
  Image object;
  Point start;
  Point step;  // from there to the end
  double turn = 0;
  double size = 0;
};

// What a point of the frame shows of the object, at a time from 0 to 1.
Point seen_at(const Flight& flight, Point point, double time) {
  const double x = point.x - (flight.start.x + flight.step.x * time);
  const double y = point.y - (flight.start.y + flight.step.y * time);
  const double turn = flight.turn * (time - 0.3);
  const double along = x * std::cos(turn) + y * std::sin(turn);
  const double across = y * std::cos(turn) - x * std::sin(turn);
  const double scale = flight.size * (1 + 0.25 * std::sin(2.6 * time)) * (1 + 0.0018 * std::sin(6 * time) * along);
  return {along / scale + flight.object.width / 2.0, across / scale + flight.object.height / 2.0};
}

std::optional<int> grey_at(const Image& image, double x, double y) {
  if (!(x >= 0 && x < image.width && y >= 0 && y < image.height)) return std::nullopt;
  return image.pixels[static_cast<std::size_t>(static_cast<int>(y) * image.width + static_cast<int>(x))];
}

// A later flight hides an earlier one.
char pixel_at(std::span<const Flight> flights, const Image& background, int x, int y, double time) {
  int total = 0;
  for (int down = 0; down < kSamplesAcross; ++down) {
    for (int across = 0; across < kSamplesAcross; ++across) {
      int grey = grey_at(background, x, y).value_or(0);
      for (const Flight& flight : flights) {
        const Point seen =
            seen_at(flight, {x + (across + 0.5) / kSamplesAcross, y + (down + 0.5) / kSamplesAcross}, time);
        grey = grey_at(flight.object, seen.x, seen.y).value_or(grey);
      }
      total += grey;
    }
  }
  return static_cast<char>(total / (kSamplesAcross * kSamplesAcross));
}

Image cat_of(const Image& mosaic) {
  Image cat{280, 230, {}};
  for (int n = 0; n < cat.width * cat.height; ++n) {
    const int row = 245 + n / cat.width;
    cat.pixels.push_back(static_cast<std::uint8_t>(grey_at(mosaic, 10 + n % cat.width, row).value_or(0)));
  }
  return cat;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 5) throw std::runtime_error("usage: make_clip OBJECT MOSAIC BACKGROUND FOLDER");
  const std::filesystem::path folder = arguments[4];
  const std::array flights{Flight{cat_of(twistor::read_image(arguments[2])), {255, 165}, {-20, -85}, -0.9, 0.5},
                           Flight{twistor::read_image(arguments[1]), {85, 100}, {35, 65}, 1.5, 0.45}};
  const Image background = twistor::read_image(arguments[3]);
  std::string clip = fmt::format("YUV4MPEG2 W{} H{} F2:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n", kWidth, kHeight);
  for (int frame = 0; frame < kFrames; ++frame) {
    clip += "FRAME\n";
    for (int n = 0; n < kWidth * kHeight; ++n) {
      clip += pixel_at(flights, background, n % kWidth, n / kWidth, frame / (kFrames - 1.0));
    }
  }
  twistor::write_file(folder / "clip.y4m", clip);
  twistor::write_file(folder / "cat.pgm", twistor::encode_pgm(flights[0].object));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
