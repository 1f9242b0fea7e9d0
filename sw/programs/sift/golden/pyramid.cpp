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

// Beyond an edge, the last pixel repeats.
int filtered_down(const Plane& source, const Filter& filter, int x, int y) {
  Wide sum = 0;
  for (const Tap& tap : filter)
    sum += Wide{tap.weight} * source.at(x, std::clamp(y + tap.offset, 0, source.height() - 1));
  return rounded(sum, 16);
}

int filtered_across(const Plane& source, const Filter& filter, int x, int y) {
  Wide sum = 0;
  for (const Tap& tap : filter)
    sum += Wide{tap.weight} * source.at(std::clamp(x + tap.offset, 0, source.width() - 1), y);
  return rounded(sum, 16);
}

Plane blurred(const Plane& source, const Filter& filter) {
  const int width = source.width();
  const int height = source.height();
  const Plane between = plane_of(width, height, [&](int x, int y) { return filtered_down(source, filter, x, y); });
  return plane_of(width, height, [&](int x, int y) { return filtered_across(between, filter, x, y); });
}

// Pixel x goes to 2x.
Plane doubled_and_blurred(const Plane& source) {
  const std::array filters{doubling_filter(false), doubling_filter(true)};
  const auto filter_at = [&](int place) -> const Filter& { return filters[place % 2 == 0 ? 0 : 1]; };
  const int height = 2 * source.height() - 1;
  const Plane between =
      plane_of(source.width(), height, [&](int x, int y) { return filtered_down(source, filter_at(y), x, y / 2); });
  return plane_of(2 * source.width() - 1, height,
                  [&](int x, int y) { return filtered_across(between, filter_at(x), x / 2, y); });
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
