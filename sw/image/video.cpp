#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>

#include "image/container.hpp"
#include "image/decoders.hpp"

namespace twistor {
namespace {

// Phones store their video as the sensor lay, with a matrix that says how to show it.
int stream_orientation(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const std::span all(stream.codecpar->coded_side_data, static_cast<std::size_t>(stream.codecpar->nb_coded_side_data));
#else
  const std::span all(stream.side_data, static_cast<std::size_t>(stream.nb_side_data));
#endif
  const auto found = std::ranges::find(all, AV_PKT_DATA_DISPLAYMATRIX, &AVPacketSideData::type);
  if (found == all.end()) return 1;
  const auto* matrix = reinterpret_cast<const std::int32_t*>(found->data);
  if (matrix[0] == 0) return matrix[1] > 0 ? (matrix[3] > 0 ? 5 : 6) : (matrix[3] > 0 ? 8 : 7);
  return matrix[0] > 0 ? (matrix[4] > 0 ? 1 : 4) : (matrix[4] > 0 ? 2 : 3);
}

std::optional<int> first_field(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  if ((frame.flags & AV_FRAME_FLAG_INTERLACED) == 0) return std::nullopt;
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0 ? 0 : 1;
#else
  if (frame.interlaced_frame == 0) return std::nullopt;
  return frame.top_field_first != 0 ? 0 : 1;
#endif
}

bool has_full_range(const AVFrame& frame, const AVPixFmtDescriptor& form) {
  return form.nb_components < 3 || frame.color_range == AVCOL_RANGE_JPEG ||
         std::string_view(form.name).starts_with("yuvj");
}

// Grey, or the luma of YUV, which is exact.
StoredImage read_luma(const AVFrame& frame, const AVPixFmtDescriptor& form, const Request& request) {
  const int depth = form.comp[0].depth;
  const double white = std::ldexp(1, depth) - 1;
  const bool is_full = has_full_range(frame, form);
  const double low = is_full ? 0 : std::ldexp(16, depth - 8);
  const double gain = is_full ? 1 : white / std::ldexp(235 - 16, depth - 8);
  const auto width = static_cast<std::size_t>(frame.width);
  Raster raster(width, static_cast<unsigned>(frame.height), false, depth == 16 && is_full ? 0 : white, request);
  std::array<const std::uint8_t*, 4> planes{frame.data[0], frame.data[1], frame.data[2], frame.data[3]};
  std::vector<std::uint16_t> row(width);
  std::vector<double> luma(width);
  const auto read_line = FFMPEG(av_read_image_line);
  for (int y = 0; y < frame.height; ++y) {
    read_line(row.data(), planes.data(), frame.linesize, &form, 0, y, 0, frame.width, 0);
    std::ranges::transform(row, luma.begin(), [&](double value) { return (value - low) * gain; });
    raster.set({y}, std::span(luma), 1);
  }
  return raster.take();
}

template <typename Sample>
StoredImage read_rgb(const AVFrame& frame, const AVPixFmtDescriptor& form, const Request& request) {
  constexpr bool kIsDeep = sizeof(Sample) == 2;
  const auto width = static_cast<std::size_t>(frame.width);
  const auto height = static_cast<std::size_t>(frame.height);
  Raster raster(width, height, true, !kIsDeep ? UINT8_MAX : form.comp[0].depth < 16 ? UINT16_MAX : 0, request);
  const FfmpegPointer<SwsContext> scaler(
      FFMPEG(sws_getContext)(frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), frame.width,
                             frame.height, kIsDeep ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA,
                             SWS_BILINEAR | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP | SWS_ACCURATE_RND | SWS_BITEXACT,
                             nullptr, nullptr, nullptr));
  if (!scaler) throw std::runtime_error(fmt::format("pixels in the format {} are not read", form.name));
  if ((form.flags & AV_PIX_FMT_FLAG_RGB) == 0 && form.nb_components >= 3) {
    const int* matrix = FFMPEG(sws_getCoefficients)(frame.colorspace);
    FFMPEG(sws_setColorspaceDetails)
    (scaler.get(), matrix, has_full_range(frame, form) ? 1 : 0, matrix, 1, 0, 1 << 16, 1 << 16);
  }
  const std::size_t pitch = (4 * width + 127) / 64 * 64;  // libswscale writes whole vectors
  std::vector<Sample> rgb(pitch * height);
  const std::array<std::uint8_t*, 4> planes{reinterpret_cast<std::uint8_t*>(rgb.data())};
  const std::array<int, 4> pitches{static_cast<int>(pitch * sizeof(Sample))};
  FFMPEG(sws_scale)(scaler.get(), frame.data, frame.linesize, 0, frame.height, planes.data(), pitches.data());
  for (std::size_t y = 0; y < height; ++y) raster.set({static_cast<int>(y)}, std::span(&rgb[y * pitch], 4 * width), 4);
  StoredImage image = raster.take();
  if (form.nb_components < 3) merge_equal_planes(image);
  return image;
}

StoredImage read_frame(const AVFrame& frame, const Request& request) {
  const AVPixFmtDescriptor& form = *FFMPEG(av_pix_fmt_desc_get)(static_cast<AVPixelFormat>(frame.format));
  if (form.comp[0].depth > 16 || (form.flags & AV_PIX_FMT_FLAG_FLOAT) != 0) {
    throw std::runtime_error("floating-point pixels are read from TIFF files only");
  }
  const bool has_luma =
      (form.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_ALPHA)) ==
      0;
  if (has_luma && (!request.colour || form.nb_components < 3)) return read_luma(frame, form, request);
  return form.comp[0].depth > 8 ? read_rgb<std::uint16_t>(frame, form, request)
                                : read_rgb<std::uint8_t>(frame, form, request);
}

