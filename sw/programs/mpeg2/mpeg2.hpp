// Decodes MPEG-2 and MPEG-1 video. docs/mpeg2.md says what is supported.
#pragma once

#include "device/processor.hpp"
#include "programs/mpeg2/frame.hpp"
#include "programs/mpeg2/stream.hpp"

namespace twistor::mpeg2 {

struct Job {
  ByteSource read;
  std::function<void(const Frame&)> show;  // in the order of display, as soon as that allows
  bool makes_rgb = false;
  int largest_side = kLargestSide;
};

Losses golden_decode(const Job& job);
Measured<Losses> device_decode(Processor& processor, const Program& program, const Job& job,
                               const RunOptions& options = {});

// What the two decoders share.

// The two newest I or P frames, and a B frame.
inline constexpr std::size_t kFrameStores = 3;

// Which store holds each field that a picture refers to, and which it goes to.
struct Stores {
  std::array<std::size_t, kReferenceFields> references{};
  std::size_t target = 0;
};

// `decode` returns the whole frame, if the picture ends one.
Losses decode_in_order(const Job& job, const std::function<Samples(const Picture&, const Stores&)>& decode);

// Cr's part in red, Cb's and Cr's in green, and Cb's in blue, / 32768.
std::array<int, 4> chroma_weights(const Sequence& sequence);

Block golden_inverse_dct(const Block& coefficients);

}  // namespace twistor::mpeg2
