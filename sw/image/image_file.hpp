// Reads and writes image files; docs/images.md has the formats. "-" is standard input. A reader throws
// std::runtime_error with the name and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "image/canvas.hpp"
#include "image/deep_image.hpp"
#include "image/image.hpp"
#include "image/read_options.hpp"

namespace twistor {

// Whether these first bytes are those of a still image's file.
bool looks_like_image(std::string_view start);

// Whether they are those of a PNG that encode_png() made.
bool is_own_png(std::string_view start);

// In grey. A file of several images is refused: frames.hpp reads those.
Image read_image(const std::filesystem::path& path, const ReadOptions& options = {});
Image decode_image(std::string_view bytes, const ReadOptions& options = {});

// Red, green and blue, or the one channel of a grey file.
std::vector<Image> read_channels(const std::filesystem::path& path, const ReadOptions& options = {});

// Every image of these files in order, in grey, with the same levels. Their sizes may differ.
std::vector<DeepImage> read_measurement(const std::vector<std::filesystem::path>& paths,
                                        const ReadOptions& options = {});

std::string encode_pgm(const Image& image);
std::string encode_png(const Image& image);
std::string encode_png(const Canvas& canvas);

}  // namespace twistor
