#include "image/levels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

namespace twistor {
namespace {

// Cameras come in even depths. Odd ones would take every dim picture for a bright one of a bit less.
constexpr std::array kCameraBits{8, 10, 12, 14, 16};

// A picture within this share of its scale would keep under 32 of 256 grey levels.
constexpr double kNarrowShare = 1.0 / 8;

// Features need more contrast. A picture that lies over a span above 0 is stretched for them if it is within this.
constexpr double kFaintShare = 1.0 / 3;

// Thermal cameras can put this many rows of telemetry above or below the picture.
constexpr int kTelemetryRows = 2;

// A file that states its scale is taken to be just dark, unless its picture lies this many spans above 0.
constexpr double kPedestalSpans = 4;

// A sample is a dead pixel's if it lies this many spans beyond the picture, and few others do.
constexpr double kDeadDistance = 0.5;
constexpr double kMostDeadShare = 0.02;

// Clipping this share at either end may at most double the gain, or a few spots on a flat ground would drown in noise.
constexpr double kClippedShare = 0.01;
constexpr double kMostClippedSpan = 0.5;

constexpr std::string_view kStretched = "the picture lies between them";

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  [[nodiscard]] double span() const { return high - low; }  // negative while it is empty
  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
  void add(const Range& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
};

// The median of the 3x3 pixels around this one, which are moved inwards at an edge.
double median_around(const StoredImage& image, const std::vector<float>& plane, int x, int y) {
  const int left = std::max(0, std::min(x - 1, image.width - 3));
  const int top = std::max(0, std::min(y - 1, image.height - 3));
  std::array<float, 9> window{};
  float* end = window.data();
  for (int row = top; row < std::min(top + 3, image.height); ++row) {
    const auto start = plane.begin() + std::ptrdiff_t{row} * image.width;
    end = std::copy_if(start + left, start + std::min(left + 3, image.width), end,
                       [](float sample) { return std::isfinite(sample); });
  }
  float* middle = window.data() + (end - window.data()) / 2;
  std::nth_element(window.data(), middle, end);
  return *middle;
}

// The range of the samples that their neighbours bear out. Single pixels, small clusters and lines do not count.
Range supported_range(const StoredImage& image) {
  const int skipped = kTelemetryRows <= kMostDeadShare * image.height ? kTelemetryRows : 0;
  Range range;
  for (const std::vector<float>& plane : image.planes) {
    auto next = plane.begin() + std::ptrdiff_t{skipped} * image.width;
    for (int y = skipped; y < image.height - skipped; ++y) {
      for (int x = 0; x < image.width; ++x) {
        const double sample = *next++;
        if (range.holds(sample) || !std::isfinite(sample)) continue;
        const double median = median_around(image, plane, x, y);
        range.add({std::max(sample, median), std::min(sample, median)});
      }
    }
  }
  return range;
}

// The range of all samples but those of dead pixels.
Range live_range(const StoredImage& image) {
  const Range supported = supported_range(image);
  const double margin = kDeadDistance * supported.span();
  const Range plausible{supported.low - margin, supported.high + margin};
  Range all;
  Range live;
  double samples = 0;
  double dead = 0;
  for (const std::vector<float>& plane : image.planes) {
    for (const double sample : plane) {
      if (!std::isfinite(sample)) continue;
      all.add({sample, sample});
      ++samples;
      if (plausible.holds(sample)) {
        live.add({sample, sample});
      } else {
        ++dead;
      }
    }
  }
  return supported.span() > 0 && dead <= kMostDeadShare * samples ? live : all;
}

struct Scale {
  double white = 1;
  bool fits = false;
  std::string reason = {};  // if it is not what the file's type suggests
};

Scale scale_for(const Range& range, bool has_fractions) {
  if (range.low < 0) return {};
  if (has_fractions || range.high <= 1) return {.fits = range.high <= 1};
  for (const int bits : kCameraBits) {
    const double white = (1 << bits) - 1;
    if (range.high <= white) return {white, true, bits == 16 ? "" : fmt::format("the samples fit {} bits", bits)};
  }
  return {};
}

std::string levels_note(const Levels& levels, std::string_view reason) {
  return fmt::format("levels {:.7g},{:.7g} are taken as black and white, as {}", levels.black, levels.white, reason);
}

template <typename Result>
Result rescaled(const StoredImage& image, const Levels& levels, std::size_t plane) {
  using Pixel = typename decltype(Result::pixels)::value_type;
  constexpr double kWhite = std::numeric_limits<Pixel>::max();
  Result result{image.width, image.height, std::vector<Pixel>(image.planes.at(plane).size())};
  std::ranges::transform(image.planes[plane], result.pixels.begin(), [&](double sample) {
    const double rounded = (sample - levels.black) * kWhite / (levels.white - levels.black) + 0.5;
    return static_cast<Pixel>(rounded > 0 ? std::min(rounded, kWhite) : 0);
  });
  return result;
}

bool is_deep(const StoredImage& image) {
  return !image.is_widened && (image.full_scale == 0 || image.full_scale > UINT8_MAX);
}

ChosenLevels levels_for(std::span<const StoredImage> images, bool needs_contrast) {
  std::vector<Range> ranges;
  Range unstated;
  bool has_fractions = false;
  for (const StoredImage& image : images) {
    ranges.push_back(is_deep(image) ? live_range(image) : Range{});
    if (image.full_scale == 0) unstated.add(ranges.back());
    has_fractions = has_fractions || image.has_fractions;
  }
  const Scale scale = scale_for(unstated, has_fractions);

  ChosenLevels chosen;
  Range used;  // in shares of each image's scale
  for (std::size_t n = 0; n < images.size(); ++n) {
    const double white = images[n].full_scale == 0 ? scale.white : images[n].full_scale;
    chosen.levels.push_back({0, white});
    used.add({ranges[n].low / white, ranges[n].high / white});
  }

  const bool may_be_dark = unstated.span() < 0 && used.low <= kPedestalSpans * used.span();
  const bool is_faint = needs_contrast && used.span() < kFaintShare && used.low > used.span();
  const bool is_narrow = (used.span() < kNarrowShare || is_faint) && !may_be_dark;
  if (std::ranges::all_of(images, is_deep) && used.span() > 0 && (is_narrow || !scale.fits)) {
    for (Levels& levels : chosen.levels) levels = {used.low * levels.white, used.high * levels.white};
    chosen.is_stretched = true;
    chosen.note = levels_note(chosen.levels.front(), kStretched);
  } else if (!scale.reason.empty()) {
    chosen.note = levels_note({0, scale.white}, scale.reason);
  }
  return chosen;
}

// Undistortion and mosaics fill with 0 where they have no picture. That shows if all else lies far above.
std::optional<StoredImage> without_fill(const StoredImage& image) {
  if (!is_deep(image) || std::ranges::count(image.planes.front(), 0.0F) == 0) return std::nullopt;
  StoredImage picture = image;
  std::ranges::replace(picture.planes.front(), 0.0F, std::numeric_limits<float>::quiet_NaN());
  const Range range = live_range(picture);
  if (range.span() <= 0 || range.low <= kPedestalSpans * range.span()) return std::nullopt;
  return picture;
}

ChosenLevels contrast_levels(const StoredImage& image) {
  ChosenLevels chosen = levels_for({&image, 1}, true);
  if (!chosen.is_stretched) return chosen;
  std::vector<float> samples = image.planes.front();
  std::erase_if(samples, [](float sample) { return !std::isfinite(sample); });
  if (samples.empty()) return chosen;
  const auto ranked = [&](std::vector<float>::iterator place) {
    std::ranges::nth_element(samples, place);
    return *place;
  };
  const auto clipped = static_cast<std::ptrdiff_t>(kClippedShare * static_cast<double>(samples.size()));
  Levels& levels = chosen.levels.front();
  const double below = std::max(0.0, ranked(samples.begin() + clipped) - levels.black);
  const double above = std::max(0.0, levels.white - ranked(samples.end() - 1 - clipped));
  const double most = kMostClippedSpan * (levels.white - levels.black);
  const double share = most / std::max(most, below + above);
  levels = {levels.black + share * below, levels.white - share * above};
  chosen.note = levels_note(levels, kStretched);
  return chosen;
}

}  // namespace

ChosenLevels choose_levels(std::span<const StoredImage> images) { return levels_for(images, false); }

ChosenLevels choose_contrast_levels(const StoredImage& image) {
  const std::optional<StoredImage> picture = without_fill(image);
  return contrast_levels(picture ? *picture : image);
}

Image to_bytes(const StoredImage& image, const Levels& levels, std::size_t plane) {
  return rescaled<Image>(image, levels, plane);
}

DeepImage to_deep(const StoredImage& image, const Levels& levels, std::size_t plane) {
  auto deep = rescaled<DeepImage>(image, levels, plane);
  deep.span = levels.white - levels.black;
  deep.pixel_aspect = image.pixel_aspect;
  return deep;
}

}  // namespace twistor
