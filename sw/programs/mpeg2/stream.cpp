#include "programs/mpeg2/stream.hpp"

#include <fmt/format.h>

#include <numeric>
#include <tuple>
#include <utility>

#include "programs/mpeg2/slice.hpp"

namespace twistor::mpeg2 {
namespace {

constexpr std::string_view kStartCode{"\0\0\1", 3};
constexpr int kPictureStart = 0x00;
constexpr int kLastSlice = 0xaf;
constexpr int kUserData = 0xb2;
constexpr int kSequenceStart = 0xb3;
constexpr int kExtensionStart = 0xb5;
constexpr int kSequenceEnd = 0xb7;
constexpr int kGroupStart = 0xb8;
constexpr int kSequenceExtension = 1;
constexpr int kPictureExtension = 8;

constexpr int kMaxWidth = 1920;  // Main Profile's highest level
constexpr int kMaxHeight = 1152;

constexpr Block kDefaultIntraMatrix{8,  16, 19, 22, 26, 27, 29, 34, 16, 16, 22, 24, 27, 29, 34, 37,
                                    19, 22, 26, 27, 29, 34, 34, 38, 22, 22, 26, 27, 29, 34, 37, 40,
                                    22, 26, 27, 29, 32, 35, 40, 48, 26, 27, 29, 32, 35, 40, 48, 58,
                                    26, 27, 29, 34, 38, 46, 56, 69, 27, 29, 35, 38, 46, 56, 69, 83};

void require(bool holds, std::string_view complaint) {
  if (!holds) throw std::runtime_error(std::string(complaint));
}

std::array<int, 2> lowest_terms(int numerator, int denominator) {
  const int common = std::gcd(numerator, denominator);
  return {numerator / common, denominator / common};
}

class StreamParser {
 public:
  using Taker = std::function<void(const Sequence&, const Picture&)>;

  explicit StreamParser(const Taker& take) : take_(&take) {}

  void read_unit(int code, Bits bits) {
    require(code <= kGroupStart, "a program or transport stream is not supported: extract its video first");
    require(sequence_.width != 0 || code == kSequenceStart, "the stream does not start with a sequence header");
    if (awaited_extension_ != 0) {
      require(code == kExtensionStart && bits.peek(4) == awaited_extension_,
              "a header has no extension: MPEG-1 is not supported");
    }
    if (code == kExtensionStart) return read_extension(bits);
    if (code == kUserData) return;
    if (code != kPictureStart && code <= kLastSlice) {
      require(in_picture_, "the data is damaged: a slice is outside any picture");
      return parse_slice(bits, code - 1, sequence_, coding_, picture_);
    }
    end_picture();
    if (code == kSequenceStart) return read_sequence_header(bits);
    if (code == kPictureStart) return read_picture_header(bits);
    require(code == kGroupStart || code == kSequenceEnd, "the data is damaged: a start code is reserved");
    if (code == kSequenceEnd) references_ = 0;
  }

  void end_stream() {
    end_picture();
    require(pictures_ != 0, "the stream has no pictures");
  }

 private:
  void read_matrices(Bits& bits) {
    for (Block* matrix : {&picture_.matrices[1], picture_.matrices.data()}) {
      if (!bits.flag()) continue;
      for (const std::uint8_t place : scan_order(false)) matrix->at(place) = static_cast<std::int16_t>(bits.read(8));
    }
  }

  void read_sequence_header(Bits& bits) {
    constexpr std::array<std::array<int, 2>, 8> kRates{
        {{24000, 1001}, {24, 1}, {25, 1}, {30000, 1001}, {30, 1}, {50, 1}, {60000, 1001}, {60, 1}}};
    header_.width = bits.read(12);
    header_.height = bits.read(12);
    aspect_code_ = bits.read(4);
    const auto rate = static_cast<std::size_t>(bits.read(4));
    require(header_.width != 0 && header_.height != 0, "the data is damaged: the pictures have no pixels");
    require(rate >= 1 && rate <= kRates.size(), "the data is damaged: the frame rate is reserved");
    header_.frame_rate = kRates.at(rate - 1);
    bits.read(19);  // bit rate
    bits.read(11);  // buffer size
    picture_.matrices[0].fill(16);
    picture_.matrices[1] = kDefaultIntraMatrix;
    read_matrices(bits);
    if (sequence_.width == 0) sequence_ = header_;
    awaited_extension_ = kSequenceExtension;
  }

  void read_sequence_extension(Bits& bits) {
    constexpr std::array<std::string_view, 4> kRefused{"the 4:2:2 or multi-view", "the High", "the spatially scalable",
                                                       "the SNR scalable"};
    const auto profile = static_cast<std::size_t>(bits.read(8) >> 4);
    if (profile != 4 && profile != 5) {
      throw std::runtime_error(fmt::format("{} profile is not supported", kRefused.at(profile < 4 ? profile : 0)));
    }
    const bool is_progressive = bits.flag();
    require(bits.read(2) == 1, "4:2:2 and 4:4:4 chroma are not supported");
    header_.width |= bits.read(2) << 12;
    header_.height |= bits.read(2) << 12;
    if (header_.width > kMaxWidth || header_.height > kMaxHeight) {
      throw std::runtime_error(fmt::format("the pictures are {}x{}, over the limit of {}x{}", header_.width,
                                           header_.height, kMaxWidth, kMaxHeight));
    }
    bits.read(22);  // more of the bit rate and buffer size
    const int numerator = bits.read(2) + 1;
    header_.frame_rate = lowest_terms(header_.frame_rate[0] * numerator, header_.frame_rate[1] * (bits.read(5) + 1));
    header_.columns = (header_.width + 15) / 16;
    header_.rows = is_progressive ? (header_.height + 15) / 16 : (header_.height + 31) / 32 * 2;
    const auto form = [](const Sequence& each) {
      return std::tuple(each.width, each.height, each.rows, each.frame_rate);
    };
    require(pictures_ == 0 || form(header_) == form(sequence_), "a change of size or frame rate is not supported");
    sequence_ = header_;
    set_pixel_aspect(sequence_.width, sequence_.height);
  }

