// Pictures of matches, and of the pyramid.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>

#include "image/canvas.hpp"
#include "image/image.hpp"

namespace twistor {

// A place in the first image, and its match in the second.
using PointPair = std::pair<Point, Point>;

// Side by side, with a coloured line for each pair.
Canvas draw_matches(const Image& first, const Image& second, std::span<const PointPair> pairs);

// As Lowe's program draws them: one above the other on grey, with white lines.
Image draw_matches_in_grey(const Image& first, const Image& second, std::span<const PointPair> pairs);

using PictureSink = std::function<void(const std::string& name, const Image& picture)>;

// Every level of the golden model's pyramid, named "octave0-level2", and every difference, named "octave0-difference2".
// A difference is magnified 8 times around grey level 128.
void draw_pyramid(const Image& image, int first_octave, const PictureSink& sink);

}  // namespace twistor
