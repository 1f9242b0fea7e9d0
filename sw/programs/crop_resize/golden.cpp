#include <algorithm>
#include <optional>

#include "programs/arithmetic.hpp"
#include "programs/crop_resize/crop_resize.hpp"

namespace twistor::crop_resize {
namespace {

using golden::floor_divide;
using golden::round_shift;
using golden::Wide;

Wide sample_place(Sampling sampling, Extent box, Wide i, Wide count) {
  if (box.high < box.low) return sample_place(sampling, {box.high, box.low}, count - 1 - i, count);
  const auto limited = [box](Wide place) { return std::clamp<Wide>(place, box.low, box.high); };
  const Wide length = Wide{box.high} - box.low;
  switch (sampling) {
    case Sampling::kAlignCorners:
      return box.low + (count == 1 ? floor_divide(length, 2) : floor_divide(i * length, count - 1));
    case Sampling::kStrictAlignCorners:
      return box.low + (count == 1 ? 0 : floor_divide(i * length, count - 1));
    case Sampling::kOffsetCorners:
      return box.low + floor_divide((2 * i + 1) * std::max<Wide>(kPixel, length), 2 * count);
    case Sampling::kDefault:
      return limited(box.low + floor_divide(i * (length + kPixel), count));
    case Sampling::kUnalignCorners:
      break;
  }
  return limited(box.low + floor_divide((2 * i + 1) * (length + kPixel), 2 * count) - kPixel / 2);
}

std::optional<Wide> place_inside(const Job& job, Extent box, int i, int count, int side) {
  const Wide place = sample_place(job.sampling, box, i, count);
  if (place < 0 || place > Wide{side - 1} * kPixel) return std::nullopt;
  return job.nearest ? round_shift(place, 16) * kPixel : place;
}

Wide interpolate(const Image& plane, Wide x, Wide y) {
  const auto along = [&](Wide row) {
    const auto at = [&](Wide column) { return plane.pixels[static_cast<std::size_t>(row * plane.width + column)]; };
    return round_shift(at(x / kPixel) * (kPixel - x % kPixel) + at((x + kPixel - 1) / kPixel) * (x % kPixel), 8);
  };
  return round_shift(along(y / kPixel) * (kPixel - y % kPixel) + along((y + kPixel - 1) / kPixel) * (y % kPixel), 16);
}

}  // namespace

Crops golden_crops(const Job& job) {
  Crops crops;
  for (const Box& box : job.boxes) {
    for (const Image& plane : job.images.at(box.image)) {
      for (int row = 0; row < job.height; ++row) {
        const auto y = place_inside(job, box.y, row, job.height, plane.height);
        for (int column = 0; column < job.width; ++column) {
          const auto x = place_inside(job, box.x, column, job.width, plane.width);
          crops.push_back(x && y ? static_cast<std::uint16_t>(interpolate(plane, *x, *y)) : job.extrapolation);
        }
      }
    }
  }
  return crops;
}

}  // namespace twistor::crop_resize
