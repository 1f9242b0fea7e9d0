#include "image/container.hpp"

#include <new>

namespace twistor {

void FfmpegFree::operator()(AVIOContext* io) const {
  FFMPEG(av_free)(io->buffer);
  FFMPEG(avio_context_free)(&io);
}
void FfmpegFree::operator()(AVFormatContext* format) const { FFMPEG(avformat_close_input)(&format); }
void FfmpegFree::operator()(AVPacket* packet) const { FFMPEG(av_packet_free)(&packet); }
void FfmpegFree::operator()(AVCodecContext* codec) const { FFMPEG(avcodec_free_context)(&codec); }
void FfmpegFree::operator()(AVFrame* frame) const { FFMPEG(av_frame_free)(&frame); }
void FfmpegFree::operator()(SwsContext* scaler) const { FFMPEG(sws_freeContext)(scaler); }

Container::Container(InputStream& input, Purpose purpose)
    : input_(&input), purpose_(purpose), packet_(FFMPEG(av_packet_alloc)()) {
  constexpr int kBufferBytes = 32768;
  auto* buffer = static_cast<unsigned char*>(FFMPEG(av_malloc)(kBufferBytes));
  io_.reset(
      FFMPEG(avio_alloc_context)(buffer, kBufferBytes, 0, this, on_read, nullptr, input.size() ? on_seek : nullptr));
  AVFormatContext* format = FFMPEG(avformat_alloc_context)();
  if (buffer == nullptr || !io_ || !packet_ || format == nullptr) throw std::bad_alloc();
  format->pb = io_.get();
  format->protocol_whitelist = FFMPEG(av_strdup)("none");
  if (purpose == Purpose::kUnpack) {
    format->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    format->format_probesize = 8 << 20;  // a bare stream may be cut a whole group before its next header
  }
  const int opened = FFMPEG(avformat_open_input)(&format, "", nullptr, nullptr);
  format_.reset(format);
  rethrow_read_error();
  if (purpose == Purpose::kUnpack) {
    if (opened < 0) throw std::runtime_error("not MPEG video, nor a container that can be read");
    return;
  }
  // A low score is a guess, which any file may earn by chance.
  if (opened < 0 || format->probe_score <= AVPROBE_SCORE_RETRY) throw std::runtime_error(kUnknownFormat);
  FFMPEG(avformat_find_stream_info)(format, nullptr);  // what it cannot find, the decoder will miss and report
  rethrow_read_error();
}

const AVPacket* Container::next_packet() {
  for (std::int64_t failed_at = -1;;) {
    FFMPEG(av_packet_unref)(packet_.get());
    const int result = FFMPEG(av_read_frame)(format(), packet_.get());
    rethrow_read_error();
    if (result >= 0) return packet_.get();
    if (result == AVERROR_EOF || (purpose_ == Purpose::kUnpack && io_->eof_reached != 0)) return nullptr;
    const std::int64_t place = FFMPEG(avio_seek)(io_.get(), 0, SEEK_CUR);
    if (purpose_ == Purpose::kDecode || place <= failed_at) {
      throw std::runtime_error("the file is damaged or truncated: " + ffmpeg_error(result));
    }
    failed_at = place;
  }
}

int Container::on_read(void* self, std::uint8_t* bytes, int size) {
  Container& container = *static_cast<Container*>(self);
  try {
    const std::size_t count = container.input_->read({reinterpret_cast<char*>(bytes), static_cast<std::size_t>(size)});
    return count == 0 ? AVERROR_EOF : static_cast<int>(count);
  } catch (const std::exception&) {
    container.read_error_ = std::current_exception();
    return AVERROR(EIO);
  }
}

std::int64_t Container::on_seek(void* self, std::int64_t offset, int whence) {
  InputStream& input = *static_cast<Container*>(self)->input_;
  if (whence == AVSEEK_SIZE) return static_cast<std::int64_t>(input.size().value_or(0));
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  input.seek(static_cast<std::uint64_t>(offset));
  return offset;
}

void Container::rethrow_read_error() const {
  if (read_error_) std::rethrow_exception(read_error_);
}

}  // namespace twistor
