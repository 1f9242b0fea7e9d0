// Reads and writes image files; docs/use/images.md has the formats. "-" is standard input. A reader throws
// std::runtime_error with the name and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "image/canvas.hpp"
#include "image/image.hpp"
#include "image/read_options.hpp"

namespace twistor {

// Whether these first bytes are those of a still image's file.
bool looks_like_image(std::string_view start);

// The program that every PNG names as its maker. Set it before any thread starts.
std::string& picture_maker();

// Whether these first bytes are those of a PNG or PGM that names picture_maker().
bool is_own_picture(std::string_view start);

// In grey. A file of several images is refused: frames.hpp reads those.
Image read_image(const std::filesystem::path& path, const ReadOptions& options = {});
Image decode_image(std::string_view bytes, const ReadOptions& options = {});

// Red, green and blue, or the one channel of a grey file.
std::vector<Image> read_channels(const std::filesystem::path& path, ReadOptions options = {});

// 255 where any of a pixel's stored colours is not 0, and 0 elsewhere. After lossy compression, which leaves black a
// little grey, 0 reaches up to half of the brightest sample.
Image read_mask(const std::filesystem::path& path, ReadOptions options = {});

// Every image of these files in order, in grey, with the same levels. Their sizes may differ.
std::vector<DeepImage> read_measurement(const std::vector<std::filesystem::path>& paths,
                                        const ReadOptions& options = {});

std::string encode_pgm(const Image& image, std::string_view maker = {});
std::string encode_png(const Image& image);
std::string encode_png(const Canvas& canvas);

}  // namespace twistor
