#include "programs/mpeg2/headers.hpp"

#include <numeric>

#include "programs/mpeg2/blocks.hpp"

namespace twistor::mpeg2 {
namespace {

constexpr int kSequenceExtension = 1;
constexpr int kDisplayExtension = 2;
constexpr int kMatrixExtension = 3;
constexpr int kScalableExtension = 5;
constexpr int kPictureExtension = 8;

constexpr int kFourByThree = 2;
constexpr int kSixteenByNine = 3;

constexpr Block kDefaultIntraMatrix{8,  16, 19, 22, 26, 27, 29, 34, 16, 16, 22, 24, 27, 29, 34, 37,
                                    19, 22, 26, 27, 29, 34, 34, 38, 22, 22, 26, 27, 29, 34, 37, 40,
                                    22, 26, 27, 29, 32, 35, 40, 48, 26, 27, 29, 32, 35, 40, 48, 58,
                                    26, 27, 29, 34, 38, 46, 56, 69, 27, 29, 35, 38, 46, 56, 69, 83};

std::array<int, 2> lowest_terms(int numerator, int denominator) {
  const int common = std::gcd(numerator, denominator);
  return {numerator / common, denominator / common};
}

// A matrix for luma is chroma's too, until chroma gets its own.
Matrices read_matrices(Bits& bits, Matrices matrices, std::size_t planes) {
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (const std::size_t is_intra : {1U, 0U}) {
      if (!bits.flag()) continue;
      Block& matrix = matrices.at(plane).at(is_intra);
      for (const std::uint8_t place : scan_order(false)) matrix.at(place) = static_cast<std::int16_t>(bits.read(8));
      matrices.back().at(is_intra) = matrix;
    }
  }
  return matrices;
}

// MPEG-1's code gives the shape of a pixel.
std::array<int, 2> mpeg1_pixel_aspect(int code) {
  constexpr std::array kHeights{10000, 6735, 7031,  7615,  8055,  8437,  8935,
                                9157,  9815, 10255, 10695, 10950, 11575, 12015};
  if (code < 1 || code > std::ssize(kHeights)) return {};
  return lowest_terms(10000, kHeights.at(static_cast<std::size_t>(code - 1)));
}

// Apart from square pixels, MPEG-2's gives the shape of the display.
std::array<int, 2> mpeg2_pixel_aspect(int code, int display_width, int display_height) {
  constexpr std::array<std::array<int, 2>, 3> kShapes{{{4, 3}, {16, 9}, {221, 100}}};
  if (code == 1) return {1, 1};
  if (code < 2 || code > 4 || display_width == 0 || display_height == 0) return {};
  const auto [across, down] = kShapes.at(static_cast<std::size_t>(code - 2));
  return lowest_terms(across * display_height, down * display_width);
}

void count_macroblocks(Sequence& sequence) {
  sequence.columns = (sequence.width + 15) / 16;
  sequence.rows = sequence.is_progressive ? (sequence.height + 15) / 16 : (sequence.height + 31) / 32 * 2;
}

void read_sequence_extension(Bits& bits, SequenceHeader& header) {
  Sequence& sequence = header.sequence;
  expect(sequence.is_mpeg1, "a sequence has two extensions");
  sequence.is_mpeg1 = false;
  bits.read(8);  // profile and level
  sequence.is_progressive = bits.flag();
  const int chroma_format = bits.read(2);
  expect(chroma_format != 0, "the chroma format is reserved");
  sequence.is_422 = chroma_format == 2;
  if (chroma_format == 3) header.unsupported = "4:4:4 chroma is not supported";
  sequence.width |= bits.read(2) << 12;
  sequence.height |= bits.read(2) << 12;
  expect(sequence.width != 0 && sequence.height != 0, "the pictures have no pixels");
  bits.read(22);  // more of the bit rate and buffer size
  const int numerator = bits.read(2) + 1;
  sequence.frame_rate = lowest_terms(sequence.frame_rate[0] * numerator, sequence.frame_rate[1] * (bits.read(5) + 1));
  sequence.pixel_aspect = mpeg2_pixel_aspect(header.aspect_code, sequence.width, sequence.height);
  count_macroblocks(sequence);
}

// By the standard, the aspect ratio is that of the window that this names. But DVDs name their pan-scan window beside
// the ratio of the whole picture, so players trust the window only if it gives the whole picture a television's shape.
void read_display_extension(Bits& bits, SequenceHeader& header) {
  Sequence& sequence = header.sequence;
  bits.read(3);  // the video's origin
  if (bits.flag()) sequence.colour_matrix = bits.read(24) & 255;
  const int width = bits.read(15) >> 1;
  const std::array by_window = mpeg2_pixel_aspect(header.aspect_code, width, bits.read(14));
  for (const int code : {kFourByThree, kSixteenByNine}) {
    if (by_window == mpeg2_pixel_aspect(code, sequence.width, sequence.height)) sequence.pixel_aspect = by_window;
  }
}

void read_picture_extension(Bits& bits, PictureHeader& header, const Sequence& sequence) {
  constexpr int kBottomField = 2;
  constexpr int kFrame = 3;
  Picture& picture = header.picture;
  Coding& coding = header.coding;
  header.is_extended = true;
  coding.has_whole_pixel_vectors = {};
  for (auto& ranges : coding.vector_ranges) ranges = {bits.read(4), bits.read(4)};
  picture.dc_multiplier = 8 >> bits.read(2);
  const int structure = bits.read(2);
  for (bool* flag : {&picture.top_field_first, &coding.only_frames, &coding.has_concealment_vectors,
                     &coding.has_nonlinear_quantiser, &coding.has_intra_codes, &coding.has_alternate_scan}) {
    *flag = bits.flag();
  }
  const bool repeats = bits.flag();
  bits.read(1);  // chroma's type
  picture.is_progressive = bits.flag();
  if (repeats && sequence.is_progressive) {
    picture.shown_fields = picture.top_field_first ? 6 : 4;
  } else if (repeats && picture.is_progressive && structure == kFrame) {
    picture.shown_fields = 3;
  }
  if (structure == kFrame || sequence.is_progressive) return;
  expect(structure != 0, "the picture's structure is reserved");
  picture.is_field = true;
  picture.parity = structure == kBottomField ? 1 : 0;
  picture.is_progressive = false;
}

}  // namespace

