#pragma once

#include <span>
#include <utility>

#include "image/canvas.hpp"

namespace twistor {

// A place in the first image, and its match in the second.
using PointPair = std::pair<Point, Point>;

// Side by side, with a coloured line for each pair.
Canvas draw_matches(const Image& first, const Image& second, std::span<const PointPair> pairs);

// As Lowe's program draws them: one above the other on grey, with white lines.
Image draw_matches_in_grey(const Image& first, const Image& second, std::span<const PointPair> pairs);

}  // namespace twistor
