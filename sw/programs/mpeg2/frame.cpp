#include "programs/mpeg2/frame.hpp"

#include <fmt/format.h>

namespace twistor::mpeg2 {

std::string y4m_header(const Frame& first) {
  const Sequence& sequence = first.sequence;
  return fmt::format("YUV4MPEG2 W{} H{} F{}:{} I{} A{}:{} C420{}\n", sequence.width, sequence.height,
                     sequence.frame_rate[0], sequence.frame_rate[1], first.interlacing, sequence.pixel_aspect[0],
                     sequence.pixel_aspect[1], sequence.is_mpeg1 ? "jpeg" : "mpeg2");
}

std::string y4m_frame(const Frame& frame) {
  const Planes planes(frame.sequence);
  std::string bytes = "FRAME\n";
  for (int component = 0; component < 3; ++component) {
    const int step = component == 0 ? 1 : 2;
    for (int y = 0; y * step < frame.sequence.height; ++y) {
      for (int x = 0; x * step < frame.sequence.width; ++x) {
        bytes += static_cast<char>(frame.samples[planes.index(component, x, y)]);
      }
    }
  }
  return bytes;
}

Canvas to_canvas(const Frame& rgb) {
  const Sequence& sequence = rgb.sequence;
  Canvas canvas(sequence.width, sequence.height);
  for (int y = 0; y < sequence.height; ++y) {
    auto pixel = rgb.samples.begin() + std::ptrdiff_t{3} * y * sequence.columns * kMacroblockSide;
    for (int x = 0; x < sequence.width; ++x, pixel += 3) canvas.draw_pixel(x, y, {pixel[0], pixel[1], pixel[2]});
  }
  return canvas;
}

}  // namespace twistor::mpeg2
