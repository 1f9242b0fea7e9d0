#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "image/image.hpp"

namespace twistor {

using Colour = std::array<std::uint8_t, 3>;  // red, green, blue

// (0, 0) is the centre of the top-left pixel, and y points down.
struct Point {
  double x = 0;
  double y = 0;
};

// A colour picture to draw on, black at first. Strokes are smooth and a pixel wide, and what falls outside is dropped.
class Canvas {
 public:
  Canvas(int width, int height);

  void draw_image(const Image& image, int left, int top);
  void draw_pixel(int x, int y, Colour colour) { blend(x, y, colour, 1); }
  void draw_line(Point from, Point to, Colour colour);
  void draw_circle(Point centre, double radius, Colour colour);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] const std::vector<std::uint8_t>& samples() const { return samples_; }  // a Colour per pixel, row by row

 private:
  void blend(int x, int y, Colour colour, double opacity);
  void blend_across(int along, double across, bool steep, Colour colour);

  int width_;
  int height_;
  std::vector<std::uint8_t> samples_;
};

// Up to twelve evenly spaced pictures of a series of any length, side by side in rows of three.
class ContactSheet {
 public:
  void add(Canvas picture);
  [[nodiscard]] Canvas drawn() const;

 private:
  std::vector<Canvas> pictures_;
  std::size_t seen_ = 0;
  std::size_t spacing_ = 1;
};

}  // namespace twistor
