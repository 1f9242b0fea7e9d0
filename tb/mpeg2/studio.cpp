#include "mpeg2/studio.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/catch.hpp"
#include "support/paths.hpp"

namespace twistor::test {
namespace {

constexpr std::string_view kFrameMark = "FRAME\n";

// The pieces are short, so that start codes fall across them.
Decoded decoded_by(mpeg2::PictureDecoder decoder, const Video& video) {
  const auto read = [rest = std::string_view{video.bytes}]() mutable {
    const std::string_view piece = rest.substr(0, 7);
    rest.remove_prefix(piece.size());
    return piece;
  };
  mpeg2::FrameReader frames(read, std::move(decoder));
  Decoded decoded;
  while (std::optional<mpeg2::Frame> frame = frames.next()) decoded.frames.push_back(std::move(*frame));
  decoded.losses = frames.losses();
  return decoded;
}

}  // namespace

Decoded golden_video(const Video& video) { return decoded_by(mpeg2::golden_decoder(video.makes_rgb), video); }

Decoded device_video(Session& session, const Video& video) {
  return decoded_by(mpeg2::device_decoder(session, video.makes_rgb), video);
}

std::vector<mpeg2::Picture> parsed_pictures(std::string_view bytes) {
  mpeg2::Losses losses;
  const mpeg2::PictureSource next = mpeg2::parse_stream([&] { return std::exchange(bytes, {}); }, losses);
  std::vector<mpeg2::Picture> pictures;
  while (std::optional<mpeg2::Picture> picture = next()) pictures.push_back(std::move(*picture));
  return pictures;
}

RawFrames raw_frames(const Decoded& decoded) {
  RawFrames frames;
  for (const mpeg2::Frame& frame : decoded.frames) frames.push_back(y4m_frame(frame).substr(kFrameMark.size()));
  return frames;
}

RawFrames split_y4m(std::string_view bytes) {
  const auto dimension = [&](std::string_view key) {
    return std::stoul(std::string(bytes.substr(bytes.find(key) + 2, 5)));
  };
  const std::size_t width = dimension(" W");
  const std::size_t height = dimension(" H");
  const std::size_t chroma_height = bytes.find(" C422") < bytes.find('\n') ? height : (height + 1) / 2;
  const std::size_t size = width * height + 2 * ((width + 1) / 2) * chroma_height;
  RawFrames frames;
  for (std::size_t at = bytes.find('\n') + 1; at < bytes.size(); at += kFrameMark.size() + size) {
    frames.emplace_back(bytes.substr(at + kFrameMark.size(), size));
  }
  return frames;
}

double psnr(std::string_view one, std::string_view other) {
  REQUIRE(one.size() == other.size());
  double squares = 1e-9;
  for (std::size_t n = 0; n < one.size(); ++n) {
    const int error = static_cast<std::uint8_t>(one[n]) - static_cast<std::uint8_t>(other[n]);
    squares += error * error;
  }
  return 10 * std::log10(255.0 * 255 * static_cast<double>(one.size()) / squares);
}

void check_alike(const RawFrames& ours, const RawFrames& theirs) {
  REQUIRE(ours.size() == theirs.size());
  for (std::size_t frame = 0; frame < ours.size(); ++frame) {
    CAPTURE(frame);
    CHECK(psnr(ours[frame], theirs[frame]) > 50);
    CHECK(std::ranges::equal(ours[frame], theirs[frame],
                             [](std::uint8_t one, std::uint8_t other) { return std::abs(one - other) <= 4; }));
  }
}

std::vector<std::size_t> start_codes(std::string_view bytes, int code) {
  const std::string start{0, 0, 1, static_cast<char>(code)};
  std::vector<std::size_t> places;
  for (auto at = bytes.find(start); at != std::string_view::npos; at = bytes.find(start, at + 1)) places.push_back(at);
  return places;
}

std::string Studio::film(std::string_view size, int frames, std::string_view options) const {
  const bool interlaced = options.find("ilme") != std::string_view::npos;
  const bool is_422 = options.find("yuv422p") != std::string_view::npos;
  output(fmt::format(
      "ffmpeg -v error -y -framerate {} -i '{}/samples/scene.jpg' -frames:v {} -vf 'loop=-1:1,"
      "rotate=t/3,crop=360:240:90+60*sin(9*t):80,scale={},format=yuv{}p,noise=alls=6:allf=t{}' "
      "-c:v mpeg2video {} in.m2v",
      interlaced ? 50 : 25, source_dir(), frames, size, is_422 ? 422 : 420, interlaced ? ",interlace" : "", options));
  return read("in.m2v");
}

RawFrames Studio::decoded_by_ffmpeg(std::string_view name) const {
  return split_y4m(output(fmt::format("ffmpeg -v error -i {} -vsync passthrough -f yuv4mpegpipe -", name)));
}

}  // namespace twistor::test
