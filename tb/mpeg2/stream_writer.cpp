#include "mpeg2/stream_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <sstream>
#include <vector>

#include "programs/mpeg2/codes.hpp"

namespace twistor::test {
namespace {

constexpr int kRangeCode = 2;  // so that a vector is within -32..31

class BitWriter {
 public:
  void text(std::string_view bits) { bits_ += bits; }
  void number(int value, int count) {
    while (count-- > 0) bits_ += (value >> count & 1) != 0 ? '1' : '0';
  }
  void flag(bool value) { number(value ? 1 : 0, 1); }
  void word(std::string_view words, int index) {
    while (index-- > 0) words.remove_prefix(words.find(' ') + 1);
    text(words.substr(0, words.find(' ')));
  }
  void start_code(int code) {
    bits_.resize((bits_.size() + 7) / 8 * 8, '0');
    number(0x100 + code, 32);
  }

  [[nodiscard]] std::string bytes() const {
    std::string bytes;
    for (std::size_t n = 0; n < bits_.size(); n += 8)
      bytes += static_cast<char>(std::stoi(bits_.substr(n, 8), nullptr, 2));
    return bytes;
  }

 private:
  std::string bits_;
};

struct MacroblockType {
  std::string_view code;
  std::string_view parts;  // forward, backward, coded, intra, quantiser

  [[nodiscard]] bool has(std::string_view any) const { return parts.find_first_of(any) != std::string_view::npos; }
};

std::vector<MacroblockType> macroblock_types(char kind) {
  if (kind == 'I') return {{"1", "i"}, {"01", "iq"}};
  if (kind == 'P') {
    return {{"1", "fc"},      {"01", "c"},     {"001", "f"},    {"00011", "i"},
            {"00010", "fcq"}, {"00001", "cq"}, {"000001", "iq"}};
  }
  return {{"10", "fb"},   {"11", "fbc"},     {"010", "b"},      {"011", "bc"},     {"0010", "f"},   {"0011", "fc"},
          {"00011", "i"}, {"00010", "fbcq"}, {"000011", "fcq"}, {"000010", "bcq"}, {"000001", "iq"}};
}

class StreamWriter {
 public:
  explicit StreamWriter(const Recipe& recipe) : recipe_(recipe), random_(recipe.seed) {}

  std::string write() {
    write_sequence_header();
    std::istringstream frames{std::string(recipe_.frames)};
    for (std::string kinds; frames >> kinds; ++frame_number_) {
      for (std::size_t n = 0; n < kinds.size(); ++n) {
        kind_ = kinds[n];
        is_field_ = kinds.size() == 2;
        parity_ = is_field_ && (n == 0) != recipe_.top_field_first ? 1 : 0;
        has_only_first_field_ = n == 1 && kinds == "IP";
        write_picture_header();
        write_slices();
      }
    }
    out_.start_code(0xb7);
    return out_.bytes();
  }

 private:
  enum class Motion { kWhole, kHalves, kDualPrime };

  int between(int least, int most) {
    return least + static_cast<int>(random_() % static_cast<unsigned>(most - least + 1));
  }
  bool one_in(int count) { return between(1, count) == 1; }
  [[nodiscard]] int rows() const { return is_field_ ? recipe_.rows / 2 : recipe_.rows; }

  void write_sequence_header() {
    out_.start_code(0xb3);
    out_.number(16 * recipe_.columns, 12);
    out_.number(16 * recipe_.rows, 12);
    out_.number(recipe_.aspect_code, 4);
    out_.number(recipe_.rate_code, 4);
    out_.number(-1, 19);        // no bit rate, and a marker
    out_.number(100 << 3, 13);  // the buffer's size, and no matrices
    if (recipe_.is_mpeg1) return;
    out_.start_code(0xb5);
    out_.text(recipe_.is_422 ? "000110000101" : "000101001000");  // 4:2:2 or Main Profile, at Main Level
    out_.flag(recipe_.is_progressive);
    out_.number(recipe_.is_422 ? 2 : 1, 2);
    out_.number(1, 17);
    out_.number(0, 16);
    if (recipe_.window[0] == 0) return;
    out_.start_code(0xb5);
    out_.text("00101010");  // the display extension, without colours
    out_.number(recipe_.window[0], 14);
    out_.flag(true);
    out_.number(recipe_.window[1], 14);
  }

