#include "programs/sift/golden/filters.hpp"

#include <numbers>

#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

constexpr double kCameraSigma = 0.5;
constexpr int kImageRadius = 4;

// Two taps of one weight, or one tap if they are in the same place.
struct Pair {
  int before = 0;
  int after = 0;
  double weight = 0;
};

// Rounds the weights. The first pair takes what the others leave of 1.
Filter rounded_taps(const std::vector<Pair>& pairs) {
  Filter filter;
  int left = 65536;
  for (std::size_t n = 1; n < pairs.size(); ++n) {
    const int weight = nearest(65536 * pairs[n].weight);
    filter.push_back({pairs[n].before, pairs[n].after, weight});
    left -= 2 * weight;
  }
  filter.push_back({pairs[0].before, pairs[0].after, left / 2});
  return filter;
}

double blur_between(double before, double after) { return std::sqrt(after * after - before * before); }

double bell(int k, double sigma) {
  return std::exp(-k * k / (2 * sigma * sigma)) / (sigma * std::sqrt(2 * std::numbers::pi));
}

// The Gaussian, cut at kImageRadius. Its outermost tap takes over the variance of the tail.
double cut_bell(int k, double sigma) {
  if (k != kImageRadius) return k < kImageRadius ? bell(k, sigma) : 0;
  double variance = 0;
  for (int far = k; far < 3 * k; ++far) variance += far * far * bell(far, sigma);
  return variance / (k * k);
}

// Gauss-Jordan elimination. The last column is the right-hand side, and becomes the solution.
void eliminate(std::vector<std::vector<double>>& rows) {
  for (std::size_t pivot = 0; pivot < rows.size(); ++pivot) {
    const double divisor = rows[pivot][pivot];
    for (double& entry : rows[pivot]) entry /= divisor;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double factor = row == pivot ? 0 : rows[row][pivot];
      for (std::size_t column = 0; column < rows[row].size(); ++column)
        rows[row][column] -= factor * rows[pivot][column];
    }
  }
}

}  // namespace

double level_sigma(int level) { return kBaseSigma * std::exp2(static_cast<double>(level) / kScales); }

Filter image_filter() {
  std::vector<Pair> pairs;
  for (int k = 0; k <= kImageRadius; ++k) pairs.push_back({-k, k, cut_bell(k, blur_between(kCameraSigma, kBaseSigma))});
  return rounded_taps(pairs);
}

// Linear interpolation and the Gaussian as one filter. `k` is a pixel's distance in the doubled image.
Filter doubling_filter(bool is_halfway) {
  const double sigma = blur_between(2 * kCameraSigma, kBaseSigma);
  std::vector<Pair> pairs;
  for (int k = is_halfway ? 1 : 0; k <= kImageRadius + 1; k += 2) {
    pairs.push_back(
        {-(k / 2), (k + 1) / 2, cut_bell(k, sigma) + (cut_bell(k - 1, sigma) + cut_bell(k + 1, sigma)) / 2});
  }
  return rounded_taps(pairs);
}

// The level below is smooth: it holds next to nothing above a frequency of 3 / sigma. So a few taps are as good as all,
// if their response is the Gaussian's at 0 and at frequencies that are spread over that band.
Filter level_filter(int level) {
  const std::array<std::vector<int>, kLevels - 1> offsets_by_level{
      {{0, 1, 2, 3}, {0, 2, 4}, {1, 3, 5}, {0, 3, 6}, {0, 3, 7}}};
  const std::vector<int>& offsets = offsets_by_level.at(static_cast<std::size_t>(level - 1));
  const double sigma = blur_between(level_sigma(level - 1), level_sigma(level));

  std::vector<std::vector<double>> equations(offsets.size());
  for (std::size_t n = 0; n < offsets.size(); ++n) {
    const double frequency = n == 0 ? 0 : (static_cast<double>(n) - 0.125) / level_sigma(level - 1);
    for (const int offset : offsets) equations[n].push_back(2 * std::cos(offset * frequency));
    equations[n].push_back(std::exp(-std::pow(sigma * frequency, 2) / 2));
  }
  eliminate(equations);

  std::vector<Pair> pairs;
  for (std::size_t n = 0; n < offsets.size(); ++n) pairs.push_back({-offsets[n], offsets[n], equations[n].back()});
  return rounded_taps(pairs);
}

}  // namespace twistor::sift::golden
