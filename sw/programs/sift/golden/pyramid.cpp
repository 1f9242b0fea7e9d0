#include "programs/sift/golden/filters.hpp"
#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

template <typename Sample>
Plane plane_of(int width, int height, Sample sample) {
  Plane result(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) result.set(x, y, sample(x, y));
  }
  return result;
}

using Line = std::vector<std::uint16_t>;

// Filters a whole row at a time, for speed. `shifted` gives the samples at an offset from those of the row.
template <typename Shifted>
Line filtered(const Filter& filter, Shifted shifted) {
  std::vector<std::uint32_t> sums(shifted(0).size(), 32768);  // the result has 16 bits, so they may wrap on the way
  for (const Term& term : filter) {
    const std::uint16_t* before = shifted(term.before).data();
    const std::uint16_t* after = shifted(term.after).data();
    for (std::uint32_t& sum : sums)
      sum += static_cast<std::uint32_t>(term.weight) * (std::uint32_t{*before++} + *after++);
  }
  Line line(sums.size());
  std::ranges::transform(sums, line.begin(), [](std::uint32_t sum) { return static_cast<std::uint16_t>(sum >> 16); });
  return line;
}

// Beyond an edge, the last pixel repeats.
Line filtered_down(const Plane& source, const Filter& filter, int y) {
  return filtered(filter, [&](int offset) { return source.row(std::clamp(y + offset, 0, source.height() - 1)); });
}

Line filtered_across(const Line& line, const Filter& filter) {
  constexpr int kMargin = 8;  // no filter reaches further
  Line padded(kMargin, line.front());
  padded.insert(padded.end(), line.begin(), line.end());
  padded.insert(padded.end(), kMargin, line.back());
  return filtered(filter, [&](int offset) { return Row(padded.begin() + kMargin + offset, line.size()); });
}

Plane blurred(const Plane& source, const Filter& filter) {
  Plane result(source.width(), source.height());
  for (int y = 0; y < result.height(); ++y)
    result.set_row(y, filtered_across(filtered_down(source, filter, y), filter));
  return result;
}

// Pixel x goes to 2x.
Plane doubled_and_blurred(const Plane& source) {
  const Filter on_pixel = doubling_filter(false);
  const Filter halfway = doubling_filter(true);
  Plane result(2 * source.width() - 1, 2 * source.height() - 1);
  for (int y = 0; y < result.height(); ++y) {
    const Line between = filtered_down(source, y % 2 == 0 ? on_pixel : halfway, y / 2);
    const Line even = filtered_across(between, on_pixel);
    const Line odd = filtered_across(between, halfway);
    for (int x = 0; x < result.width(); ++x)
      result.set(x, y, (x % 2 == 0 ? even : odd)[static_cast<std::size_t>(x / 2)]);
  }
  return result;
}

Octave octave_from(Plane base, int number) {
  Octave octave{.number = number, .levels = {std::move(base)}};
  for (int level = 1; level < kLevels; ++level) {
    octave.levels.at(static_cast<std::size_t>(level)) = blurred(octave.level(level - 1), level_filter(level));
  }
  return octave;
}

}  // namespace

Octave first_octave(const Image& image, int number) {
  auto pixel = image.pixels.begin();
  const Plane source = plane_of(image.width, image.height, [&](int /*x*/, int /*y*/) { return 256 * *pixel++; });
  return octave_from(number < 0 ? doubled_and_blurred(source) : blurred(source, image_filter()), number);
}

Octave next_octave(const Octave& octave) {
  const auto even_pixel = [&](int x, int y) { return octave.level(kScales).at(2 * x, 2 * y); };
  return octave_from(plane_of((octave.width() + 1) / 2, (octave.height() + 1) / 2, even_pixel), octave.number + 1);
}

}  // namespace twistor::sift::golden
