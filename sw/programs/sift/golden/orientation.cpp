#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/window.hpp"

namespace twistor::sift::golden {
namespace {

constexpr int kAngleBins = 36;
constexpr WindowShape kOrientationWindow{.spread = 1.5, .reach = 4};
constexpr int kSmoothingPasses = 6;
constexpr std::size_t kMaxPeaks = 4;

using Bins = std::array<Wide, kAngleBins>;

// One pass of a 3-tap box that does not divide.
Bins box_sums(const Bins& bins) {
  Bins sums{};
  for (std::size_t bin = 0; bin < kAngleBins; ++bin) {
    sums[bin] = bins[(bin + kAngleBins - 1) % kAngleBins] + bins[bin] + bins[(bin + 1) % kAngleBins];
  }
  return sums;
}

// The top of the parabola through a peak that rises `rise` above the bin before and `fall` above the next.
int peak_angle(int bin, int rise, int fall) {
  const int position = 1024 * bin - 512 + rounded(quotient(rise, rise + fall), 5);
  return scaled(position, nearest(65536.0 * 64 / kAngleBins)) & 0xffff;
}

}  // namespace

std::vector<int> orientations(const GradientMap& map, const Point& point) {
  AngleHistogram<kAngleBins> histogram;
  for (const WindowSample& sample : window_around(map, point, kOrientationWindow).samples) {
    histogram.add(sample.angle, rounded(Wide{sample.length} * sample.weight, 11));
  }

  Bins sums{};
  std::ranges::copy(histogram.bins(), sums.begin());
  for (int pass = 0; pass < kSmoothingPasses; ++pass) sums = box_sums(sums);
  constexpr int kBoxGain = 729;
  std::array<int, kAngleBins> smooth{};
  std::ranges::transform(sums, smooth.begin(), [](Wide sum) { return scaled(sum, 65536 / kBoxGain); });

  const int floor = scaled(std::ranges::max(smooth), nearest(0.8 * 65536));
  std::vector<int> angles;
  for (std::size_t bin = 0; bin < kAngleBins && angles.size() < kMaxPeaks; ++bin) {
    const int rise = smooth[bin] - smooth[(bin + kAngleBins - 1) % kAngleBins];
    const int fall = smooth[bin] - smooth[(bin + 1) % kAngleBins];
    if (smooth[bin] > floor && rise > 0 && fall >= 0) {
      angles.push_back(peak_angle(static_cast<int>(bin), rise, fall));
    }
  }
  return angles;
}

}  // namespace twistor::sift::golden
