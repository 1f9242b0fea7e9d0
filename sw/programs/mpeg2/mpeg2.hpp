// Decodes MPEG-2 video. docs/mpeg2.md says what is supported.
#pragma once

#include <string>

#include "device/processor.hpp"
#include "image/canvas.hpp"
#include "programs/mpeg2/stream.hpp"

namespace twistor::mpeg2 {

struct Job {
  std::string bytes;
  bool makes_rgb = false;
};

// In whole macroblocks. Either the luma rows and then the chroma rows, with Cb and Cr in turn, or RGB pixels.
using Frame = std::vector<std::uint8_t>;
using Frames = std::vector<Frame>;  // in the order of display

struct Summary {
  Sequence sequence;
  std::size_t pictures = 0;
  char interlacing = 'p';  // as YUV4MPEG2 has it
};

// Parses the whole stream, so that a fault is found before any long run. Throws std::runtime_error.
Summary survey(const Job& job);

Frames golden_frames(const Job& job);
Measured<Frames> device_frames(Processor& processor, const Program& program, const Job& job,
                               const RunOptions& options = {});

std::string encode_y4m(const Summary& summary, const Frames& frames);
Canvas to_canvas(const Sequence& sequence, const Frame& rgb);

// What the two decoders share.

// Which of three frame stores a picture is predicted from, and goes to.
struct Stores {
  std::array<std::size_t, 2> references{};
  std::size_t target = 0;
};
Frames decode_in_order(const Job& job,
                       const std::function<Frame(const Sequence&, const Picture&, const Stores&)>& decode);

// Cr's part in red, Cb's and Cr's in green, and Cb's in blue, / 32768.
std::array<int, 4> chroma_weights(const Sequence& sequence);

Block golden_inverse_dct(const Block& coefficients);

}  // namespace twistor::mpeg2