  void write_picture_header() {
    const int directions = static_cast<int>(std::string_view("IPB").find(kind_));
    out_.start_code(0);
    out_.number(frame_number_, 10);
    out_.number(directions + 1, 3);
    out_.number(-1, 16);
    for (int direction = 0; direction < directions; ++direction) {
      const bool has_whole_pixels = recipe_.is_mpeg1 && one_in(2);
      units_.at(static_cast<std::size_t>(direction)) = has_whole_pixels ? 2 : 1;
      out_.flag(has_whole_pixels);
      out_.number(recipe_.is_mpeg1 ? kRangeCode : 7, 3);
    }
    out_.flag(false);
    if (recipe_.is_mpeg1) return;
    out_.start_code(0xb5);
    out_.number(8, 4);
    out_.number(kRangeCode * 0x1111, 16);
    out_.number(0, 2);  // DC values have 8 bits
    out_.number(is_field_ ? 1 + parity_ : 3, 2);
    const bool is_film = !recipe_.shown_fields.empty();
    const char fields = is_film ? recipe_.shown_fields.at(static_cast<std::size_t>(frame_number_)) : '2';
    const bool top_field_first = recipe_.is_progressive ? fields == '6' : !is_field_ && recipe_.top_field_first;
    for (const bool flag : {top_field_first, false, recipe_.has_concealment_vectors, one_in(2), false, one_in(2),
                            fields != '2', is_film, is_film, false}) {
      out_.flag(flag);
    }
    if (recipe_.is_422 && !one_in(4)) write_matrices();
  }

  // Intra and non-intra, for all and then for chroma alone.
  void write_matrices() {
    out_.start_code(0xb5);
    out_.number(3, 4);
    for (int matrix = 0; matrix < 4; ++matrix) {
      const bool is_loaded = one_in(2);
      out_.flag(is_loaded);
      for (int n = 0; n < 64 && is_loaded; ++n) out_.number(n == 0 ? 8 : n < 16 ? between(4, 20) : between(1, 255), 8);
    }
  }

  void write_slices() {
    const int columns = recipe_.columns;
    for (int first = 0, end = 0; first < rows() * columns; first = end) {
      const int limit = recipe_.is_mpeg1 ? rows() * columns : (first / columns + 1) * columns;
      end = std::min(limit, first + between(2, 3 * columns));
      out_.start_code(1 + first / columns);
      out_.number(between(1, 4), 5);
      out_.text(one_in(4) ? "1000000000" : "0");
      predictors_ = {};
      dc_.fill(128);
      int gap = first % columns;
      for (number_ = first; number_ < end; ++number_) {
        if (number_ != first && number_ != end - 1 && may_skip() && one_in(3)) {
          if (kind_ == 'P') predictors_ = {};
          dc_.fill(128);
          ++gap;
          continue;
        }
        if (recipe_.is_mpeg1 && one_in(4)) out_.word(mpeg2::kIncrementCodes, 34);
        for (; gap >= 33; gap -= 33) out_.word(mpeg2::kIncrementCodes, 33);
        out_.word(mpeg2::kIncrementCodes, gap);
        gap = 0;
        write_macroblock();
      }
    }
  }

  // The vectors in half samples that keep `lines` lines of this macroblock, from `top` on, within `height`.
  using Reach = std::array<std::array<int, 2>, 2>;
  [[nodiscard]] Reach reach(int top, int lines, int height) const {
    const int column = number_ % recipe_.columns;
    return {{{-32 * column, 32 * (recipe_.columns - 1 - column)}, {-2 * top, 2 * (height - top - lines)}}};
  }
  [[nodiscard]] Reach reach(Motion motion, int half) const {
    if (motion == Motion::kDualPrime) return {{{-20, 20}, {-9, 9}}};
    if (motion == Motion::kWhole) return reach(16 * row(), 16, 16 * rows());
    return is_field_ ? reach(16 * row() + 8 * half, 8, 16 * rows()) : reach(8 * row(), 8, 8 * rows());
  }
  [[nodiscard]] int row() const { return number_ / recipe_.columns; }

  [[nodiscard]] bool may_skip() const {
    if (kind_ != 'B') return kind_ == 'P' && !has_only_first_field_;
    // ffmpeg takes the whole-pixel vectors of a skipped macroblock for half-pixel ones, so it is no judge of those.
    if (units_ != std::array{1, 1}) return false;
    const Reach whole = reach(Motion::kWhole, 0);
    for (std::size_t n = 0; n < 4; ++n) {
      const int component = predictors_.at(n / 2)[0].at(n % 2);
      if (component < whole.at(n % 2)[0] || component > whole.at(n % 2)[1]) return false;
    }
    return !was_intra_;
  }

  void write_macroblock() {
    const std::vector<MacroblockType> types = macroblock_types(kind_);
    MacroblockType type;
    do {
      type = types.at(random_() % types.size());
    } while (has_only_first_field_ && !type.has("fi"));
    out_.text(type.code);
    const Motion motion = type.has("fb") && !recipe_.is_mpeg1 ? write_motion_type() : Motion::kWhole;
    if (type.has("ic") && !recipe_.is_mpeg1 && !is_field_) out_.flag(one_in(2));
    if (type.has("q")) out_.number(between(1, 4), 5);

    was_intra_ = type.has("i");
    const bool conceals = was_intra_ && recipe_.has_concealment_vectors;
    if (type.has("f") || conceals) write_vectors(0, motion);
    if (type.has("b")) write_vectors(1, motion);
    if (conceals) out_.flag(true);
    if (!type.has("fb") && !conceals) predictors_ = {};
    write_blocks(type);
  }

