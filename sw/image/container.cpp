#include "image/container.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>
#include <new>

namespace twistor {
namespace {

// These name other files or addresses. Some versions of FFmpeg open those whatever their whitelist says.
constexpr const char* kPlaylists =
    "hls,applehttp,dash,webm_dash_manifest,imf,concat,sdp,rtp,rtsp,sap,vobsub,avisynth,vapoursynth";

constexpr std::size_t kMaxTailBytes = std::size_t{32} << 20;

// FFmpeg has one log for the whole process.
thread_local Container* listener = nullptr;

}  // namespace

template <typename Call>
int Container::noting_damage(Call call) {
  listener = this;
  const int result = call();
  listener = nullptr;
  rethrow_read_error();
  return result;
}

void Container::on_log(void* sender, int level, const char* text, va_list arguments) {
  if (listener == nullptr || sender != listener->format() || level > AV_LOG_ERROR || !listener->damage_.empty()) return;
  std::array<char, 256> line{};
  std::vsnprintf(line.data(), line.size(), text, arguments);
  listener->damage_.assign(line.data(), std::ranges::find_first_of(line, "\n"));
}

Container::Container(InputStream& input, Purpose purpose)
    : input_(&input), purpose_(purpose), packet_(FFMPEG(av_packet_alloc)()) {
  constexpr int kBufferBytes = 32768;
  auto* buffer = static_cast<unsigned char*>(FFMPEG(av_malloc)(kBufferBytes));
  io_.reset(
      FFMPEG(avio_alloc_context)(buffer, kBufferBytes, 0, this, on_read, nullptr, input.size() ? on_seek : nullptr));
  if (buffer == nullptr || !io_ || !packet_) throw std::bad_alloc();
  const AVInputFormat* kind = probe();
  AVFormatContext* format = FFMPEG(avformat_alloc_context)();
  if (format == nullptr) throw std::bad_alloc();
  format->pb = io_.get();
  format->protocol_whitelist = FFMPEG(av_strdup)("none");
  if (purpose == Purpose::kUnpack) format->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  const int opened = FFMPEG(avformat_open_input)(&format, "", kind, nullptr);
  format_.reset(format);
  if (opened < 0) refuse_format();
  if (purpose == Purpose::kUnpack) return;
  static std::once_flag once;
  std::call_once(once, FFMPEG(av_log_set_callback), on_log);
  // What it cannot find, the decoder will miss and report.
  noting_damage([&] { return FFMPEG(avformat_find_stream_info)(format, nullptr); });
}

void Container::refuse_format() const {
  rethrow_read_error();
  const bool unpacks = purpose_ == Purpose::kUnpack;
  throw std::runtime_error(unpacks ? "not MPEG video, nor a container that can be read" : kUnknownFormat);
}

const AVInputFormat* Container::probe() {
  // A bare stream may be cut a whole group before its next header.
  const unsigned most_bytes = purpose_ == Purpose::kUnpack ? 8 << 20 : 0;
  const AVInputFormat* kind = nullptr;
  const int score = FFMPEG(av_probe_input_buffer2)(io_.get(), &kind, "", nullptr, 0, most_bytes);
  if (kind == nullptr) refuse_format();
  if (FFMPEG(av_match_name)(kind->name, kPlaylists) != 0) {
    throw std::runtime_error(
        fmt::format("it is a playlist ({}), which is not followed: name the video itself", kind->name));
  }
  // A low score is a guess, which any file may earn by chance.
  if (purpose_ == Purpose::kDecode && score <= AVPROBE_SCORE_RETRY) refuse_format();
  return kind;
}

const AVPacket* Container::next_packet() {
  for (std::int64_t failed_at = -1;;) {
    FFMPEG(av_packet_unref)(packet_.get());
    const int result = noting_damage([this] { return FFMPEG(av_read_frame)(format(), packet_.get()); });
    if (result >= 0) {
      const auto end = packet_->pos < 0 ? input_->position() : static_cast<std::uint64_t>(packet_->pos + packet_->size);
      packets_end_ = std::min(std::max(packets_end_, end), std::max(input_->position(), input_->size().value_or(0)));
      if (keeps_unused()) unused_.erase(0, unused_.size() - (input_->position() - packets_end_));
      return packet_.get();
    }
    if (result == AVERROR_EOF || (purpose_ == Purpose::kUnpack && io_->eof_reached != 0)) return nullptr;
    const std::int64_t place = FFMPEG(avio_seek)(io_.get(), 0, SEEK_CUR);
    if (purpose_ == Purpose::kDecode || place <= failed_at) {
      throw std::runtime_error("the file is damaged or truncated: " + ffmpeg_error(result));
    }
    failed_at = place;
  }
}

std::string Container::tail() {
  if (input_->size()) input_->seek(packets_end_);
  std::string bytes = unused_;
  std::array<char, 16384> chunk{};
  while (const std::size_t count = bytes.size() < kMaxTailBytes ? input_->read(chunk) : 0)
    bytes.append(chunk.data(), count);
  return bytes;
}

int Container::on_read(void* self, std::uint8_t* bytes, int size) {
  Container& container = *static_cast<Container*>(self);
  try {
    const std::size_t count = container.input_->read({reinterpret_cast<char*>(bytes), static_cast<std::size_t>(size)});
    if (container.keeps_unused()) container.unused_.append(reinterpret_cast<char*>(bytes), count);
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
