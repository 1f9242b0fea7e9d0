#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "image/container.hpp"
#include "image/decoders.hpp"
#include "image/video_frame.hpp"

namespace twistor {
namespace {

using namespace std::string_view_literals;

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

// Bytes from the first few of a file, which are too many for chance.
constexpr std::array kFileMarks{"\x89PNG\r\n"sv, "JFIF\0"sv,    "Exif\0\0"sv, "GIF87a"sv,  "GIF89a"sv,
                                "WEBPVP8"sv,     "YUV4MPEG2"sv, "ftyp"sv,     "matroska"sv};

// The formats that have no index after their last frame, and what they end with.
struct Ending {
  std::string_view format;
  std::string_view bytes;
};
constexpr auto kEndings = std::to_array<Ending>({{"gif", ";"}, {"apng", "IEND\xae\x42\x60\x82"}, {"yuv4mpegpipe", ""}});

class VideoDecoder {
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

  std::optional<StoredImage> next() {
    if (!std::exchange(has_frame_, false) && !decode()) return finish();
    if (frames_ == 0 && (early_error_ < 0 || !starts_with_key_)) {
      source_->options.note("it starts between key frames, and what cannot be decoded there is left out");
    }
    StoredImage image = read_frame(*frame_, source_->options);
    image.orientation = stream_orientation(*stream_);
    const AVRational shape = FFMPEG(av_guess_sample_aspect_ratio)(container_.format(), stream_, frame_.get());
    image.pixel_aspect = aspect_of(shape.den, shape.num);
    if (frame_->decode_error_flags != 0 || (frame_->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
      has_frame_ = decode();
      is_cut_ = is_cut_ || !has_frame_;
      if (!has_frame_) return finish();
      source_->options.note(fmt::format("frame {} is damaged, and partly made up", frames_));
    }
    ++frames_;
    return image;
  }

 private:
  // Returns false at the end.
  bool decode() {
    int result = 0;
    while ((result = FFMPEG(avcodec_receive_frame)(codec_.get(), frame_.get())) == AVERROR(EAGAIN)) send_packet();
    if (result != AVERROR_EOF) check(result);
    return result != AVERROR_EOF;
  }

  void check(int result) const {
    if (result >= 0) return;
    const std::string where = frames_ == 0 ? "" : fmt::format(" after {} frames", frames_);
    throw std::runtime_error(fmt::format("the file is damaged or truncated{}: {}", where, ffmpeg_error(result)));
  }

  // Of this video, or null at the end.
  const AVPacket* next_packet() {
    while (const AVPacket* packet = container_.next_packet()) {
      const AVStream* stream = container_.format()->streams[packet->stream_index];
      if (packet->pts != AV_NOPTS_VALUE) {
        const double end = static_cast<double>(packet->pts) + static_cast<double>(packet->duration);
        seconds_ = std::max(seconds_, end * av_q2d(stream->time_base));
      }
      if (stream != stream_) {
        note_other(*stream);
      } else if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && (format_flags() & AVFMT_TS_DISCONT) == 0) {
        is_cut_ = true;  // only a broadcast's packets are corrupt for another cause
      } else {
        return packet;
      }
    }
    return nullptr;
  }

  [[nodiscard]] int format_flags() const { return container_.format()->iformat->flags; }

  void note_other(const AVStream& stream) {
    const bool is_cover = (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
    if (stream.codecpar->codec_type != AVMEDIA_TYPE_VIDEO || is_cover || std::exchange(has_other_video_, true)) return;
    source_->options.note(fmt::format("it has several videos, and all but stream {} are left out", stream_->index));
  }

  // At the end, the null packet makes the decoder give up the frames that it holds.
  void send_packet() {
    const AVPacket* packet = next_packet();
    if (packet != nullptr && packets_++ == 0) starts_with_key_ = (packet->flags & AV_PKT_FLAG_KEY) != 0;
    const int result = FFMPEG(avcodec_send_packet)(codec_.get(), packet);
    // A recording may begin between two key frames.
    if (result == AVERROR_INVALIDDATA && frames_ == 0) {
      early_error_ = result;
    } else {
      check(result);
    }
  }

  // FFmpeg says nothing of a file that follows, nor in some formats of a frame that is cut.
  void check_tail() {
    const std::string tail = container_.tail();
    const bool has_file =
        std::ranges::any_of(kFileMarks, [&](std::string_view mark) { return tail.find(mark) != tail.npos; });
    const auto* ending = std::ranges::find(kEndings, container_.format()->iformat->name, &Ending::format);
    if (ending == kEndings.end()) {
      if (has_file) source_->options.note("a picture or a file after its last frame is left out");
    } else if (has_file) {
      throw std::runtime_error("another file follows its last frame: name each file by itself");
    } else {
      const std::string_view used(tail.data(), tail.find_last_not_of("\r\n\0"sv) + 1);
      is_cut_ = is_cut_ || (!used.empty() && (ending->bytes.empty() || !used.ends_with(ending->bytes)));
    }
  }

  [[nodiscard]] std::nullopt_t finish() {
    if (std::exchange(has_finished_, true)) return std::nullopt;
    if (frames_ == 0) check(early_error_ < 0 ? early_error_ : AVERROR_EOF);
    // Only a file that is cut ends inside what its index lists.
    AVFormatContext* format = container_.format();
    const int entries = FFMPEG(avformat_index_get_entries_count)(stream_);
    const AVIndexEntry* last = FFMPEG(avformat_index_get_entry)(stream_, entries - 1);
    const std::int64_t size = FFMPEG(avio_size)(format->pb);
    if (last != nullptr && size >= 0 && last->pos + last->size > size && packets_ < stream_->nb_frames)
      check(AVERROR_EOF);
    check_tail();
    if (is_cut_) source_->options.note(fmt::format("it is truncated in frame {}, which is left out", frames_));
    if (!container_.damage().empty())
      source_->options.note("it is damaged, and frames may be missing: " + container_.damage());
    constexpr double kSlackSeconds = 0.25;
    const double stated = static_cast<double>(format->duration) / AV_TIME_BASE;
    if (format->duration_estimation_method == AVFMT_DURATION_FROM_STREAM && seconds_ > 0 &&
        seconds_ + kSlackSeconds < stated) {
      source_->options.note(
          fmt::format("it ends after {:.1f} of its {:.1f} seconds, and may be truncated", seconds_, stated));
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
  bool has_frame_ = false;  // one that was decoded ahead
  bool has_other_video_ = false;
  bool is_cut_ = false;
  bool has_finished_ = false;
  int early_error_ = 0;
};

}  // namespace

Decoder open_video(InputStream& input, const Source& source) {
  try {
    return std::bind_front(&VideoDecoder::next, std::make_shared<VideoDecoder>(input, source));
  } catch (const std::runtime_error& error) {
    if (error.what() != std::string_view(kUnknownFormat) || input.start().find("ftyp") != 4) throw;
    throw std::runtime_error("the MP4 file is damaged or truncated, as it has no index");
  }
}

}  // namespace twistor