  void write_blocks(const MacroblockType& type) {
    const int extra_blocks = recipe_.is_422 ? 2 : 0;
    const int all_blocks = (64 << extra_blocks) - 1;
    const int pattern = was_intra_ ? all_blocks : type.has("c") ? between(1, all_blocks) : 0;
    if (type.has("c")) {
      out_.word(mpeg2::kPatternCodes, pattern >> extra_blocks);
      out_.number(pattern, extra_blocks);
    }
    if (!was_intra_) dc_.fill(128);
    for (std::size_t block = 0, bit = 32U << extra_blocks; bit != 0; ++block, bit /= 2) {
      if ((static_cast<std::size_t>(pattern) & bit) != 0) write_block(block < 4 ? 0 : 1 + block % 2);
    }
  }

  Motion write_motion_type() {
    // Dual prime's derived vectors reach further than the one that is sent, so it keeps away from the edges.
    const int column = number_ % recipe_.columns;
    const bool is_inner = column > 0 && column < recipe_.columns - 1 && row() > 0 && row() < rows() - 1;
    if (kind_ == 'P' && !has_only_first_field_ && is_inner && one_in(2)) {
      out_.text("11");
      return Motion::kDualPrime;
    }
    const bool is_first = one_in(2);
    out_.text(is_first ? "01" : "10");
    return is_first == is_field_ ? Motion::kWhole : Motion::kHalves;
  }

  void write_vectors(std::size_t direction, Motion motion) {
    const bool in_fields_of_frame = !is_field_ && motion != Motion::kWhole;
    auto& predictors = predictors_.at(direction);
    for (int half = 0; half < (motion == Motion::kHalves ? 2 : 1); ++half) {
      if (motion != Motion::kDualPrime && (is_field_ || in_fields_of_frame)) {
        out_.flag(has_only_first_field_ ? parity_ == 0 : one_in(2));
      }
      const Reach allowed = reach(motion, half);
      for (std::size_t axis = 0; axis < 2; ++axis) {
        const int shift = in_fields_of_frame && axis == 1 ? 1 : 0;
        const int unit = units_.at(direction);
        const int value = between(std::max(allowed.at(axis)[0] / unit, -32 >> shift),
                                  std::min(allowed.at(axis)[1] / unit, 31 >> shift));
        int& predictor = predictors.at(static_cast<std::size_t>(half)).at(axis);
        write_difference(value - (predictor >> shift));
        predictor = value << shift;
        if (motion == Motion::kDualPrime) out_.word("11 0 10", between(0, 2));
      }
    }
    if (motion != Motion::kHalves) predictors[1] = predictors[0];
  }

  void write_difference(int difference) {
    const int wrapped = ((difference + 32) & 63) - 32;
    out_.word(mpeg2::kMotionCodes, (std::abs(wrapped) + 1) / 2);
    if (wrapped == 0) return;
    out_.flag(wrapped < 0);
    out_.number(std::abs(wrapped) - 1, 1);
  }

  void write_block(std::size_t component) {
    if (was_intra_) {
      const int difference = between(40, 215) - dc_.at(component);
      const int size = static_cast<int>(std::bit_width(static_cast<unsigned>(std::abs(difference))));
      out_.word(component == 0 ? mpeg2::kLumaSizeCodes : mpeg2::kChromaSizeCodes, size);
      out_.number(difference < 0 ? difference - 1 : difference, size);
      dc_.at(component) += difference;
    }
    for (int count = between(1, 5); count > 0; --count) {
      out_.text("000001");
      // The largest levels go to low frequencies, whose steps are small enough that nothing saturates.
      const bool is_large = count == 5 && one_in(3);
      out_.number(is_large ? 0 : between(0, 11), 6);
      const int level = (is_large ? between(128, 200) : between(1, 9)) * (one_in(2) ? -1 : 1);
      if (recipe_.is_mpeg1 && is_large) out_.number(level < 0 ? 128 : 0, 8);
      out_.number(level, recipe_.is_mpeg1 ? 8 : 12);
    }
    out_.text("10");
  }

  Recipe recipe_;
  std::mt19937 random_;
  BitWriter out_;

  int frame_number_ = 0;
  char kind_ = 'I';
  bool is_field_ = false;
  int parity_ = 0;
  bool has_only_first_field_ = false;
  std::array<int, 2> units_{1, 1};  // of each direction's vectors, in half pixels

  int number_ = 0;
  bool was_intra_ = false;
  std::array<int, 3> dc_{};
  std::array<std::array<std::array<int, 2>, 2>, 2> predictors_{};  // by direction, half and axis
};

}  // namespace

std::string write_stream(const Recipe& recipe) { return StreamWriter(recipe).write(); }

}  // namespace twistor::test
