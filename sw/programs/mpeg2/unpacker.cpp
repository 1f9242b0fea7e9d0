#include "programs/mpeg2/unpacker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace twistor::mpeg2 {
namespace {

bool is_mpeg_video(const AVFormatContext& format, const AVStream& stream) {
  constexpr int kProgramStreamVideos = 0x1e0;  // and the next 15
  const AVCodecParameters& codec = *stream.codecpar;
  if (codec.codec_type == AVMEDIA_TYPE_VIDEO && codec.codec_id != AV_CODEC_ID_NONE) {
    return codec.codec_id == AV_CODEC_ID_MPEG1VIDEO || codec.codec_id == AV_CODEC_ID_MPEG2VIDEO;
  }
  // A program stream does not name its video's format, and early damage keeps libavformat from recognising it.
  return std::string_view{format.iformat->name} == "mpeg" && (stream.id & ~15) == kProgramStreamVideos;
}

std::string_view as_text(const std::uint8_t* bytes, int size) {
  return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

}  // namespace

std::string_view Unpacker::read() {
  while (const AVPacket* packet = container_.next_packet()) {
    const AVStream* stream = container_.format()->streams[packet->stream_index];
    const bool is_new = std::ranges::count(videos_, stream->index) == 0;
    if (is_new && is_mpeg_video(*container_.format(), *stream)) videos_.push_back(stream->index);
    if (videos_.empty()) refuse_other_video(*stream);
    if (videos_.size() < wanted_ || videos_[wanted_ - 1] != stream->index || packet->size == 0) continue;
    if (std::exchange(has_begun_, true)) return as_text(packet->data, packet->size);

    // Some containers keep the sequence header apart.
    first_piece_ = as_text(stream->codecpar->extradata, stream->codecpar->extradata_size);
    return first_piece_ += as_text(packet->data, packet->size);
  }
  if (videos_.empty()) throw std::runtime_error("it holds no MPEG-1 or MPEG-2 video");
  if (!has_begun_) throw std::runtime_error(fmt::format("it has no video {}, only {}", wanted_, videos_.size()));
  return {};
}

void Unpacker::override_shape(Sequence& sequence) const {
  const auto [across, down] = container_.format()->streams[videos_.at(wanted_ - 1)]->sample_aspect_ratio;
  if (across > 0 && down > 0) sequence.pixel_aspect = {across / std::gcd(across, down), down / std::gcd(across, down)};
}

// So that a long recording in another format fails at once.
void Unpacker::refuse_other_video(const AVStream& stream) const {
  const AVCodecParameters& codec = *stream.codecpar;
  const bool is_cover = (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
  if (codec.codec_type != AVMEDIA_TYPE_VIDEO || codec.codec_id == AV_CODEC_ID_NONE || is_cover) return;
  const AVFormatContext& format = *container_.format();
  for (const AVStream* other : std::span(format.streams, format.nb_streams)) {
    if (is_mpeg_video(format, *other)) return;
  }
  throw std::runtime_error(fmt::format("it holds {}, not MPEG-1 or MPEG-2", FFMPEG(avcodec_get_name)(codec.codec_id)));
}

}  // namespace twistor::mpeg2
