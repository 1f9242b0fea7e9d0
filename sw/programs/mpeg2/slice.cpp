#include "programs/mpeg2/slice.hpp"

#include "programs/mpeg2/codes.hpp"

namespace twistor::mpeg2 {
namespace {

constexpr int kForward = 1;
constexpr int kBackward = 2;
constexpr int kCoded = 4;
constexpr int kIntra = 8;
constexpr int kNewQuantiser = 16;

int read_macroblock_type(Bits& bits, PictureKind kind) {
  constexpr int kBoth = kForward | kBackward;
  constexpr int kRequantised = kCoded | kNewQuantiser;
  static const std::array<std::pair<Code, std::vector<int>>, 3> types{{
      {{"a macroblock's type", "1 01"}, {kIntra, kIntra | kNewQuantiser}},
      {{"a macroblock's type", "1 01 001 00011 00010 00001 000001"},
       {kForward | kCoded, kCoded, kForward, kIntra, kForward | kRequantised, kRequantised, kIntra | kNewQuantiser}},
      {{"a macroblock's type", "10 11 010 011 0010 0011 00011 00010 000011 000010 000001"},
       {kBoth, kBoth | kCoded, kBackward, kBackward | kCoded, kForward, kForward | kCoded, kIntra, kBoth | kRequantised,
        kForward | kRequantised, kBackward | kRequantised, kIntra | kNewQuantiser}},
  }};
  const auto& [code, flags] = types.at(static_cast<std::size_t>(kind) - 1);
  return flags[static_cast<std::size_t>(code.read(bits))];
}

int read_increment(Bits& bits) {
  constexpr int kEscape = 33;
  static const Code code("a macroblock's address", kIncrementCodes);
  int increment = 0;
  for (int value = kEscape; value == kEscape && increment < 1000; increment += value) value = code.read(bits);
  return increment + 1;
}

struct RunAndLevel {
  int run = 0;
  int level = 0;  // 0 ends the block
};

RunAndLevel read_coefficient(Bits& bits, bool has_intra_codes) {
  constexpr int kEscape = 111;
  static const std::array codes{Code("a coefficient", kCoefficientCodes),
                                Code("a coefficient", kIntraCoefficientCodes)};
  int value = codes.at(has_intra_codes ? 1 : 0).read(bits);
  if (value > kEscape) return {};
  if (value == kEscape) {
    const int run = bits.read(6);
    const int level = bits.read(12);
    if (level % 2048 == 0) throw std::runtime_error("the data is damaged: a coefficient has a forbidden value");
    return {run, level < 2048 ? level : level - 4096};
  }
  std::size_t run = 0;
  for (; value >= kLevelsByRun.at(run); ++run) value -= kLevelsByRun.at(run);
  return {static_cast<int>(run), bits.flag() ? -1 - value : 1 + value};
}

class SliceParser {
 public:
  SliceParser(Bits& bits, const Sequence& sequence, const Coding& coding, Picture& picture)
      : bits_(&bits), sequence_(&sequence), coding_(&coding), picture_(&picture) {}

  void parse(int row) {
    read_quantiser();
    while (bits_->flag()) bits_->read(8);
    forget_dc();
    if (row * sequence_->columns + read_increment(*bits_) - 1 != std::ssize(picture_->macroblocks)) {
      throw std::runtime_error("the data is damaged: a slice does not start where the one before ends");
    }
    append(read_macroblock(), row);
    while (bits_->peek(23) != 0) {
      for (int skipped = read_increment(*bits_) - 1; skipped > 0; --skipped) append(skipped_macroblock(), row);
      append(read_macroblock(), row);
    }
  }

 private:
  void forget_dc() { dc_.fill(1024 / picture_->dc_multiplier); }

  void read_quantiser() {
    const int code = bits_->read(5);
    if (code == 0) throw std::runtime_error("the data is damaged: a quantiser is zero");
    // The non-linear scale doubles its step after each eight codes.
    quantiser_ = coding_->has_nonlinear_quantiser ? ((8 + code % 8) << (code / 8)) - 8 : 2 * code;
  }

