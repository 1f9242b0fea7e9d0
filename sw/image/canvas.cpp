#include "image/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace twistor {
namespace {

constexpr std::size_t kChannels = std::tuple_size_v<Colour>;

// The whole coordinates of an axis that a stroke from `from` to `to` passes.
struct Steps {
  Steps(double from, double to, int size)
      : first(static_cast<int>(std::clamp<double>(std::ceil(std::min(from, to)), 0, size))),
        last(static_cast<int>(std::clamp<double>(std::floor(std::max(from, to)), -1, size - 1))) {}

  int first;
  int last;
};

Point transposed_if(bool steep, Point point) { return steep ? Point{point.y, point.x} : point; }

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width),
      height_(height),
      samples_(kChannels * static_cast<std::size_t>(width) * static_cast<std::size_t>(height)) {}

void Canvas::draw_image(const Image& image, int left, int top) {
  auto grey = image.pixels.begin();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x, ++grey) blend(left + x, top + y, {*grey, *grey, *grey}, 1);
  }
}

void Canvas::draw_line(Point from, Point to, Colour colour) {
  const bool steep = std::abs(to.y - from.y) > std::abs(to.x - from.x);
  from = transposed_if(steep, from);
  to = transposed_if(steep, to);
  const double slope = to.x == from.x ? 0 : (to.y - from.y) / (to.x - from.x);
  const Steps steps(from.x, to.x, steep ? height_ : width_);
  for (int x = steps.first; x <= steps.last; ++x) blend_across(x, from.y + slope * (x - from.x), steep, colour);
}

void Canvas::draw_circle(Point centre, double radius, Colour colour) {
  const double reach = radius / std::numbers::sqrt2;
  for (const bool steep : {false, true}) {
    const Point middle = transposed_if(steep, centre);
    const Steps steps(middle.x - reach, middle.x + reach, steep ? height_ : width_);
    for (int x = steps.first; x <= steps.last; ++x) {
      const double rise = std::sqrt(radius * radius - (x - middle.x) * (x - middle.x));
      blend_across(x, middle.y - rise, steep, colour);
      blend_across(x, middle.y + rise, steep, colour);
    }
  }
}

// Shares one step of a stroke between the two pixels that it passes between.
void Canvas::blend_across(int along, double across, bool steep, Colour colour) {
  if (!(across > -1 && across < std::max(width_, height_))) return;
  const auto before = static_cast<int>(std::floor(across));
  for (const int pixel : {before, before + 1}) {
    blend(steep ? pixel : along, steep ? along : pixel, colour, 1 - std::abs(across - pixel));
  }
}

void Canvas::blend(int x, int y, Colour colour, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  const std::size_t pixel =
      static_cast<std::size_t>(y) * static_cast<std::size_t>(width_) + static_cast<std::size_t>(x);
  for (std::size_t channel = 0; channel < kChannels; ++channel) {
    std::uint8_t& sample = samples_[kChannels * pixel + channel];
    sample = static_cast<std::uint8_t>(std::lround(sample + opacity * (colour[channel] - sample)));
  }
}

void ContactSheet::add(Canvas picture) {
  constexpr std::size_t kMostPictures = 12;
  if (seen_++ % spacing_ != 0) return;
  pictures_.push_back(std::move(picture));
  if (pictures_.size() <= kMostPictures) return;
  std::vector<Canvas> kept;
  for (std::size_t n = 0; n < pictures_.size(); n += 2) kept.push_back(std::move(pictures_[n]));
  pictures_ = std::move(kept);
  spacing_ *= 2;
}

Canvas ContactSheet::drawn() const {
  constexpr int kColumns = 3;
  constexpr int kGap = 4;
  int across = kGap;
  int down = kGap;
  for (const Canvas& picture : pictures_) {
    across = std::max(across, picture.width() + kGap);
    down = std::max(down, picture.height() + kGap);
  }
  const int count = std::max(static_cast<int>(pictures_.size()), 1);
  Canvas sheet(std::min(count, kColumns) * across - kGap, (count + kColumns - 1) / kColumns * down - kGap);
  for (int n = 0; const Canvas& picture : pictures_) {
    auto sample = picture.samples().begin();
    for (int y = 0; y < picture.height(); ++y) {
      for (int x = 0; x < picture.width(); ++x, sample += 3) {
        sheet.draw_pixel(n % kColumns * across + x, n / kColumns * down + y, {sample[0], sample[1], sample[2]});
      }
    }
    ++n;
  }
  return sheet;
}

}  // namespace twistor
