#include "programs/mpeg2/slice.hpp"

#include "programs/mpeg2/blocks.hpp"
#include "programs/mpeg2/codes.hpp"
#include "programs/mpeg2/motion.hpp"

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
      {Code("1 01"), {kIntra, kIntra | kNewQuantiser}},
      {Code("1 01 001 00011 00010 00001 000001"),
       {kForward | kCoded, kCoded, kForward, kIntra, kForward | kRequantised, kRequantised, kIntra | kNewQuantiser}},
      {Code("10 11 010 011 0010 0011 00011 00010 000011 000010 000001"),
       {kBoth, kBoth | kCoded, kBackward, kBackward | kCoded, kForward, kForward | kCoded, kIntra, kBoth | kRequantised,
        kForward | kRequantised, kBackward | kRequantised, kIntra | kNewQuantiser}},
  }};
  const auto& [code, flags] = types.at(static_cast<std::size_t>(kind) - 1);
  return flags[static_cast<std::size_t>(code.read(bits))];
}

// How many macroblocks are passed over before the next that is sent.
std::size_t read_gap(Bits& bits) {
  constexpr std::size_t kEscape = 33;
  static const Code code(kIncrementCodes);
  for (std::size_t gap = 0;;) {
    const auto value = static_cast<std::size_t>(code.read(bits));
    if (value < kEscape) return gap + value;
    if (value == kEscape) gap += value;
  }
}

class SliceParser {
 public:
  SliceParser(Bits& bits, const PictureHeader& header)
      : bits_(&bits),
        picture_(&header.picture),
        coding_(&header.coding),
        blocks_(bits, header),
        motion_(bits, header) {}

  void parse(int code, Slice& slice) {
    constexpr int kMostLinesByCode = 2800;
    const Sequence& sequence = picture_->sequence;
    const int row = code - 1 + (!sequence.is_mpeg1 && sequence.height > kMostLinesByCode ? bits_->read(3) << 7 : 0);
    expect(row < picture_->rows(), "a slice starts below the picture");
    read_quantiser();
    while (bits_->flag()) bits_->read(8);

    const auto columns = static_cast<std::size_t>(sequence.columns);
    const std::size_t end = columns * static_cast<std::size_t>(picture_->rows());
    std::vector<Macroblock>& macroblocks = slice.macroblocks;
    slice.first = columns * static_cast<std::size_t>(row) + read_gap(*bits_);
    for (std::size_t gap = 0;; gap = read_gap(*bits_)) {
      expect(slice.first + macroblocks.size() + gap < end, "a slice is too long");
      if (gap != 0) macroblocks.insert(macroblocks.end(), gap, skipped_macroblock(macroblocks.back()));
      macroblocks.push_back(read_macroblock());
      if (bits_->peek(23) == 0) break;
    }
    // MPEG-2 keeps a slice within its row. Some encoders go on for whole rows, but damage stops anywhere.
    const std::size_t next = slice.first + macroblocks.size();
    expect(sequence.is_mpeg1 || next % columns == 0 || next / columns == static_cast<std::size_t>(row),
           "a slice leaves its row");
  }

 private:
  void read_quantiser() {
    const int code = bits_->read(5);
    expect(code != 0, "a quantiser is zero");
    // The non-linear scale doubles its step after each eight codes.
    quantiser_ = coding_->has_nonlinear_quantiser ? ((8 + code % 8) << (code / 8)) - 8 : 2 * code;
  }

  Macroblock skipped_macroblock(const Macroblock& before) {
    blocks_.forget_dc();
    Macroblock macroblock;
    if (picture_->kind == PictureKind::kPredicted) {
      stand_still(macroblock);
      return macroblock;
    }
    expect(before.is_intra == 0, "a skipped macroblock follows an intra one");
    for (std::size_t direction = 0; direction < 2; ++direction) {
      if (before.uses_prediction.at(direction) != 0) motion_.repeat(direction, macroblock);
    }
    return macroblock;
  }

  void stand_still(Macroblock& macroblock) {
    motion_.forget();
    motion_.repeat(0, macroblock);
  }

  Macroblock read_macroblock() {
    const int type = read_macroblock_type(*bits_, picture_->kind);
    const auto has = [type](int flags) { return (type & flags) != 0; };
    Macroblock macroblock{.uses_prediction = {has(kForward), has(kBackward)}, .is_intra = has(kIntra)};
    const bool has_choice = picture_->is_field || !coding_->only_frames;
    const MotionType motion_type = has_choice && has(kForward | kBackward) ? motion_.read_type() : MotionType::kWhole;
    if (has_choice && !picture_->is_field && has(kIntra | kCoded)) macroblock.has_field_dct = bits_->flag() ? 1 : 0;
    if (has(kNewQuantiser)) read_quantiser();
    macroblock.quantiser = static_cast<std::int16_t>(quantiser_);

    if (has(kIntra)) read_concealment_vector(macroblock);
    if (has(kForward)) motion_.read(motion_type, 0, macroblock);
    if (has(kBackward)) motion_.read(motion_type, 1, macroblock);
    if (!has(kIntra | kForward | kBackward)) stand_still(macroblock);

    const std::size_t blocks = picture_->sequence.blocks();
    const int pattern = has(kIntra) ? 255 : has(kCoded) ? read_pattern() : 0;
    if (!has(kIntra)) blocks_.forget_dc();
    for (std::size_t n = 0; n < blocks; ++n) {
      if ((pattern >> (blocks - 1 - n) & 1) != 0) macroblock.blocks.at(n) = blocks_.read(has(kIntra), component_of(n));
    }
    return macroblock;
  }

  // Which blocks are coded, the last in the lowest bit.
  int read_pattern() {
    static const Code code(kPatternCodes);
    const int first_six = code.read(*bits_);
    return picture_->sequence.is_422 ? first_six << 2 | bits_->read(2) : first_six;
  }

  // It is kept as a forward prediction that is not used.
  void read_concealment_vector(Macroblock& macroblock) {
    if (!coding_->has_concealment_vectors) return motion_.forget();
    motion_.read(MotionType::kWhole, 0, macroblock);
    expect(bits_->flag(), "a marker is missing");
  }

  Bits* bits_;
  const Picture* picture_;
  const Coding* coding_;
  BlockReader blocks_;
  MotionReader motion_;
  int quantiser_ = 0;
};

}  // namespace

Slice parse_slice(Bits& bits, int code, const PictureHeader& header) {
  Slice slice;
  try {
    SliceParser(bits, header).parse(code, slice);
  } catch (const Damage&) {
    // Wrong bits go on making sense for a while, so all of the slice is suspect. In MPEG-1 it may be the whole picture,
    // and only the last row's worth is given up.
    const Sequence& sequence = header.picture.sequence;
    const std::size_t suspect = sequence.is_mpeg1 ? static_cast<std::size_t>(sequence.columns) : SIZE_MAX;
    slice.macroblocks.resize(slice.macroblocks.size() - std::min(slice.macroblocks.size(), suspect));
  }
  return slice;
}

}  // namespace twistor::mpeg2