class VideoDecoder : public Decoder {
 public:
  VideoDecoder(InputStream& input, const Source& source)
      : source_(&source), container_(input), frame_(FFMPEG(av_frame_alloc)()) {
    const AVCodec* codec = nullptr;
    const int index = FFMPEG(av_find_best_stream)(container_.format(), AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
    if (index == AVERROR_STREAM_NOT_FOUND) throw std::runtime_error("the file has no video");
    if (index < 0) throw std::runtime_error("FFmpeg has no decoder for its video");
    stream_ = container_.format()->streams[index];
    codec_.reset(FFMPEG(avcodec_alloc_context3)(codec));
    if (!codec_ || !frame_) throw std::bad_alloc();
    check(FFMPEG(avcodec_parameters_to_context)(codec_.get(), stream_->codecpar));
    codec_->flags |= AV_CODEC_FLAG_BITEXACT;
    check(FFMPEG(avcodec_open2)(codec_.get(), codec, nullptr));
  }

  std::optional<StoredImage> next() override {
    int result = 0;
    while ((result = FFMPEG(avcodec_receive_frame)(codec_.get(), frame_.get())) == AVERROR(EAGAIN)) send_packet();
    if (result == AVERROR_EOF) return finish();
    check(result);
    if (frames_ == 0 && (early_error_ < 0 || !starts_with_key_)) {
      source_->note("it starts between key frames, and what cannot be decoded there is left out");
    }
    if (frame_->decode_error_flags != 0 || (frame_->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
      source_->note(fmt::format("frame {} is damaged, and partly made up", frames_));
    }
    ++frames_;
    StoredImage image = read_frame(*frame_, source_->request);
    image.orientation = stream_orientation(*stream_);
    const AVRational shape = FFMPEG(av_guess_sample_aspect_ratio)(container_.format(), stream_, frame_.get());
    image.pixel_aspect = aspect_of(shape.den, shape.num);
    image.first_field = first_field(*frame_);
    return image;
  }

 private:
  void check(int result) const {
    if (result >= 0) return;
    const std::string where = frames_ == 0 ? "" : fmt::format(" after {} frames", frames_);
    throw std::runtime_error(fmt::format("the file is damaged or truncated{}: {}", where, ffmpeg_error(result)));
  }

  const AVPacket* next_packet() {
    const AVPacket* packet = container_.next_packet();
    if (packet != nullptr && packet->pts != AV_NOPTS_VALUE) {
      const double unit = av_q2d(container_.format()->streams[packet->stream_index]->time_base);
      seconds_ = std::max(seconds_, (static_cast<double>(packet->pts) + static_cast<double>(packet->duration)) * unit);
    }
    return packet;
  }

  // At the end, the null packet makes the decoder give up the frames that it holds.
  void send_packet() {
    const AVPacket* packet = next_packet();
    while (packet != nullptr && packet->stream_index != stream_->index) packet = next_packet();
    if (packet != nullptr && packets_++ == 0) starts_with_key_ = (packet->flags & AV_PKT_FLAG_KEY) != 0;
    const int result = FFMPEG(avcodec_send_packet)(codec_.get(), packet);
    // A recording may begin between two key frames.
    if (result == AVERROR_INVALIDDATA && frames_ == 0) {
      early_error_ = result;
    } else {
      check(result);
    }
  }

  [[nodiscard]] std::nullopt_t finish() const {
    if (frames_ == 0) check(early_error_ < 0 ? early_error_ : AVERROR_EOF);
    // Only a file that is cut ends inside what its index lists.
    AVFormatContext* format = container_.format();
    const int entries = FFMPEG(avformat_index_get_entries_count)(stream_);
    const AVIndexEntry* last = FFMPEG(avformat_index_get_entry)(stream_, entries - 1);
    const std::int64_t size = FFMPEG(avio_size)(format->pb);
    if (last != nullptr && size >= 0 && last->pos + last->size > size && packets_ < stream_->nb_frames)
      check(AVERROR_EOF);
    constexpr double kSlackSeconds = 0.25;
    const double stated = static_cast<double>(format->duration) / AV_TIME_BASE;
    if (format->duration_estimation_method == AVFMT_DURATION_FROM_STREAM && seconds_ > 0 &&
        seconds_ + kSlackSeconds < stated) {
      source_->note(fmt::format("it ends after {:.1f} of its {:.1f} seconds, and may be truncated", seconds_, stated));
    }
    return std::nullopt;
  }

  const Source* source_;
  Container container_;
  AVStream* stream_ = nullptr;
  FfmpegPointer<AVCodecContext> codec_;
  FfmpegPointer<AVFrame> frame_;
  std::int64_t packets_ = 0;
  std::int64_t frames_ = 0;
  double seconds_ = 0;  // where the latest packet of any stream ends
  bool starts_with_key_ = true;
  int early_error_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> open_video(InputStream& input, const Source& source) {
  try {
    return std::make_unique<VideoDecoder>(input, source);
  } catch (const std::runtime_error& error) {
    if (error.what() != std::string_view(kUnknownFormat) || input.start().find("ftyp") != 4) throw;
    throw std::runtime_error("the MP4 file is damaged or truncated, as it has no index");
  }
}

}  // namespace twistor
