// Decodes MPEG-2 and MPEG-1 video. docs/use/mpeg2.md says what is supported.
#pragma once

#include "device/session.hpp"
#include "programs/mpeg2/frame.hpp"
#include "programs/mpeg2/stream.hpp"

namespace twistor::mpeg2 {

// The two newest I or P frames, and a B frame.
inline constexpr std::size_t kFrameStores = 3;

// Which store holds each field that a picture refers to, and which it goes to.
struct Stores {
  std::array<std::size_t, kReferenceFields> references{};
  std::size_t target = 0;
};

// Keeps the frame stores. It returns the whole frame, if the picture ends one.
using PictureDecoder = std::function<Samples(const Picture&, const Stores&)>;

PictureDecoder golden_decoder(bool makes_rgb);

// Each picture is one run.
PictureDecoder device_decoder(Session& session, bool makes_rgb);

class FrameReader {
 public:
  FrameReader(ByteSource source, PictureDecoder decode, int largest_side = kLargestSide)
      : next_picture_(parse_stream(std::move(source), losses_, largest_side)), decode_(std::move(decode)) {}
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;

  // In the order of display. It reads no further than that needs.
  std::optional<Frame> next();

  [[nodiscard]] const Losses& losses() const { return losses_; }  // so far

 private:
  Losses losses_;
  PictureSource next_picture_;
  PictureDecoder decode_;
  std::optional<Picture> waiting_;
  std::optional<Frame> held_;  // until the B frames that are shown before it have passed
  std::size_t newer_ = 0;
  char interlacing_ = 'p';
};

// Cr's part in red, Cb's and Cr's in green, and Cb's in blue, / 32768.
std::array<int, 4> chroma_weights(const Sequence& sequence);

Block golden_inverse_dct(const Block& coefficients);

}  // namespace twistor::mpeg2
