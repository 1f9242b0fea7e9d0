// Parses an MPEG-2 video elementary stream into what the array takes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace twistor::mpeg2 {

inline constexpr int kMacroblockSide = 16;

using Block = std::array<std::int16_t, 64>;  // row by row

struct Vector {
  std::int16_t x = 0;  // in half pixels
  std::int16_t y = 0;  // in half lines of a field, if that is what it predicts
};

// The layout of asm/mpeg2/layout.inc. Directions are forward, then backward; fields are top, then bottom.
struct Macroblock {
  template <typename Value>
  using ByDirectionAndField = std::array<std::array<Value, 2>, 2>;

  std::int16_t quantiser = 0;
  std::int16_t is_intra = 0;
  std::int16_t has_field_dct = 0;
  std::int16_t predicts_fields = 0;
  std::array<std::int16_t, 2> uses_direction{};
  ByDirectionAndField<Vector> vectors{};  // a frame's vector stands for both fields
  ByDirectionAndField<std::int16_t> source_fields{};
  std::array<std::int16_t, 2> padding{};
  std::array<Block, 6> blocks{};  // quantised: four of luma, Cb and Cr
};

struct Sequence {
  int width = 0;
  int height = 0;
  int columns = 0;  // of macroblocks
  int rows = 0;
  std::array<int, 2> frame_rate{};
  std::array<int, 2> pixel_aspect{};
  int colour_matrix = 0;  // the standard's matrix_coefficients, or 0 if not given
};

enum class PictureKind { kIntra = 1, kPredicted, kBidirectional };

struct Picture {
  PictureKind kind = PictureKind::kIntra;
  bool is_progressive = true;
  bool top_field_first = false;
  int dc_multiplier = 8;
  std::array<Block, 2> matrices{};  // non-intra, intra
  std::vector<Macroblock> macroblocks;
};

// Calls `take` for each picture, in coded order. Its vectors stay inside pictures that came before.
// Throws std::runtime_error with the cause, for damage and for what is not supported.
void parse_stream(std::string_view bytes, const std::function<void(const Sequence&, const Picture&)>& take);

}  // namespace twistor::mpeg2
