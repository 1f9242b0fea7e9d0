#include "programs/mpeg2/frame.hpp"

#include <fmt/format.h>

namespace twistor::mpeg2 {

Image to_plane(const Frame& frame, int component) {
  const Planes planes(frame.sequence);
  const int across = component == 0 ? 1 : 2;
  const int down = planes.line_step(component);
  Image plane{(frame.sequence.width + across - 1) / across, (frame.sequence.height + down - 1) / down, {}};
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x) plane.pixels.push_back(frame.samples[planes.index(component, x, y)]);
  }
  return plane;
}

std::string y4m_header(const Frame& first) {
  const Sequence& sequence = first.sequence;
  const char* halved_chroma = sequence.is_mpeg1 ? "420jpeg" : "420mpeg2";
  return fmt::format("YUV4MPEG2 W{} H{} F{}:{} I{} A{}:{} C{}\n", sequence.width, sequence.height,
                     sequence.frame_rate[0], sequence.frame_rate[1], first.interlacing, sequence.pixel_aspect[0],
                     sequence.pixel_aspect[1], sequence.is_422 ? "422" : halved_chroma);
}

std::string y4m_frame(const Frame& frame) {
  std::string bytes = "FRAME\n";
  for (int component = 0; component < 3; ++component) {
    const Image plane = to_plane(frame, component);
    bytes.append(plane.pixels.begin(), plane.pixels.end());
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
