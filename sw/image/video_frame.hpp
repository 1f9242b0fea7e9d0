#pragma once

#include "image/ffmpeg.hpp"
#include "image/stored_image.hpp"

namespace twistor {

// A frame that FFmpeg has decoded, with its luma at full range. Throws std::runtime_error with the cause.
StoredImage read_frame(const AVFrame& frame, const ReadOptions& options);

}  // namespace twistor
