// The passes over the pixels, in the array's fixed point.

#include "programs/phase/golden/stages.hpp"

namespace twistor::phase {
namespace {

using golden::round_shift;
using golden::saturate;

constexpr Wide kRun = TWISTOR_PHASE_RUN_PIXELS;  // rows are padded to a multiple of this
constexpr Wide kChunk = 3072;
constexpr Wide kEnoughPixels = 32 * kChunk;
constexpr Wide kLargestGroup = 32;

Wide high_half(Wide value) { return saturate(round_shift(value, 16), 16); }

struct Pixel {
  Wide lowest = 65535;
  Wide highest = 0;
  Wide mean = 0;
  std::array<Wide, kMaxFrames> deviations = {};

  Pixel(const Job& job, std::size_t index) {
    for (const DeepImage& frame : job.frames) {
      lowest = std::min<Wide>(lowest, frame.pixels[index]);
      highest = std::max<Wide>(highest, frame.pixels[index]);
      mean += frame.pixels[index] * (65536 / std::ssize(job.frames));
    }
    mean = round_shift(mean, 16);
    for (std::size_t n = 0; n < job.frames.size(); ++n) deviations[n] = (job.frames[n].pixels[index] - mean) >> 1;
  }
};

Wide pitch_of(const Job& job) { return (job.frames.front().width + kRun - 1) / kRun * kRun; }

// Visits one chunk of each `group`, at a place that no fringe can keep step with.
template <typename Visit>
void sample_pixels(const Job& job, Wide group, Visit visit) {
  const Wide width = job.frames.front().width;
  const Wide pitch = pitch_of(job);
  const Wide end = pitch * job.frames.front().height;
  for (Wide n = 0; n * group * kChunk < end; ++n) {
    const Wide start = kChunk * (n * group + (n * 40503 % 65536 * group >> 16));
    for (Wide at = start; at < std::min(start + kChunk, end); ++at) {
      const Wide column = at % pitch;
      const Wide row = at / pitch;
      if (column < width) visit(Pixel(job, static_cast<std::size_t>(row * width + column)), column, row);
    }
  }
}

struct Fringe {
  Wide p = 0;
  Wide q = 0;
  Wide cosine = 0;  // (p, q) at a length of 32768
  Wide sine = 0;
  Wide modulation = 0;
};

// A table and two steps of Newton's method bring (p, q) to unit length.
Fringe fit_pixel(const Pixel& pixel, const Fit& fit) {
  Wide p = 0;
  Wide q = 0;
  for (std::size_t n = 0; n < fit.weights.size(); ++n) {
    p += pixel.deviations[n] * fit.weights[n][0];
    q += pixel.deviations[n] * fit.weights[n][1];
  }
  p = high_half(p);
  q = high_half(q);

  const Wide across = saturate(std::abs(p), 16);
  const Wide along = saturate(std::abs(q), 16);
  const Wide length = std::max(across, along) + (std::min(across, along) * 26214 >> 16);  // 1.04 times the true one
  const Wide gain = length < 1024 ? 32 : 1;
  const Wide cell = length * gain / 64;
  const Wide scale = std::min<Wide>(65535, 2 * 68157 / (2 * cell + 1));
  Wide cosine = round_shift(p * gain * scale, 8);
  Wide sine = round_shift(q * gain * scale, 8);
  for (int step = 0; step < 2; ++step) {
    const Wide factor = 4 * (3 * Wide{8192} - round_shift(2 * (cosine * cosine + sine * sine), 16));
    cosine = round_shift(cosine * factor, 16);
    sine = round_shift(sine * factor, 16);
  }
  cosine = saturate(2 * cosine, 16);
  sine = saturate(2 * sine, 16);
  return {p, q, cosine, sine, high_half(2 * (p * cosine + q * sine))};
}

// In turns / 65536. Up to 45 degrees, the polynomial is within 0.00003 of the arc sine.
Wide angle_of(Wide cosine, Wide sine) {
  const Wide across = saturate(std::abs(cosine), 16);
  const Wide along = saturate(std::abs(sine), 16);
  const Wide side = 2 * std::min(across, along);
  const Wide side_squared = round_shift(side * side, 16);
  Wide angle = 0;
  for (const Wide term : {1215, 435, 1792}) angle = round_shift((angle + term) * side_squared, 16);
  angle = round_shift((angle + 10428) * side, 16);
  if (across < along) angle = 0x4000 - angle;
  if (cosine < 0) angle = 0x8000 - angle;
  return sine < 0 ? -angle : angle;
}

}  // namespace

// Each pixel counts by its range, so those without fringes hardly do. The least range is 0.4 of that mean.
std::optional<Ranges> measure_ranges(const Job& job) {
  Wide ranges = 0;
  Wide squares = 0;
  Wide middles = 0;
  sample_pixels(job, 1, [&](const Pixel& pixel, Wide, Wide) {
    const Wide range = (pixel.highest - pixel.lowest) / 16;
    ranges += range;
    squares += range * range;
    middles += range * (pixel.mean / 16);
  });
  const float scale = reciprocal(static_cast<float>(ranges));
  const float mean_range = static_cast<float>(squares) * scale;
  const int chosen = static_cast<int>(mean_range * (16 * 0.4F)) + 1;
  if (chosen < faintest_range(job)) return std::nullopt;

  // About this many pixels have fringes. However few they are, a sample of over 2^21 pixels could overflow a total.
  const auto with_fringes = static_cast<Wide>(static_cast<float>(ranges) * reciprocal(mean_range));
  const Wide least_group = (pitch_of(job) * job.frames.front().height >> 21) + 1;
  const Wide level = 16 * static_cast<Wide>(static_cast<float>(middles) * scale);
  return Ranges{job.least_range != 0 ? job.least_range : chosen, level,
                std::max(least_group, std::min(with_fringes / kEnoughPixels, kLargestGroup)),
                10 * Wide{chosen} < level};
}

Sums sum_products(const Job& job, const Ranges& ranges, const Fit& fit) {
  const auto centred = [](Wide place, Wide size) { return (place - size / 2) * (65535 / size) >> 1; };
  Sums sums;
  sample_pixels(job, ranges.group, [&](const Pixel& pixel, Wide column, Wide row) {
    if (pixel.highest - pixel.lowest < ranges.least) return;
    const auto [p, q, cosine, sine, modulation] = fit_pixel(pixel, fit);
    const Wide level = (pixel.mean - ranges.typical_level) >> 1;
    const Wide x = centred(column, job.frames.front().width);
    const Wide y = centred(row, job.frames.front().height);
    const std::array<Wide, kOrder> features{
        p,
        q,
        high_half(2 * (p * cosine - q * sine)),
        high_half(2 * (p * sine + q * cosine)),
        high_half(level * (65536 >> fit.lost_bits) + p * fit.mean_weights[0] + q * fit.mean_weights[1]),
        modulation,
        16384,
        x,
        y,
        2 * x * x >> 16,
        2 * x * y >> 16,
        2 * y * y >> 16};
    for (std::size_t i = 0; i < kOrder; ++i) {
      for (std::size_t j = i; j < kOrder; ++j) sums.features[i][j] += features[i] * features[j];
    }
    for (std::size_t n = 0; n < job.frames.size(); ++n) {
      const Wide deviation = pixel.deviations[n];
      sums.deviations[n][0] += deviation * p;
      sums.deviations[n][1] += deviation * q;
      sums.deviations[n][2] += deviation * deviation;
    }
  });
  return sums;
}

void write_phases(const Job& job, const Ranges& ranges, const Fit& fit, Result& result) {
  for (std::size_t index = 0; index < job.frames.front().pixels.size(); ++index) {
    const Pixel pixel(job, index);
    const Fringe fringe = fit_pixel(pixel, fit);
    result.phases.push_back(static_cast<std::int16_t>(-angle_of(fringe.cosine, fringe.sine)));
    result.modulations.push_back(
        static_cast<std::uint16_t>(std::min<Wide>(65535, fringe.modulation * (2 << fit.lost_bits))));
    result.mask.push_back(pixel.highest - pixel.lowest >= ranges.least ? 1 : 0);
  }
}

}  // namespace twistor::phase
