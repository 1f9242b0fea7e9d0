#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "image/stored_image.hpp"
#include "isa/transformed.hpp"

namespace twistor {
namespace {

// A picture lies between the samples that are this share from the darkest and from the brightest.
constexpr double kOutlierShare = 0.02;

// Black and white lie this many times its span further out.
constexpr double kFeatureMargin = 0.125;
constexpr double kWideMargin = 4;

// They are at least this many times the noise apart, or a few spots on a flat ground would drown in it.
constexpr double kLeastNoises = 32;

constexpr Levels kNoLevels{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};

double span_of(const Levels& levels) { return levels.white - levels.black; }

void widen(Levels& levels, const Levels& other) {
  levels = {std::min(levels.black, other.black), std::max(levels.white, other.white)};
}

double ranked(std::vector<float>& samples, double share) {
  const auto place = samples.begin() + std::lround(share * static_cast<double>(samples.size() - 1));
  std::ranges::nth_element(samples, place);
  return *place;
}

// The standard deviation, by Immerkaer's kernel, which is blind to most of a picture. The median keeps edges out.
double noise_of(const StoredImage& image) {
  constexpr double kMedianOfUnitNoise = 6 * 0.6745;
  std::vector<float> responses;
  for (int y = 0; y + 2 < image.height; y += 3) {
    for (int x = 0; x + 2 < image.width; x += 3) {
      const auto bend = [&](int row) {
        const auto at = image.planes.front().begin() + std::ptrdiff_t{row} * image.width + x;
        return at[0] - 2 * at[1] + at[2];
      };
      const float response = std::abs(bend(y) - 2 * bend(y + 1) + bend(y + 2));
      if (std::isfinite(response)) responses.push_back(response);
    }
  }
  return responses.empty() ? 0 : ranked(responses, 0.5) / kMedianOfUnitNoise;
}

Levels stretch_of(const StoredImage& image, double margin) {
  std::vector<float> samples;
  for (const std::vector<float>& plane : image.planes) {
    std::ranges::copy_if(plane, std::back_inserter(samples), [](float sample) { return std::isfinite(sample); });
  }
  if (samples.empty()) return kNoLevels;
  const Levels extremes{std::ranges::min(samples), std::ranges::max(samples)};
  // An empty border or a saturated area has one of these two values, and may be of any size.
  std::erase_if(samples, [&](double sample) { return sample == extremes.black || sample == extremes.white; });
  if (samples.empty()) return extremes;
  const Levels picture{ranked(samples, kOutlierShare), ranked(samples, 1 - kOutlierShare)};
  if (span_of(picture) == 0) return extremes;

  const double least = kLeastNoises * noise_of(image);
  const double black = std::max(extremes.black, picture.black - margin * span_of(picture));
  const double white = std::min(extremes.white, std::max(picture.white + margin * span_of(picture), black + least));
  return {std::max(extremes.black, std::min(black, white - least)), white};
}

std::string levels_text(const Levels& levels) { return fmt::format("{:.7g},{:.7g}", levels.black, levels.white); }

// A picture that spans `share` of 0..white keeps that scale. From half that share on, it comes gradually closer to it.
Levels drawn_to_scale(const Levels& picture, double white, double share) {
  Levels scale{0, white};
  widen(scale, picture);
  const double pull = std::clamp(2 * span_of(picture) / (share * span_of(scale)) - 1, 0.0, 1.0);
  return {std::lerp(picture.black, scale.black, pull), std::lerp(picture.white, scale.white, pull)};
}

// For the programs that use the values themselves, and not only their contrast.
Levels keeping_values(const Levels& picture, std::span<const StoredImage> images) {
  if (images.size() == 1) return drawn_to_scale(drawn_to_scale(picture, 1, 0.125), UINT16_MAX, 0.5);
  if (picture.black >= 0 && std::ranges::any_of(images, &StoredImage::full_scale)) {
    // Any stretch would set these images apart from those that state a scale.
    for (const double white : {1, 255, 1023, 4095, 16383, 65535}) {
      if (picture.white <= white) return {0, white};
    }
  }
  // `phase` tells flicker from fringes by whether they span a quarter of their level, which this margin preserves.
  return {std::max(std::min(picture.black, 0.0), picture.black - kWideMargin * span_of(picture)), picture.white};
}

// For each image.
std::vector<Levels> levels_for(std::span<const StoredImage> images, bool for_features, const ReadOptions& options) {
  if (options.levels) return std::vector(images.size(), *options.levels);
  const double margin = for_features ? kFeatureMargin : kWideMargin;
  // One image of a series may look like a copy of 8 bits by chance.
  const auto unstated = std::ranges::find(images, 0, &StoredImage::full_scale);
  const bool are_copies = std::ranges::all_of(images, [&](const StoredImage& image) {
    return image.full_scale != 0 || (image.copied_scale != 0 && image.copied_scale == unstated->copied_scale);
  });
  Levels shared = kNoLevels;
  for (const StoredImage& image : images) {
    if (image.full_scale == 0) widen(shared, are_copies ? Levels{0, image.copied_scale} : stretch_of(image, margin));
  }

  if (span_of(shared) <= 0) {
    shared = {0, UINT16_MAX};  // a flat image is flat at any levels
  } else if (!are_copies) {
    if (!for_features) shared = keeping_values(shared, images);
    if (shared.black != 0 || (shared.white != 1 && shared.white != UINT16_MAX))
      options.note(fmt::format("levels {} are taken as black and white, as no scale is stated", levels_text(shared)));
  }
  return transformed(images, [&](const StoredImage& each) {
    return each.full_scale == 0 ? shared : Levels{0, each.full_scale};
  });
}

// A thermal camera may state 14 bits, and use a few hundred levels of them.
void note_if_faint(const StoredImage& image, const NoteSink& note) {
  constexpr double kFaintShare = 0.125;
  if (image.full_scale <= UINT8_MAX) return;
  const Levels used = stretch_of(image, kFeatureMargin);
  if (span_of(used) > 0 && span_of(used) < kFaintShare * image.full_scale) {
    note(fmt::format("the picture is faint on its stated scale of {}: --levels {} would stretch it", image.full_scale,
                     levels_text(used)));
  }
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

}  // namespace

std::vector<Image> to_planes(const StoredImage& image, const ReadOptions& options) {
  const Levels levels = levels_for({&image, 1}, options.for_features, options).front();
  if (options.for_features && !options.levels) note_if_faint(image, options.note);
  std::vector<Image> planes;
  for (std::size_t n = 0; n < image.planes.size(); ++n) planes.push_back(rescaled<Image>(image, levels, n));
  return planes;
}

std::vector<DeepImage> to_measurement(std::vector<StoredImage> images, const ReadOptions& options) {
  std::vector<DeepImage> all;
  for (const Levels& levels : levels_for(images, false, options)) {
    const StoredImage image = std::move(images[all.size()]);  // so that its memory goes
    DeepImage& deep = all.emplace_back(rescaled<DeepImage>(image, levels, 0));
    deep.span = span_of(levels);
    deep.pixel_aspect = image.pixel_aspect;
  }
  return all;
}

}  // namespace twistor
