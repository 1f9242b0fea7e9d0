#pragma once

#include <exception>
#include <string>

#include "files/input.hpp"
#include "image/ffmpeg.hpp"

namespace twistor {

// The packets of a container, such as MP4 or a transport stream. It reads `input` and nothing else: a playlist is
// refused, and a reference cannot make it open another file or an address. Throws std::runtime_error with the cause.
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

  // The first damage that libavformat has passed over without failing, or nothing.
  [[nodiscard]] const std::string& damage() const { return damage_; }

  // For kDecode, after the last packet: the bytes that follow it, or the first few megabytes of them.
  std::string tail();

 private:
  const AVInputFormat* probe();
  [[noreturn]] void refuse_format() const;
  template <typename Call>
  int noting_damage(Call call);
  static void on_log(void* sender, int level, const char* text, va_list arguments);
  static int on_read(void* self, std::uint8_t* bytes, int size);
  static std::int64_t on_seek(void* self, std::int64_t offset, int whence);
  [[nodiscard]] bool keeps_unused() const { return purpose_ == Purpose::kDecode && !input_->size(); }
  void rethrow_read_error() const;

  InputStream* input_;
  Purpose purpose_;
  std::exception_ptr read_error_;
  std::string damage_;
  std::uint64_t packets_end_ = 0;
  std::string unused_;  // the latest bytes of a pipe, from the end of the packets on
  FfmpegPointer<AVIOContext> io_;
  FfmpegPointer<AVFormatContext> format_;
  FfmpegPointer<AVPacket> packet_;
};

inline constexpr const char* kUnknownFormat = "not a PNG, JPEG, TIFF, BMP, WebP or PNM image, nor a video";

}  // namespace twistor
