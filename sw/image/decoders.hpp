// The decoders behind frames.hpp. They throw std::runtime_error with the cause.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "files/input.hpp"
#include "image/stored_image.hpp"

namespace twistor {

// Gives the images of one file in turn, and then nothing.
using Decoder = std::function<std::optional<StoredImage>()>;

// Files that stand one after another in memory. A decoder has taken its own off `rest` when it gives no more images.
struct Source {
  std::string_view rest;
  ReadOptions options;
  bool was_photo = false;  // whether the latest file was a camera's JPEG
};

StoredImage decode_jpeg(Source& source);
StoredImage decode_png(Source& source);
StoredImage decode_pnm(Source& source);
Decoder open_tiff(Source& source);
Decoder open_webp(Source& source);

// Whatever FFmpeg reads, BMP and GIF included. It takes its bytes from `input`, as it needs them.
Decoder open_video(InputStream& input, const Source& source);

// The shape of a pixel, from how many there are in a unit of length. A file may leave those at 0.
inline double aspect_of(double across, double down) { return across > 0 && down > 0 ? down / across : 1; }

// The orientation in a block of EXIF data, or 1.
int exif_orientation(std::string_view block);

inline constexpr std::string_view kExifHeader{"Exif\0\0", 6};
inline constexpr const char* kTruncated = "the file is truncated";

}  // namespace twistor
