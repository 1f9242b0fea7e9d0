// A decoded frame, and its forms in files.
#pragma once

#include <string>

#include "image/canvas.hpp"
#include "programs/mpeg2/picture.hpp"

namespace twistor::mpeg2 {

// In whole macroblocks. Either the luma rows and then the chroma rows, with Cb and Cr in turn, or RGB pixels.
using Samples = std::vector<std::uint8_t>;

struct Frame {
  Sequence sequence;
  char interlacing = 'p';  // as YUV4MPEG2 has it
  int shown_fields = 2;    // how long it is shown, in halves of the sequence's frame period
  Samples samples;

  bool operator==(const Frame&) const = default;
};

// Where a frame's three components lie in its samples. Chroma has half as many across.
class Planes {
 public:
  explicit Planes(const Sequence& sequence)
      : width_(sequence.columns * kMacroblockSide),
        height_(sequence.rows * kMacroblockSide),
        is_422_(sequence.is_422) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] int line_step(int component) const { return component == 0 || is_422_ ? 1 : 2; }  // in lines of luma
  [[nodiscard]] std::size_t size() const { return index(1, 0, height_ / line_step(1)); }
  [[nodiscard]] std::size_t index(int component, int x, int y) const {
    return static_cast<std::size_t>(component == 0 ? y * width_ + x : (height_ + y) * width_ + 2 * x + component - 1);
  }

 private:
  int width_;
  int height_;
  bool is_422_;
};

// Without what lies beyond the picture's edges.
Image to_plane(const Frame& frame, int component);

std::string y4m_header(const Frame& first);
std::string y4m_frame(const Frame& frame);
Canvas to_canvas(const Frame& rgb);

}  // namespace twistor::mpeg2
