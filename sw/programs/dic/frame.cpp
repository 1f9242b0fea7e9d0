#include <algorithm>

#include "programs/dic/correlator.hpp"

namespace twistor::dic {
namespace {

// Takes `low` to 0 and `high` to `top`.
int stretched(int level, int low, int high, std::int64_t top) {
  const int span = std::max(high - low, 1);
  return static_cast<int>((std::clamp(level - low, 0, span) * top + span / 2) / span);
}

}  // namespace

Frame::Frame(const DeepImage& image) : bytes{image.width, image.height, {}} {
  const auto [low, high] = std::ranges::minmax(image.pixels);

  // A glint or a dead pixel must not leave the speckle with a few of the 256 levels.
  constexpr std::size_t kOneClippedIn = 200;
  std::vector<std::uint16_t> ranked = image.pixels;
  const auto level_at = [&](std::size_t rank) {
    const auto place = ranked.begin() + static_cast<std::ptrdiff_t>(rank);
    std::ranges::nth_element(ranked, place);
    return *place;
  };
  std::uint16_t dark = level_at(ranked.size() / kOneClippedIn);
  std::uint16_t bright = level_at(ranked.size() - 1 - ranked.size() / kOneClippedIn);
  if (dark == bright) {
    dark = low;
    bright = high;
  }

  for (const std::uint16_t level : image.pixels) {
    bytes.pixels.push_back(static_cast<std::uint8_t>(stretched(level, dark, bright, 255)));
    samples.push_back(static_cast<std::int16_t>(stretched(level, low, high, 65535) - 32768));
  }
}

}  // namespace twistor::dic
