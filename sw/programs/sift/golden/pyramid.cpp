#include "programs/sift/golden/filters.hpp"
#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

template <typename Result = Plane>
Result plane_of(int width, int height, auto sample) {
  Result result(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) result.set(x, y, sample(x, y));
  }
  return result;
}

// Filters a whole row at a time, for speed. `shifted` gives the samples at an offset from those of the row.
template <typename Sample>
std::vector<Sample> filtered(const Filter& filter, auto shifted) {
  std::vector<std::uint32_t> sums(shifted(0).size(), 32768);  // the result has 16 bits, so they may wrap on the way
  for (const Term& term : filter) {
    const Sample* before = shifted(term.before).data();
    const Sample* after = shifted(term.after).data();
    for (std::uint32_t& sum : sums)
      sum += static_cast<std::uint32_t>(term.weight) * static_cast<std::uint32_t>(*before++ + *after++);
  }
  std::vector<Sample> row(sums.size());
  std::ranges::transform(sums, row.begin(), [](std::uint32_t sum) { return static_cast<Sample>(sum >> 16); });
  return row;
}

// Beyond an edge, the last sample repeats.
template <typename Sample>
std::vector<Sample> filtered_down(const Grid<Sample>& source, const Filter& filter, int y) {
  return filtered<Sample>(filter,
                          [&](int offset) { return source.row(std::clamp(y + offset, 0, source.height() - 1)); });
}

template <typename Sample>
std::vector<Sample> filtered_across(const std::vector<Sample>& row, const Filter& filter) {
  constexpr int kMargin = 4;  // no filter reaches further
  std::vector<Sample> padded(kMargin, row.front());
  padded.insert(padded.end(), row.begin(), row.end());
  padded.insert(padded.end(), kMargin, row.back());
  return filtered<Sample>(filter, [&](int offset) { return std::span(padded.begin() + kMargin + offset, row.size()); });
}

// Sample x goes to 2x, in row y of the result.
template <typename Sample>
void double_across(const std::vector<Sample>& row, const DoublingFilter& filter, Grid<Sample>& result, int y) {
  const std::vector<Sample> even = filtered_across(row, filter.on_sample);
  const std::vector<Sample> odd = filtered_across(row, filter.halfway);
  for (int x = 0; x < result.width(); x += 2) result.set(x, y, even[static_cast<std::size_t>(x / 2)]);
  for (int x = 1; x < result.width(); x += 2) result.set(x, y, odd[static_cast<std::size_t>(x / 2)]);
}

Plane blurred(const Plane& source, const Filter& filter) {
  Plane result(source.width(), source.height());
  for (int y = 0; y < result.height(); ++y)
    result.set_row(y, filtered_across(filtered_down(source, filter, y), filter));
  return result;
}

Plane doubled_and_blurred(const Plane& source) {
  const DoublingFilter filter = doubling_filter();
  Plane result(2 * source.width() - 1, 2 * source.height() - 1);
  for (int y = 0; y < result.height(); ++y) {
    double_across(filtered_down(source, y % 2 == 0 ? filter.on_sample : filter.halfway, y / 2), filter, result, y);
  }
  return result;
}

// From level 1 on, the even columns hold all that the next filter lets through. `below` gives a pixel of its source.
template <typename Result>
Result from_even_columns(const Octave& octave, int level, auto below) {
  const auto columns =
      plane_of<Result>((octave.width() + 1) / 2, octave.height(), [&](int x, int y) { return below(2 * x, y); });
  const Filter down = level_filter(level);
  const DoublingFilter across = even_column_filter(level);
  Result result(octave.width(), octave.height());
  for (int y = 0; y < result.height(); ++y) double_across(filtered_down(columns, down, y), across, result, y);
  return result;
}

Octave octave_from(Plane base, int number) {
  Octave octave{.number = number, .levels = {std::move(base)}};
  octave.levels[1] = blurred(octave.level(0), level_filter(1));
  for (int level = 2; level < kLevels; ++level) {
    const Plane& below = octave.level(level - 1);
    octave.levels.at(static_cast<std::size_t>(level)) =
        from_even_columns<Plane>(octave, level, [&](int x, int y) { return below.at(x, y); });
  }
  octave.last_difference =
      from_even_columns<SignedPlane>(octave, kLevels, [&](int x, int y) { return octave.difference(x, y, kScales); });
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