  // Apart from square pixels, the code gives the shape of the display. 0:0 stands for unknown.
  void set_pixel_aspect(int display_width, int display_height) {
    constexpr std::array<std::array<int, 2>, 3> kShapes{{{4, 3}, {16, 9}, {221, 100}}};
    sequence_.pixel_aspect.fill(aspect_code_ == 1 ? 1 : 0);
    if (aspect_code_ < 2 || aspect_code_ > 4 || display_width == 0 || display_height == 0) return;
    const auto [across, down] = kShapes.at(static_cast<std::size_t>(aspect_code_ - 2));
    sequence_.pixel_aspect = lowest_terms(across * display_height, down * display_width);
  }

  void read_display_extension(Bits& bits) {
    bits.read(3);
    if (bits.flag()) sequence_.colour_matrix = bits.read(24) & 255;
    const int width = bits.read(15) >> 1;
    set_pixel_aspect(width, bits.read(14));
  }

  void read_picture_header(Bits& bits) {
    const int kind = bits.read(13) & 7;
    require(kind >= 1 && kind <= 3, "D pictures and reserved picture types are not supported");
    picture_.kind = static_cast<PictureKind>(kind);
    picture_.macroblocks.clear();
    const bool looks_both_ways = picture_.kind == PictureKind::kBidirectional;
    require(!looks_both_ways || references_ != 0, "a picture refers to one that the stream lacks");
    coding_.has_reference = {references_ >= (looks_both_ways ? 2 : 1), looks_both_ways};
    if (!looks_both_ways) ++references_;
    in_picture_ = true;
    awaited_extension_ = kPictureExtension;
  }

  void read_picture_extension(Bits& bits) {
    for (auto& ranges : coding_.vector_ranges) ranges = {bits.read(4), bits.read(4)};
    picture_.dc_multiplier = 8 >> bits.read(2);
    require(bits.read(2) == 3, "field pictures are not supported");
    for (bool* flag : {&picture_.top_field_first, &coding_.only_frames, &coding_.has_concealment_vectors,
                       &coding_.has_nonlinear_quantiser, &coding_.has_intra_codes, &coding_.has_alternate_scan}) {
      *flag = bits.flag();
    }
    bits.read(2);
    picture_.is_progressive = bits.flag();
  }

  void read_extension(Bits& bits) {
    const int kind = bits.read(4);
    const bool is_awaited = std::exchange(awaited_extension_, 0) == kind;
    require(is_awaited || (kind != kSequenceExtension && kind != kPictureExtension),
            "the data is damaged: an extension is out of place");
    require(kind != 5 && kind != 9 && kind != 10, "scalable streams are not supported");
    if (kind == kSequenceExtension) read_sequence_extension(bits);
    if (kind == 2) read_display_extension(bits);
    if (kind == 3) read_matrices(bits);
    if (kind == kPictureExtension) read_picture_extension(bits);
  }

  void end_picture() {
    if (!std::exchange(in_picture_, false)) return;
    require(std::ssize(picture_.macroblocks) == std::ptrdiff_t{sequence_.columns} * sequence_.rows,
            "the data is damaged or truncated: a picture lacks macroblocks");
    ++pictures_;
    (*take_)(sequence_, picture_);
  }

  const Taker* take_;
  Sequence header_;  // until its extension completes it
  Sequence sequence_;
  Coding coding_;
  Picture picture_;
  int aspect_code_ = 0;
  int awaited_extension_ = 0;
  bool in_picture_ = false;
  std::int64_t references_ = 0;
  std::int64_t pictures_ = 0;
};

}  // namespace

void parse_stream(std::string_view bytes, const std::function<void(const Sequence&, const Picture&)>& take) {
  require(!bytes.empty(), "the file is empty");
  std::size_t start = bytes.find(kStartCode);
  require(start != std::string_view::npos && bytes.find_first_not_of('\0') == start + 2,
          "not an MPEG-2 video elementary stream");
  StreamParser parser(take);
  while (start < bytes.size()) {
    const std::size_t payload = start + kStartCode.size() + 1;
    require(payload <= bytes.size(), "the data is truncated");
    const std::size_t end = std::min(bytes.find(kStartCode, payload), bytes.size());
    parser.read_unit(static_cast<std::uint8_t>(bytes[payload - 1]), Bits(bytes.substr(payload, end - payload)));
    start = end;
  }
  parser.end_stream();
}

}  // namespace twistor::mpeg2
