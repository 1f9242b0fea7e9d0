#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "image/canvas.hpp"
#include "image/image.hpp"

namespace twistor {

// A wider or taller image is refused from its header, before anything is allocated.
inline constexpr int kMaxFileImageSide = 8192;

// Whether these first bytes are those of a PNG, PGM, PPM or JPEG file.
bool looks_like_image(std::string_view start);

// Colour becomes Rec. 601 luma, rounded once from the stored values. Gamma, alpha and EXIF rotation are ignored.
// Throws std::runtime_error with the cause.
Image decode_image(std::string_view bytes);

// The same from a file, or from standard input for "-". An error also names the file.
Image read_image(const std::filesystem::path& path);

// Red, green and blue, or the one channel of a grey file.
std::vector<Image> read_channels(const std::filesystem::path& path);

std::string encode_pgm(const Image& image);
std::string encode_png(const Image& image);
std::string encode_png(const Canvas& canvas);

}  // namespace twistor
