#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "programs/dic/correlator.hpp"
#include "programs/dic/report.hpp"

namespace twistor::dic {
namespace {

constexpr int kLetterWidth = 7;
constexpr int kLetterHeight = 9;
constexpr int kGap = 8;
constexpr int kBarWidth = 14;
constexpr int kScaleWidth = 3 * kGap + kBarWidth + 10 * kLetterWidth;
constexpr int kLeastHeight = 120;

// A letter is strokes through the points of a lattice 3 wide and 5 high, each written as its column and row.
constexpr std::array<std::pair<char, std::string_view>, 29> kLetters{{{'0', "0020240400"},
                                                                      {'1', "011014 0424"},
                                                                      {'2', "002022020424"},
                                                                      {'3', "00202404 0222"},
                                                                      {'4', "000222 2024"},
                                                                      {'5', "200002222404"},
                                                                      {'6', "200004242202"},
                                                                      {'7', "002014"},
                                                                      {'8', "0020240400 0222"},
                                                                      {'9', "042420000222"},
                                                                      {'-', "0222"},
                                                                      {'.', "1414"},
                                                                      {'a', "022224040323"},
                                                                      {'c', "22020424"},
                                                                      {'d', "2024040222"},
                                                                      {'e', "032322020424"},
                                                                      {'i', "1214 1111"},
                                                                      {'l', "1014"},
                                                                      {'m', "04022224 1214"},
                                                                      {'n', "04022224"},
                                                                      {'p', "0502222404"},
                                                                      {'s', "220203232404"},
                                                                      {'t', "111424 0222"},
                                                                      {'u', "02042422"},
                                                                      {'v', "021422"},
                                                                      {'x', "0224 2204"},
                                                                      {'y', "0214 221405"},
                                                                      {'z', "02220424"},
                                                                      {' ', ""}}};

void draw_text(Canvas& canvas, std::string_view text, int left, int top) {
  constexpr Colour kWhite{255, 255, 255};
  for (const char letter : text) {
    const auto* known = std::ranges::find(kLetters, letter, &decltype(kLetters)::value_type::first);
    std::string_view strokes = known == kLetters.end() ? "" : known->second;
    const auto point = [&](std::size_t n) {
      return Point{left + 2.0 * (strokes[n] - '0'), top + 2.0 * (strokes[n + 1] - '0')};
    };
    while (strokes.size() >= 4) {
      if (strokes[2] != ' ') canvas.draw_line(point(0), point(2), kWhite);
      strokes.remove_prefix(strokes[2] == ' ' ? 3 : 2);
    }
    left += kLetterWidth;
  }
}

// From dark violet through blue and green to yellow. Lightness rises all the way, so it reads in grey too.
Colour colour_of(double share) {
  constexpr std::array<Colour, 5> kStops{
      {{70, 20, 120}, {45, 90, 190}, {25, 160, 160}, {120, 205, 80}, {255, 235, 50}}};
  const double place = std::clamp(share, 0.0, 1.0) * (kStops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), kStops.size() - 2);
  Colour colour{};
  std::ranges::transform(kStops.at(stop), kStops.at(stop + 1), colour.begin(), [&](double from, double to) {
    return static_cast<std::uint8_t>(std::lround(std::lerp(from, to, place - static_cast<double>(stop))));
  });
  return colour;
}

}  // namespace

FieldPainter::FieldPainter(const Job& job, const std::vector<Field>& fields, std::string_view name)
    : job_(&job), name_(name), ground_(Frame(job.reference).bytes) {
  for (std::uint8_t& pixel : ground_.pixels) pixel /= 2;
  std::vector<double> values;
  for (const Field& field : fields) {
    for (const FieldPoint& point : field.points) {
      if (point.converged()) values.push_back(quantity(point, name));
    }
  }
  if (values.empty()) values = {0};

  // A few points at a rim must not take all colours from the rest, nor must an even field's last digits have them.
  std::ranges::sort(values);
  const double low = values[values.size() / 100];
  const double high = values[values.size() - 1 - values.size() / 100];
  const double least_span = name.starts_with('e') ? 1e-4 : 1e-2;
  const double widening = std::max(least_span - (high - low), 0.0) / 2;
  low_ = low - widening;
  high_ = high + widening;
}

Canvas FieldPainter::paint(const Field& field) const {
  Canvas canvas(ground_.width + kScaleWidth, std::max(ground_.height, kLeastHeight));
  canvas.draw_image(ground_, 0, 0);
  const int step = job_->step;
  for (const FieldPoint& point : field.points) {
    if (!point.converged()) continue;
    const Colour colour = colour_of((quantity(point, name_) - low_) / (high_ - low_));
    for (int y = std::max(point.y - step / 2, 0); y < std::min(point.y + (step + 1) / 2, ground_.height); ++y) {
      for (int x = std::max(point.x - step / 2, 0); x < std::min(point.x + (step + 1) / 2, ground_.width); ++x) {
        if (job_->mask.pixels.empty() || job_->mask.pixels.begin()[y * ground_.width + x] != 0)
          canvas.draw_pixel(x, y, colour);
      }
    }
  }
  paint_scale(canvas);
  return canvas;
}

void FieldPainter::paint_scale(Canvas& canvas) const {
  const int left = ground_.width + kGap;
  const int top = 3 * kGap + kLetterHeight;
  const int length = std::min(canvas.height() - top - 2 * kGap, 400);
  draw_text(canvas, name_, left, kGap);
  for (int y = 0; y <= length; ++y) {
    for (int x = 0; x < kBarWidth; ++x)
      canvas.draw_pixel(left + x, top + y, colour_of(1 - y / static_cast<double>(length)));
  }
  constexpr int kIntervals = 4;
  const int decimals = std::max(2 - static_cast<int>(std::floor(std::log10(high_ - low_))), 0);
  for (int tick = 0; tick <= kIntervals; ++tick) {
    const double value = std::lerp(high_, low_, tick / double{kIntervals});
    draw_text(canvas, fmt::format("{: .{}f}", value, decimals), left + kBarWidth + kGap / 2,
              top + length * tick / kIntervals - kLetterHeight / 2);
  }
}

}  // namespace twistor::dic
