// Makes streams with the system's ffmpeg, and compares decodings of them.
#pragma once

#include <string>
#include <vector>

#include "programs/mpeg2/mpeg2.hpp"
#include "support/scratch.hpp"

namespace twistor::test {

inline constexpr std::string_view kInterlaced = "-flags +ildct+ilme -top 1";

struct Video {
  std::string bytes;
  bool makes_rgb = false;
};

struct Decoded {
  std::vector<mpeg2::Frame> frames;
  mpeg2::Losses losses;

  bool operator==(const Decoded&) const = default;
};

Decoded golden_video(const Video& video);
Decoded device_video(Session& session, const Video& video);

std::vector<mpeg2::Picture> parsed_pictures(std::string_view bytes);

using RawFrames = std::vector<std::string>;  // each with its three planes in turn

RawFrames raw_frames(const Decoded& decoded);
RawFrames split_y4m(std::string_view bytes);

double psnr(std::string_view one, std::string_view other);

// The same number of frames, each within 50 dB, and no sample further off than two inverse DCTs may drift.
void check_alike(const RawFrames& ours, const RawFrames& theirs);

// Where each start code with this last byte begins.
std::vector<std::size_t> start_codes(std::string_view bytes, int code);

class Studio : public Scratch {
 public:
  // Writes in.m2v: a scene that turns, pans and has grain. Interlaced, its fields are from different moments.
  std::string film(std::string_view size, int frames, std::string_view options) const;

  [[nodiscard]] RawFrames decoded_by_ffmpeg(std::string_view name = "in.m2v") const;
};

}  // namespace twistor::test