  void append(const Macroblock& macroblock, int row) {
    const int column = static_cast<int>(picture_->macroblocks.size()) - row * sequence_->columns;
    if (row >= sequence_->rows || column >= sequence_->columns) {
      throw std::runtime_error("the data is damaged: a slice leaves the picture");
    }
    const auto is_inside = [](int start, int halves, int size, int count) {
      return 2 * start * size + halves >= 0 && 2 * (start + 1) * size + halves <= 2 * count * size;
    };
    const int lines = macroblock.predicts_fields != 0 ? kMacroblockSide / 2 : kMacroblockSide;
    for (std::size_t direction = 0; direction < 2; ++direction) {
      if (macroblock.uses_direction.at(direction) == 0) continue;
      if (!coding_->has_reference.at(direction))
        throw std::runtime_error("a picture refers to one that the stream lacks");
      for (const Vector& vector : macroblock.vectors.at(direction)) {
        if (!is_inside(column, vector.x, kMacroblockSide, sequence_->columns) ||
            !is_inside(row, vector.y, lines, sequence_->rows)) {
          throw std::runtime_error("the data is damaged: a motion vector leaves the picture");
        }
      }
    }
    picture_->macroblocks.push_back(macroblock);
  }

  Macroblock skipped_macroblock() {
    forget_dc();
    Macroblock macroblock;
    if (picture_->kind == PictureKind::kPredicted) {
      predictors_ = {};
      macroblock.uses_direction[0] = 1;
      return macroblock;
    }
    const Macroblock& before = picture_->macroblocks.back();
    if (before.is_intra != 0)
      throw std::runtime_error("the data is damaged: a skipped macroblock follows an intra one");
    macroblock.uses_direction = before.uses_direction;
    macroblock.vectors = {{{predictors_[0][0], predictors_[0][0]}, {predictors_[1][0], predictors_[1][0]}}};
    return macroblock;
  }

  Macroblock read_macroblock() {
    static const Code patterns("a macroblock's pattern", kPatternCodes);
    const int type = read_macroblock_type(*bits_, picture_->kind);
    const auto has = [type](int flags) { return static_cast<std::int16_t>((type & flags) != 0); };
    Macroblock macroblock{.is_intra = has(kIntra), .uses_direction = {has(kForward), has(kBackward)}};
    if (!coding_->only_frames) {
      if (has(kForward | kBackward) != 0) macroblock.predicts_fields = read_motion_type();
      if (has(kIntra | kCoded) != 0) macroblock.has_field_dct = static_cast<std::int16_t>(bits_->read(1));
    }
    if (has(kNewQuantiser) != 0) read_quantiser();
    macroblock.quantiser = static_cast<std::int16_t>(quantiser_);
    read_motion(macroblock);

    const int pattern = has(kIntra) != 0 ? 63 : has(kCoded) != 0 ? patterns.read(*bits_) : 0;
    if (has(kIntra) == 0) forget_dc();
    for (std::size_t n = 0; n < macroblock.blocks.size(); ++n) {
      if ((pattern >> (5 - n) & 1) != 0) macroblock.blocks.at(n) = read_block(has(kIntra) != 0, n < 4 ? 0 : n - 3);
    }
    return macroblock;
  }

  std::int16_t read_motion_type() {
    const int type = bits_->read(2);
    if (type == 0) throw std::runtime_error("the data is damaged: a motion type is reserved");
    if (type == 3) throw std::runtime_error("dual-prime prediction is not supported");
    return type == 1 ? 1 : 0;
  }

  void read_motion(Macroblock& macroblock) {
    if (macroblock.is_intra != 0 && coding_->has_concealment_vectors) {
      read_vectors(macroblock, 0);
      bits_->read(1);
    } else if (macroblock.uses_direction == std::array<std::int16_t, 2>{}) {
      predictors_ = {};
      macroblock.uses_direction[0] = macroblock.is_intra != 0 ? 0 : 1;
    } else {
      if (macroblock.uses_direction[0] != 0) read_vectors(macroblock, 0);
      if (macroblock.uses_direction[1] != 0) read_vectors(macroblock, 1);
    }
  }

