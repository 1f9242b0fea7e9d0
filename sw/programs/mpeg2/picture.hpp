// A picture as the parser leaves it, which is what the array takes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace twistor::mpeg2 {

inline constexpr int kMacroblockSide = 16;

using Block = std::array<std::int16_t, 64>;  // row by row

struct Vector {
  std::int16_t x = 0;  // in half pixels
  std::int16_t y = 0;  // in half lines of a field, if that is what it predicts from
};

// A picture refers to four fields: the top and bottom ones of the frame before it, and those of the frame after it.
inline constexpr std::size_t kReferenceFields = 4;
constexpr std::int16_t reference_field(std::size_t direction, int parity) {
  return static_cast<std::int16_t>(2 * static_cast<int>(direction) + parity);
}

// A macroblock is the mean of up to two predictions, plus a residual. The two are forward and backward, or in dual
// prime from the field of the same parity and from the other one. Each half of a prediction has a vector of its own.
// The halves are the even and the odd lines in a frame picture, and the upper and the lower ones in a field picture.
// It goes to the device as it lies in memory: the record of asm/mpeg2/interface.inc, and then its blocks.
struct Macroblock {
  template <typename Value>
  using ByPredictionAndHalf = std::array<std::array<Value, 2>, 2>;

  ByPredictionAndHalf<Vector> vectors{};
  ByPredictionAndHalf<std::int16_t> source_fields{};  // see reference_field()
  std::array<std::int16_t, 2> uses_prediction{};
  std::int16_t predicts_fields = 0;  // in a frame picture; otherwise both halves are alike, and read the whole frame
  std::int16_t has_field_dct = 0;
  std::int16_t quantiser = 0;
  std::int16_t is_intra = 0;
  std::array<std::int16_t, 2> padding{};
  std::array<Block, 8> blocks{};  // quantised: four of luma, then Cb and Cr, twice in 4:2:2
};

constexpr std::size_t component_of(std::size_t block) { return block < 4 ? 0 : 1 + block % 2; }

// The quantiser's weights: luma's and then chroma's, each non-intra and then intra.
using Matrices = std::array<std::array<Block, 2>, 2>;

struct Sequence {
  int width = 0;
  int height = 0;
  int columns = 0;  // of macroblocks in a frame
  int rows = 0;
  std::array<int, 2> frame_rate{};
  std::array<int, 2> pixel_aspect{};  // 0:0 if unknown
  int colour_matrix = 0;              // the standard's matrix_coefficients, or 0 if not given
  bool is_mpeg1 = true;
  bool is_progressive = true;
  bool is_422 = false;  // chroma has as many lines as luma; otherwise half as many

  [[nodiscard]] std::size_t blocks() const { return is_422 ? 8 : 6; }  // in a macroblock
  bool operator==(const Sequence&) const = default;
};

inline bool have_same_macroblocks(const Sequence& one, const Sequence& other) {
  return one.columns == other.columns && one.rows == other.rows && one.is_422 == other.is_422;
}

enum class PictureKind { kIntra = 1, kPredicted, kBidirectional };

// A frame, or one of its fields. A first field is always followed by the second.
struct Picture {
  Sequence sequence;
  PictureKind kind = PictureKind::kIntra;
  bool is_field = false;
  int parity = 0;  // 1 for a bottom field
  bool is_second_field = false;
  bool is_progressive = true;
  bool top_field_first = false;
  int shown_fields = 2;  // how long its frame is shown, in halves of the sequence's frame period
  int dc_multiplier = 8;
  Matrices matrices{};
  std::vector<Macroblock> macroblocks;

  [[nodiscard]] int rows() const { return is_field ? sequence.rows / 2 : sequence.rows; }
  [[nodiscard]] bool is_reference() const { return kind != PictureKind::kBidirectional; }
  [[nodiscard]] bool ends_frame() const { return !is_field || is_second_field; }
};

}  // namespace twistor::mpeg2
