#pragma once

#include <exception>
#include <memory>

#include "files/input.hpp"
#include "image/ffmpeg.hpp"

namespace twistor {

// Frees what FFmpeg has allocated.
struct FfmpegFree {
  void operator()(AVIOContext* io) const;
  void operator()(AVFormatContext* format) const;
  void operator()(AVPacket* packet) const;
  void operator()(AVCodecContext* codec) const;
  void operator()(AVFrame* frame) const;
  void operator()(SwsContext* scaler) const;
};

template <typename Object>
using FfmpegPointer = std::unique_ptr<Object, FfmpegFree>;

// The packets of a container, such as MP4 or a transport stream. It reads `input` and nothing else: a playlist or a
// reference cannot make it open another file or an address. Throws std::runtime_error with the cause.
class Container {
 public:
  enum class Purpose {
    kDecode,  // whole frames for libavcodec; damage is an error
    kUnpack,  // a stream's bytes in any pieces, for a decoder that deals with damage itself; libavcodec decodes nothing
  };

  explicit Container(InputStream& input, Purpose purpose = Purpose::kDecode);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  [[nodiscard]] AVFormatContext* format() const { return format_.get(); }

  // Of any stream, or null at the end. It is valid until the next call.
  const AVPacket* next_packet();

 private:
  static int on_read(void* self, std::uint8_t* bytes, int size);
  static std::int64_t on_seek(void* self, std::int64_t offset, int whence);
  void rethrow_read_error() const;

  InputStream* input_;
  Purpose purpose_;
  std::exception_ptr read_error_;
  FfmpegPointer<AVIOContext> io_;
  FfmpegPointer<AVFormatContext> format_;
  FfmpegPointer<AVPacket> packet_;
};

inline constexpr const char* kUnknownFormat = "not a PNG, JPEG, TIFF, BMP, WebP or PNM image, nor a video";

}  // namespace twistor
