#include <cmath>
#include <numbers>

#include "programs/arithmetic.hpp"
#include "programs/mpeg2/mpeg2.hpp"

namespace twistor::mpeg2 {
namespace {

using namespace golden;

std::uint8_t clamped(Wide value) { return static_cast<std::uint8_t>(std::clamp<Wide>(value, 0, 255)); }

Block dequantised(const Macroblock& macroblock, std::size_t number, const Picture& picture) {
  const bool is_intra = macroblock.is_intra != 0;
  const Block& matrix = picture.matrices.at(component_of(number) == 0 ? 0 : 1).at(is_intra ? 1 : 0);
  Block block{};
  int sum = 0;
  for (std::size_t n = 0; n < block.size(); ++n) {
    const Wide level = macroblock.blocks.at(number).at(n);
    const Wide half_step = is_intra ? 0 : std::clamp<Wide>(level, -1, 1);
    Wide value = (2 * level + half_step) * matrix.at(n) * macroblock.quantiser / 32;
    // Against drift between decoders, MPEG-1 makes each value odd, and MPEG-2 their sum.
    if (picture.sequence.is_mpeg1 && value % 2 == 0) value -= std::clamp<Wide>(value, -1, 1);
    block.at(n) = static_cast<std::int16_t>(saturate(is_intra && n == 0 ? level * picture.dc_multiplier : value, 12));
    sum += block.at(n);
  }
  if (!picture.sequence.is_mpeg1 && sum % 2 == 0) block.back() ^= 1;
  return block;
}

using FrameStores = std::array<Samples, kFrameStores>;

class Reconstruction {
 public:
  Reconstruction(const Picture& picture, const Stores& stores, FrameStores& frames)
      : picture_(&picture), planes_(picture.sequence), stores_(&stores), frames_(&frames) {}

  void decode_macroblock(int number) {
    const Macroblock& macroblock = picture_->macroblocks[static_cast<std::size_t>(number)];
    const auto [row, column] = std::div(number, picture_->sequence.columns);
    for (std::size_t block = 0; block < picture_->sequence.blocks(); ++block) {
      const Block residual = golden_inverse_dct(dequantised(macroblock, block, *picture_));
      const auto component = static_cast<int>(component_of(block));
      const int lines = 16 / planes_.line_step(component);
      const int left = component == 0 ? 16 * column + 8 * static_cast<int>(block % 2) : 8 * column;
      const auto lower = static_cast<int>(block / 2 % 2);
      const bool holds_field = macroblock.has_field_dct != 0 && lines == 16;
      for (int n = 0; n < 64; ++n) {
        const int x = left + n % 8;
        const int y = lines * row + (holds_field ? n / 8 * 2 + lower : n / 8 + lower * 8);
        const int frame_line = picture_->is_field ? 2 * y + picture_->parity : y;
        frames_->at(stores_->target)[planes_.index(component, x, frame_line)] =
            clamped(mean_prediction(macroblock, component, x, y) + residual.at(static_cast<std::size_t>(n)));
      }
    }
  }

 private:
  // `y` counts the picture's own lines.
  [[nodiscard]] int mean_prediction(const Macroblock& macroblock, int component, int x, int y) const {
    int sum = 0;
    int count = 0;
    for (std::size_t prediction = 0; prediction < 2; ++prediction) {
      if (macroblock.uses_prediction.at(prediction) == 0) continue;
      sum += predicted(macroblock, prediction, component, x, y);
      ++count;
    }
    return count == 2 ? (sum + 1) / 2 : sum;
  }