SequenceHeader read_sequence_header(Bits& bits) {
  // The last five are not in the standard, but early encoders wrote them.
  constexpr std::array<std::array<int, 2>, 13> kRates{{{24000, 1001},
                                                       {24, 1},
                                                       {25, 1},
                                                       {30000, 1001},
                                                       {30, 1},
                                                       {50, 1},
                                                       {60000, 1001},
                                                       {60, 1},
                                                       {15, 1},
                                                       {5, 1},
                                                       {10, 1},
                                                       {12, 1},
                                                       {15, 1}}};
  SequenceHeader header;
  Sequence& sequence = header.sequence;
  sequence.width = bits.read(12);
  sequence.height = bits.read(12);
  header.aspect_code = bits.read(4);
  const auto rate = static_cast<std::size_t>(bits.read(4));
  expect(rate >= 1 && rate <= kRates.size(), "the frame rate is reserved");
  sequence.frame_rate = kRates.at(rate - 1);
  bits.read(18);  // bit rate
  expect(bits.flag(), "a marker is missing");
  bits.read(11);  // buffer size
  Block flat{};
  flat.fill(16);
  const std::array defaults{flat, kDefaultIntraMatrix};
  header.matrices = read_matrices(bits, {defaults, defaults}, 1);
  sequence.pixel_aspect = mpeg1_pixel_aspect(header.aspect_code);
  count_macroblocks(sequence);
  return header;
}

PictureHeader read_picture_header(Bits& bits) {
  PictureHeader header;
  header.frame_number = bits.read(10);
  const int kind = bits.read(3);
  expect(kind >= 1 && kind <= 3, "the picture is not of type I, P or B");
  header.picture.kind = static_cast<PictureKind>(kind);
  bits.read(16);  // buffer delay
  for (std::size_t direction = 0; direction + 1 < static_cast<std::size_t>(kind); ++direction) {
    header.coding.has_whole_pixel_vectors.at(direction) = bits.flag();
    header.coding.vector_ranges.at(direction).fill(bits.read(3));
  }
  return header;
}

void read_extension(Bits& bits, SequenceHeader& header) {
  const int kind = bits.read(4);
  if (kind == kSequenceExtension) read_sequence_extension(bits, header);
  if (header.sequence.is_mpeg1) return;
  if (kind == kDisplayExtension) read_display_extension(bits, header);
  if (kind == kScalableExtension) header.unsupported = "scalable streams are not supported";
}

void read_extension(Bits& bits, PictureHeader& header, SequenceHeader& sequence) {
  const int kind = bits.read(4);
  if (kind == kPictureExtension && !header.is_extended) read_picture_extension(bits, header, sequence.sequence);
  if (kind == kMatrixExtension)
    sequence.matrices = read_matrices(bits, sequence.matrices, sequence.sequence.is_422 ? 2 : 1);
}

}  // namespace twistor::mpeg2
