#include <cmath>
#include <numbers>

#include "programs/arithmetic.hpp"
#include "programs/mpeg2/mpeg2.hpp"

namespace twistor::mpeg2 {
namespace {

using namespace golden;

std::uint8_t clamped(Wide value) { return static_cast<std::uint8_t>(std::clamp<Wide>(value, 0, 255)); }

Block dequantised(const Block& levels, const Macroblock& macroblock, const Picture& picture) {
  const bool is_intra = macroblock.is_intra != 0;
  Block block{};
  int sum = 0;
  for (std::size_t n = 0; n < block.size(); ++n) {
    const Wide level = levels.at(n);
    const Wide half_step = is_intra ? 0 : std::clamp<Wide>(level, -1, 1);
    const Wide value =
        (2 * level + half_step) * picture.matrices.at(is_intra ? 1 : 0).at(n) * macroblock.quantiser / 32;
    block.at(n) = static_cast<std::int16_t>(saturate(is_intra && n == 0 ? level * picture.dc_multiplier : value, 12));
    sum += block.at(n);
  }
  if (sum % 2 == 0) block.back() ^= 1;
  return block;
}

// The frames' three components. Chroma has half the samples each way.
class Planes {
 public:
  explicit Planes(const Sequence& sequence)
      : width_(sequence.columns * kMacroblockSide), height_(sequence.rows * kMacroblockSide) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] std::size_t size() const { return index(1, 0, height_ / 2); }
  [[nodiscard]] std::size_t index(int component, int x, int y) const {
    return static_cast<std::size_t>(component == 0 ? y * width_ + x : (height_ + y) * width_ + 2 * x + component - 1);
  }

 private:
  int width_;
  int height_;
};

int predicted(const Planes& planes, const Frame& reference, const Macroblock& macroblock, std::size_t direction,
              int component, int x, int y) {
  const auto field = static_cast<std::size_t>(y % 2);
  const Vector vector = macroblock.vectors.at(direction).at(field);
  const int across = component == 0 ? vector.x : vector.x / 2;
  const int down = component == 0 ? vector.y : vector.y / 2;
  const int line_step = macroblock.predicts_fields != 0 ? 2 : 1;
  const int line = macroblock.predicts_fields != 0 ? y - y % 2 + macroblock.source_fields.at(direction).at(field) : y;
  int sum = 2;
  for (const int dy : {down >> 1, (down + 1) >> 1}) {
    for (const int dx : {across >> 1, (across + 1) >> 1})
      sum += reference.at(planes.index(component, x + dx, line + line_step * dy));
  }
  return sum / 4;
}

using FrameStores = std::array<Frame, 3>;

void decode_macroblock(const Planes& planes, const Picture& picture, int number, const Stores& stores,
                       FrameStores& frames) {
  const Macroblock& macroblock = picture.macroblocks[static_cast<std::size_t>(number)];
  const auto [row, column] = std::div(number, planes.width() / kMacroblockSide);
  for (int block = 0; block < 6; ++block) {
    const Block residual =
        golden_inverse_dct(dequantised(macroblock.blocks.at(static_cast<std::size_t>(block)), macroblock, picture));
    const int component = std::max(0, block - 3);
    for (int n = 0; n < 64; ++n) {
      const int luma_line = macroblock.has_field_dct != 0 ? n / 8 * 2 + block / 2 : n / 8 + block / 2 * 8;
      const int x = component == 0 ? 16 * column + block % 2 * 8 + n % 8 : 8 * column + n % 8;
      const int y = component == 0 ? 16 * row + luma_line : 8 * row + n / 8;
      int sum = 0;
      int count = 0;
      for (std::size_t direction = 0; direction < 2; ++direction) {
        if (macroblock.uses_direction.at(direction) == 0) continue;
        sum += predicted(planes, frames.at(stores.references.at(direction)), macroblock, direction, component, x, y);
        ++count;
      }
      const int prediction = count == 2 ? (sum + 1) / 2 : sum;
      frames.at(stores.target)[planes.index(component, x, y)] =
          clamped(prediction + residual.at(static_cast<std::size_t>(n)));
    }
  }
}

// Each chroma sample serves two columns of two lines. In an interlaced frame, those lines are of one field.
Frame to_rgb(const Planes& planes, const Frame& frame, const std::array<int, 4>& weights, bool is_progressive) {
  Frame rgb;
  for (int y = 0; y < planes.height(); ++y) {
    const int line = is_progressive ? y / 2 : y / 4 * 2 + y % 2;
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

Frames golden_frames(const Job& job) {
  FrameStores frames;
  return decode_in_order(job, [&](const Sequence& sequence, const Picture& picture, const Stores& stores) {
    const Planes planes(sequence);
    Frame& target = frames.at(stores.target);
    target.resize(planes.size());
    for (int n = 0; n < std::ssize(picture.macroblocks); ++n) decode_macroblock(planes, picture, n, stores, frames);
    return job.makes_rgb ? to_rgb(planes, target, chroma_weights(sequence), picture.is_progressive) : target;
  });
}

}  // namespace twistor::mpeg2