  [[nodiscard]] int predicted(const Macroblock& macroblock, std::size_t prediction, int component, int x, int y) const {
    const auto half = static_cast<std::size_t>((picture_->is_field ? y * planes_.line_step(component) / 8 : y) % 2);
    const Vector vector = macroblock.vectors.at(prediction).at(half);
    const int field = macroblock.source_fields.at(prediction).at(half);
    const Samples& reference = frames_->at(stores_->references.at(static_cast<std::size_t>(field)));
    const int across = component == 0 ? vector.x : vector.x / 2;
    const int down = vector.y / planes_.line_step(component);
    const int line_step = picture_->is_field || macroblock.predicts_fields != 0 ? 2 : 1;
    const int line = line_step * (y >> macroblock.predicts_fields) + field % 2;
    int sum = 2;
    for (const int dy : {down >> 1, (down + 1) >> 1}) {
      for (const int dx : {across >> 1, (across + 1) >> 1}) {
        sum += reference.at(planes_.index(component, x + dx, line + line_step * dy));
      }
    }
    return sum / 4;
  }

  const Picture* picture_;
  Planes planes_;
  const Stores* stores_;
  FrameStores* frames_;
};

// Each chroma sample serves two columns. In 4:2:0 it also serves two lines, which if interlaced are of one field.
Samples to_rgb(const Planes& planes, const Samples& frame, const std::array<int, 4>& weights, bool is_progressive) {
  Samples rgb;
  for (int y = 0; y < planes.height(); ++y) {
    const int step = planes.line_step(1);
    const int line = is_progressive ? y / step : y / (2 * step) * 2 + y % 2;
    for (int x = 0; x < planes.width(); ++x) {
      const Wide luma = (frame[planes.index(0, x, y)] - 16) * std::lround(65536.0 * 255 / 219);
      const Wide cb = Wide{2} * (frame[planes.index(1, x / 2, line)] - 128);
      const Wide cr = Wide{2} * (frame[planes.index(2, x / 2, line)] - 128);
      for (const Wide chroma : {cr * weights[0], cb * weights[1] + cr * weights[2], cb * weights[3]}) {
        rgb.push_back(clamped(round_shift(luma + chroma, 16)));
      }
    }
  }
  return rgb;
}

}  // namespace

// Down the columns and then along the rows, with four bits of fraction in between.
Block golden_inverse_dct(const Block& coefficients) {
  static const std::array<Wide, 64> basis = [] {
    std::array<Wide, 64> values{};
    for (int n = 0; n < 64; ++n) {
      const auto [place, frequency] = std::div(n, 8);
      const double wave =
          frequency == 0 ? std::sqrt(0.5) : std::cos((2 * place + 1) * frequency * std::numbers::pi / 16);
      values.at(static_cast<std::size_t>(n)) = std::lround(32768 * wave);
    }
    return values;
  }();
  std::array<Wide, 64> between{};
  Block samples{};
  for (std::size_t n = 0; n < 64; ++n) {
    Wide sum = 0;
    for (std::size_t k = 0; k < 8; ++k) sum += basis.at(n / 8 * 8 + k) * 16 * coefficients.at(8 * k + n % 8);
    between.at(n) = saturate(round_shift(sum, 16), 16);
  }
  for (std::size_t n = 0; n < 64; ++n) {
    Wide sum = 0;
    for (std::size_t k = 0; k < 8; ++k) sum += basis.at(n % 8 * 8 + k) * between.at(n / 8 * 8 + k);
    samples.at(n) = static_cast<std::int16_t>(round_shift(saturate(sum >> 16, 16), 4));
  }
  return samples;
}

PictureDecoder golden_decoder(bool makes_rgb) {
  return [makes_rgb, frames = FrameStores{}](const Picture& picture, const Stores& stores) mutable {
    const Planes planes(picture.sequence);
    Samples& target = frames.at(stores.target);
    target.resize(planes.size());
    Reconstruction reconstruction(picture, stores, frames);
    for (int n = 0; n < std::ssize(picture.macroblocks); ++n) reconstruction.decode_macroblock(n);
    if (!picture.ends_frame()) return Samples{};
    return makes_rgb ? to_rgb(planes, target, chroma_weights(picture.sequence), picture.is_progressive) : target;
  };
}

}  // namespace twistor::mpeg2
