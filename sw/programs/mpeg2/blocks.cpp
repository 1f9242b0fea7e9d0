#include "programs/mpeg2/blocks.hpp"

#include "programs/mpeg2/codes.hpp"

namespace twistor::mpeg2 {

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

Block BlockReader::read(bool is_intra, std::size_t component) {
  const auto& order = scan_order(header_->coding.has_alternate_scan);
  Block block{};
  std::size_t next = 0;
  if (is_intra) {
    block[next++] = read_dc(component);
  } else if (bits_->peek(1) != 0) {  // a block cannot end yet, so +-1 has a shorter code
    block[next++] = bits_->read(2) == 2 ? 1 : -1;
  }
  while (true) {
    const auto [run, level] = read_coefficient(is_intra);
    if (level == 0) return block;
    next += static_cast<std::size_t>(run);
    expect(next < block.size(), "a block has over 64 coefficients");
    block.at(order.at(next++)) = static_cast<std::int16_t>(level);
  }
}

std::int16_t BlockReader::read_dc(std::size_t component) {
  static const std::array sizes{Code(kLumaSizeCodes), Code(kChromaSizeCodes)};
  const int size = sizes.at(component == 0 ? 0 : 1).read(*bits_);
  const int bits = bits_->read(size);
  int& dc = dc_.at(component);
  dc += 2 * bits >= 1 << size ? bits : bits + 1 - (1 << size);
  expect(dc >= 0 && dc * header_->picture.dc_multiplier <= 2047, "a DC value is out of range");
  return static_cast<std::int16_t>(dc);
}

BlockReader::RunAndLevel BlockReader::read_coefficient(bool is_intra) {
  constexpr int kEscape = 111;
  static const std::array codes{Code(kCoefficientCodes), Code(kIntraCoefficientCodes)};
  int value = codes.at(is_intra && header_->coding.has_intra_codes ? 1 : 0).read(*bits_);
  if (value > kEscape) return {};
  if (value == kEscape) {
    const int run = bits_->read(6);
    const int level = read_escaped_level();
    expect(level != 0 && level != -2048, "a coefficient has a forbidden value");
    return {run, level};
  }
  std::size_t run = 0;
  for (; value >= kLevelsByRun.at(run); ++run) value -= kLevelsByRun.at(run);
  return {static_cast<int>(run), bits_->flag() ? -1 - value : 1 + value};
}

// MPEG-2 has 12 signed bits. MPEG-1 has 8, of which 0 and -128 give only the sign of 8 more.
int BlockReader::read_escaped_level() {
  if (!header_->picture.sequence.is_mpeg1) return (bits_->read(12) ^ 2048) - 2048;
  const int level = (bits_->read(8) ^ 128) - 128;
  return level % 128 == 0 ? 2 * level + bits_->read(8) : level;
}

}  // namespace twistor::mpeg2
