// The order of frames, and their files.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>

#include "programs/mpeg2/mpeg2.hpp"

namespace twistor::mpeg2 {

Summary survey(const Job& job) {
  constexpr std::size_t kMostPixels = std::size_t{1} << 30;
  Summary summary;
  try {
    parse_stream(job.bytes, [&](const Sequence& sequence, const Picture& picture) {
      if (summary.pictures == 0) summary.sequence = sequence;
      if (summary.interlacing == 'p' && !picture.is_progressive)
        summary.interlacing = picture.top_field_first ? 't' : 'b';
      if (job.makes_rgb) chroma_weights(sequence);
      if (++summary.pictures * picture.macroblocks.size() * kMacroblockSide * kMacroblockSide > kMostPixels) {
        throw std::runtime_error("the video is over the limit of 2^30 pixels: split it");
      }
    });
  } catch (const std::runtime_error& error) {
    if (summary.pictures == 0) throw;
    throw std::runtime_error(fmt::format("after picture {}: {}", summary.pictures, error.what()));
  }
  return summary;
}

Frames decode_in_order(const Job& job,
                       const std::function<Frame(const Sequence&, const Picture&, const Stores&)>& decode) {
  constexpr std::size_t kUnreferenced = 2;
  Frames frames;
  std::optional<Frame> held;  // until the B pictures that are shown before it have passed
  std::size_t newer = 0;
  parse_stream(job.bytes, [&](const Sequence& sequence, const Picture& picture) {
    if (picture.kind == PictureKind::kBidirectional) {
      frames.push_back(decode(sequence, picture, {{1 - newer, newer}, kUnreferenced}));
      return;
    }
    if (held) frames.push_back(std::move(*held));
    held = decode(sequence, picture, {{newer, newer}, 1 - newer});
    newer = 1 - newer;
  });
  if (held) frames.push_back(std::move(*held));
  return frames;
}

std::array<int, 4> chroma_weights(const Sequence& sequence) {
  // Red's and blue's share of luma: BT.709, FCC, BT.601 twice, and SMPTE 240M
  static const std::map<int, std::array<double, 2>> shares{
      {1, {0.2126, 0.0722}}, {4, {0.30, 0.11}}, {5, {0.299, 0.114}}, {6, {0.299, 0.114}}, {7, {0.212, 0.087}}};
  const bool is_unstated = sequence.colour_matrix == 0 || sequence.colour_matrix == 2;
  const auto found = shares.find(!is_unstated ? sequence.colour_matrix : sequence.height > 576 ? 1 : 5);
  if (found == shares.end())
    throw std::runtime_error(fmt::format("colour matrix {} is not supported", sequence.colour_matrix));
  const auto [red, blue] = found->second;
  const double green = 1 - red - blue;
  const auto weight = [](double value) { return static_cast<int>(std::lround(32768 * 2 * value * 255 / 224)); };
  return {weight(1 - red), weight(-blue * (1 - blue) / green), weight(-red * (1 - red) / green), weight(1 - blue)};
}

std::string encode_y4m(const Summary& summary, const Frames& frames) {
  const Sequence& sequence = summary.sequence;
  const std::ptrdiff_t pitch = std::ptrdiff_t{sequence.columns} * kMacroblockSide;
  std::string bytes = fmt::format("YUV4MPEG2 W{} H{} F{}:{} I{} A{}:{} C420mpeg2\n", sequence.width, sequence.height,
                                  sequence.frame_rate[0], sequence.frame_rate[1], summary.interlacing,
                                  sequence.pixel_aspect[0], sequence.pixel_aspect[1]);
  const auto append_plane = [&](Frame::const_iterator first, int step) {
    for (int y = 0; y * step < sequence.height; ++y) {
      for (int x = 0; x < sequence.width; x += step) bytes += static_cast<char>(first[y * pitch + x]);
    }
  };
  for (const Frame& frame : frames) {
    const auto chroma = frame.begin() + pitch * sequence.rows * kMacroblockSide;
    bytes += "FRAME\n";
    append_plane(frame.begin(), 1);
    append_plane(chroma, 2);
    append_plane(chroma + 1, 2);
  }
  return bytes;
}

Canvas to_canvas(const Sequence& sequence, const Frame& rgb) {
  Canvas canvas(sequence.width, sequence.height);
  for (int y = 0; y < sequence.height; ++y) {
    auto pixel = rgb.begin() + std::ptrdiff_t{3} * y * sequence.columns * kMacroblockSide;
    for (int x = 0; x < sequence.width; ++x, pixel += 3) canvas.draw_pixel(x, y, {pixel[0], pixel[1], pixel[2]});
  }
  return canvas;
}

}  // namespace twistor::mpeg2
