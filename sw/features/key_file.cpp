#include "features/key_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <iterator>
#include <stdexcept>

#include "files/input.hpp"
#include "files/npy.hpp"

namespace twistor {
namespace {

constexpr std::size_t kValuesPerLine = 20;
constexpr std::string_view kSpace = " \t\n\v\f\r";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Rounded as it is printed, an angle stays within ±pi and is never -0.
double printable_angle(double angle) { return std::clamp(std::round(1000 * angle), -3141.0, 3141.0) / 1000 + 0.0; }

std::string header(std::size_t count) { return fmt::format("{} {}\n", count, sift::kDescriptorLength); }

void append_geometry(std::string& text, double first, double second, double sigma, double angle) {
  fmt::format_to(std::back_inserter(text), "{:.3f} {:.3f} {:.3f} {:.3f}", first, second, sigma, printable_angle(angle));
}

void append_value(std::string& text, std::uint8_t value) {
  text += ' ';
  const fmt::format_int digits(value);
  text.append(digits.data(), digits.size());
}

class KeyParser {
 public:
  explicit KeyParser(std::string_view text) : text_(text) {
    if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  }

  void parse_header() {
    if (text_.empty()) throw std::runtime_error("the file is empty");
    count_ = whole_number("the number of keypoints that starts a .key file", UINT32_MAX);
    constexpr std::string_view kLength = "the descriptor length 128";
    if (number(kLength) != sift::kDescriptorLength) expected(kLength);
  }

  // The header's count reserves nothing, as it may be a lie.
  std::vector<Keypoint> parse() {
    parse_header();
    while (keypoints_.size() < count_) keypoints_.push_back(keypoint());
    if (next_token()) expected(fmt::format("the end of the file after {} keypoints", count_));
    return std::move(keypoints_);
  }

  [[nodiscard]] bool has_line_per_keypoint() const { return has_line_per_keypoint_; }

 private:
  bool next_token() {
    const std::size_t end = start_ + token_.size();
    start_ = std::min(text_.find_first_not_of(kSpace, end), text_.size());
    starts_line_ = text_.substr(end, start_ - end).find_first_of("\r\n") != std::string_view::npos;
    line_starts_ += starts_line_ ? 1 : 0;
    token_ = text_.substr(start_, text_.find_first_of(kSpace, start_) - start_);
    return !token_.empty();
  }

  [[noreturn]] void expected(std::string_view what) const {
    constexpr std::size_t kShown = 20;
    std::string found(token_.substr(0, kShown));
    std::ranges::replace_if(
        found, [](char c) { return c < ' ' || c > '~'; }, '?');
    const auto line = 1 + std::ranges::count(text_.substr(0, start_), '\n');
    throw std::runtime_error(fmt::format("line {}: expected {}, found \"{}\"", line, what, found));
  }

  double number(std::string_view what) {
    if (!next_token()) {
      throw std::runtime_error(
          count_ == 0 ? fmt::format("the file ends before {}", what)
                      : fmt::format("the file is truncated: it holds {} of {} keypoints", keypoints_.size(), count_));
    }
    const std::string_view digits = token_.substr(token_.starts_with('+') && !token_.starts_with("+-") ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(value)) expected(what);
    return value;
  }

  // Programs that keep descriptors as floats write 12 as 12.0 or 1.2e+01.
  std::uint32_t whole_number(std::string_view what, std::uint32_t largest) {
    const double value = number(what);
    if (value < 0 || value > largest || value != std::floor(value)) expected(what);
    return static_cast<std::uint32_t>(value);
  }

  Keypoint keypoint() {
    Keypoint keypoint;
    keypoint.y = number("a row");
    has_line_per_keypoint_ = has_line_per_keypoint_ && starts_line_;
    line_starts_ = 0;
    keypoint.x = number("a column");
    keypoint.sigma = number("a scale");
    if (keypoint.sigma < 0) expected("a scale that is not negative");
    keypoint.angle = -number("an angle");
    for (std::uint8_t& value : keypoint.descriptor) {
      value = static_cast<std::uint8_t>(whole_number("a whole descriptor value within 0..255", UINT8_MAX));
    }
    has_line_per_keypoint_ = has_line_per_keypoint_ && line_starts_ == 0;
    return keypoint;
  }

  std::string_view text_;
  std::string_view token_;
  std::size_t start_ = 0;  // of the token
  bool starts_line_ = false;
  int line_starts_ = 0;  // since the keypoint's first number
  bool has_line_per_keypoint_ = true;
  std::uint32_t count_ = 0;
  std::vector<Keypoint> keypoints_;
};

// The nearest number to the decimal that .key text would hold, so that both formats print alike.
double less_a_half(double place) { return std::round((place - 0.5) * 1e9) / 1e9; }

// For a keypoint that was read in the order of .key text.
void reread_as_colmap(Keypoint& keypoint) {
  const double column = keypoint.y;
  keypoint.y = less_a_half(keypoint.x);
  keypoint.x = less_a_half(column);
  keypoint.angle = -keypoint.angle;
}

}  // namespace

std::string format_key(std::span<const Keypoint> keypoints) {
  std::string text = header(keypoints.size());
  for (const Keypoint& keypoint : keypoints) {
    append_geometry(text, keypoint.y, keypoint.x, keypoint.sigma, -keypoint.angle);
    for (std::size_t i = 0; i < keypoint.descriptor.size(); ++i) {
      if (i % kValuesPerLine == 0) text += '\n';
      append_value(text, keypoint.descriptor[i]);
    }
    text += '\n';
  }
  return text;
}

std::string format_colmap(std::span<const Keypoint> keypoints) {
  std::vector<Keypoint> sorted(keypoints.begin(), keypoints.end());
  std::ranges::stable_sort(sorted, std::greater(), &Keypoint::sigma);
  std::string text = header(sorted.size());
  for (const Keypoint& keypoint : sorted) {
    append_geometry(text, keypoint.x + 0.5, keypoint.y + 0.5, keypoint.sigma, keypoint.angle);
    for (const std::uint8_t value : keypoint.descriptor) append_value(text, value);
    text += '\n';
  }
  return text;
}

std::vector<Keypoint> parse_features(std::string_view bytes, const std::filesystem::path& name) {
  if (looks_like_npz(bytes)) return parse_npz(bytes);
  KeyParser parser(bytes);
  std::vector<Keypoint> keypoints = parser.parse();
  if (!parser.has_line_per_keypoint()) return keypoints;
  if (name.extension() != ".key" && name.extension() != ".KEY") {
    std::ranges::for_each(keypoints, reread_as_colmap);
    return keypoints;
  }
  constexpr std::size_t kTooManyForChance = 8;
  if (keypoints.size() >= kTooManyForChance && keypoints.front().sigma > keypoints.back().sigma &&
      std::ranges::is_sorted(keypoints, std::greater(), &Keypoint::sigma)) {
    throw std::runtime_error(
        "it is named as Lowe's .key, but has COLMAP's lines and order: name it .txt if it is COLMAP's");
  }
  return keypoints;
}

std::vector<Keypoint> read_key_file(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, [](std::string_view start) {
    if (!looks_like_npz(start)) KeyParser(start).parse_header();
  });
  return naming_input(path, [&] { return parse_features(bytes, path); });
}

bool looks_like_features(std::string_view start) {
  try {
    KeyParser(start).parse_header();
    return true;
  } catch (const std::runtime_error&) {
    return looks_like_npz(start);
  }
}

}  // namespace twistor
