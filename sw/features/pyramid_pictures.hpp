#pragma once

#include <functional>
#include <string>

#include "image/image.hpp"

namespace twistor {

using PictureSink = std::function<void(const std::string& name, const Image& picture)>;

// Every level of the golden model's pyramid, named "octave0-level2", and every difference, named "octave0-difference2".
// A difference is magnified 8 times around grey level 128.
void draw_pyramid(const Image& image, int first_octave, const PictureSink& sink);

}  // namespace twistor