  // The predictors are kept in the frame's lines.
  void read_vectors(Macroblock& macroblock, std::size_t direction) {
    auto& vectors = macroblock.vectors.at(direction);
    auto& predictors = predictors_.at(direction);
    const auto [x_range, y_range] = coding_->vector_ranges.at(direction);
    if (macroblock.predicts_fields == 0) {
      vectors.fill({read_component(predictors[0].x, x_range), read_component(predictors[0].y, y_range)});
      predictors = vectors;
      return;
    }
    for (std::size_t field = 0; field < 2; ++field) {
      Vector& predictor = predictors.at(field);
      macroblock.source_fields.at(direction).at(field) = static_cast<std::int16_t>(bits_->read(1));
      vectors.at(field) = {read_component(predictor.x, x_range), read_component(predictor.y >> 1, y_range)};
      predictor = {vectors.at(field).x, static_cast<std::int16_t>(2 * vectors.at(field).y)};
    }
  }

  std::int16_t read_component(int predictor, int range_code) {
    static const Code magnitudes("a motion vector", kMotionCodes);
    if (range_code < 1 || range_code > 9) throw std::runtime_error("the data is damaged: a motion vector has no range");
    const int fine_bits = range_code - 1;
    int value = predictor;
    if (const int coarse = magnitudes.read(*bits_); coarse != 0) {
      const int sign = bits_->flag() ? -1 : 1;
      value += sign * (((coarse - 1) << fine_bits) + bits_->read(fine_bits) + 1);
    }
    const int half_range = 16 << fine_bits;
    return static_cast<std::int16_t>(((value + half_range) & (2 * half_range - 1)) - half_range);
  }

  std::int16_t read_dc(std::size_t component) {
    static const std::array sizes{Code("a DC size", kLumaSizeCodes), Code("a DC size", kChromaSizeCodes)};
    const int size = sizes.at(component == 0 ? 0 : 1).read(*bits_);
    const int bits = bits_->read(size);
    int& dc = dc_.at(component);
    dc += 2 * bits >= 1 << size ? bits : bits + 1 - (1 << size);
    if (dc < 0 || dc * picture_->dc_multiplier > 2047)
      throw std::runtime_error("the data is damaged: a DC value is out of range");
    return static_cast<std::int16_t>(dc);
  }

  Block read_block(bool is_intra, std::size_t component) {
    Block block{};
    std::size_t next = 0;
    if (is_intra) {
      block[next++] = read_dc(component);
    } else if (bits_->peek(1) != 0) {  // a block cannot end yet, so +-1 has a shorter code
      block[next++] = bits_->read(2) == 2 ? 1 : -1;
    }
    while (true) {
      const auto [run, level] = read_coefficient(*bits_, is_intra && coding_->has_intra_codes);
      if (level == 0) return block;
      next += static_cast<std::size_t>(run);
      if (next >= block.size()) throw std::runtime_error("the data is damaged: a block has over 64 coefficients");
      block.at(scan_order(coding_->has_alternate_scan).at(next++)) = static_cast<std::int16_t>(level);
    }
  }

  Bits* bits_;
  const Sequence* sequence_;
  const Coding* coding_;
  Picture* picture_;
  int quantiser_ = 0;
  std::array<int, 3> dc_{};
  Macroblock::ByDirectionAndField<Vector> predictors_{};
};

}  // namespace

const std::array<std::uint8_t, 64>& scan_order(bool alternate) {
  static constexpr std::array<std::uint8_t, 64> kZigzag{0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,
                                                        12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28,
                                                        35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
                                                        58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
  static constexpr std::array<std::uint8_t, 64> kAlternate{
      0,  8,  16, 24, 1,  9,  2,  10, 17, 25, 32, 40, 48, 56, 57, 49, 41, 33, 26, 18, 3,  11,
      4,  12, 19, 27, 34, 42, 50, 58, 35, 43, 51, 59, 20, 28, 5,  13, 6,  14, 21, 29, 36, 44,
      52, 60, 37, 45, 53, 61, 22, 30, 7,  15, 23, 31, 38, 46, 54, 62, 39, 47, 55, 63};
  return alternate ? kAlternate : kZigzag;
}

void parse_slice(Bits& bits, int row, const Sequence& sequence, const Coding& coding, Picture& picture) {
  SliceParser(bits, sequence, coding, picture).parse(row);
}

}  // namespace twistor::mpeg2
