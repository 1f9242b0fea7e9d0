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

#include <memory>
#include <string>

#define FFMPEG(function) (reinterpret_cast<decltype(&(function))>(::twistor::ffmpeg_function(#function)))

namespace twistor {

// Throws std::runtime_error if the libraries are not installed.
void* ffmpeg_function(const char* name);

// The text for a negative result.
std::string ffmpeg_error(int result);

// Frees what FFmpeg has allocated.
struct FfmpegFree {
  void operator()(AVIOContext* io) const {
    FFMPEG(av_free)(io->buffer);
    FFMPEG(avio_context_free)(&io);
  }
  void operator()(AVFormatContext* format) const { FFMPEG(avformat_close_input)(&format); }
  void operator()(AVPacket* packet) const { FFMPEG(av_packet_free)(&packet); }
  void operator()(AVCodecContext* codec) const { FFMPEG(avcodec_free_context)(&codec); }
  void operator()(AVFrame* frame) const { FFMPEG(av_frame_free)(&frame); }
  void operator()(SwsContext* scaler) const { FFMPEG(sws_freeContext)(scaler); }
};

template <typename Object>
using FfmpegPointer = std::unique_ptr<Object, FfmpegFree>;

}  // namespace twistor
