// FFmpeg's libraries bring over a hundred others, which take longer to load than most commands take to run. So they
// are loaded at their first use, and called as FFMPEG(av_read_frame)(context, packet).
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <string>

#define FFMPEG(function) (reinterpret_cast<decltype(&(function))>(::twistor::ffmpeg_function(#function)))

namespace twistor {

// Throws std::runtime_error if the libraries are not installed.
void* ffmpeg_function(const char* name);

// The text for a negative result.
std::string ffmpeg_error(int result);

}  // namespace twistor
