#include "programs/sift/golden/filters.hpp"

#include <map>
#include <numbers>
#include <utility>

#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

constexpr double kCameraSigma = 0.5;
constexpr int kImageRadius = 4;

// Of the two taps at each distance from the middle.
using Weights = std::map<int, double>;

// Rounds the weights. The nearest pair takes what the others leave of the gain.
Filter rounded_taps(const Weights& weights, double gain = 1) {
  Filter filter;
  for (const auto& [k, weight] : weights) filter.push_back({-k, k, nearest(65536 * gain * weight)});
  filter.front().weight = nearest(32768 * gain);
  for (const Term& other : std::span(filter).subspan(1)) filter.front().weight -= other.weight;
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

// For a row of the even samples alone, which must be all that the filter uses.
Filter halved(Filter filter) {
  for (Term& term : filter) {
    term.before = -(-term.before / 2);
    term.after = (term.after + 1) / 2;
  }
  return filter;
}

// Linear interpolation and the Gaussian as one filter. `k` is a pixel's distance in the doubled image.
Filter doubled_image_filter(int nearest_pixel) {
  const double sigma = blur_between(2 * kCameraSigma, kBaseSigma);
  Weights weights;
  for (int k = nearest_pixel; k <= kImageRadius + 1; k += 2) {
    weights[k] = cut_bell(k, sigma) + (cut_bell(k - 1, sigma) + cut_bell(k + 1, sigma)) / 2;
  }
  return rounded_taps(weights);
}

double level_sigma(double level) { return kBaseSigma * std::exp2(level / kScales); }

// The level below is smooth: it holds next to nothing above a frequency of 3 / sigma. So a few taps are as good as all,
// if their response is the Gaussian's at 0 and at frequencies that are spread over that band.
//
// A difference is nearly the one below, blurred by half a level less than its upper level, and scaled by the ratio of
// their variances.
Filter fitted_filter(int level, const std::vector<int>& offsets) {
  const bool is_difference = level == kLevels;
  const double reached = is_difference ? level - 0.5 : level;
  const double sigma = blur_between(level_sigma(reached - 1), level_sigma(reached));

  std::vector<std::vector<double>> equations;
  for (int n = 0; std::cmp_less(n, offsets.size()); ++n) {
    const double frequency =
        is_difference ? n / level_sigma(level - 2) : std::max(0.0, n - 0.125) / level_sigma(level - 1);
    std::vector<double>& equation = equations.emplace_back();
    for (const int offset : offsets) equation.push_back(2 * std::cos(offset * frequency));
    equation.push_back(std::exp(-std::pow(sigma * frequency, 2) / 2));
  }
  eliminate(equations);

  Weights weights;
  for (std::size_t n = 0; n < offsets.size(); ++n) weights[offsets[n]] = equations[n].back();
  return rounded_taps(weights, is_difference ? std::exp2(1.0 / kScales) : 1);
}

using OffsetsByLevel = std::map<int, std::vector<int>>;

}  // namespace

Filter image_filter() {
  Weights weights;
  for (int k = 0; k <= kImageRadius; ++k) weights[k] = cut_bell(k, blur_between(kCameraSigma, kBaseSigma));
  return rounded_taps(weights);
}

DoublingFilter doubling_filter() { return {halved(doubled_image_filter(0)), halved(doubled_image_filter(1))}; }

Filter level_filter(int level) {
  const OffsetsByLevel offsets{{1, {0, 1, 2, 3}}, {2, {0, 2, 4}}, {3, {1, 3, 5}}, {4, {0, 3, 6}}, {5, {0, 2, 4}}};
  return fitted_filter(level, offsets.at(level));
}

DoublingFilter even_column_filter(int level) {
  const OffsetsByLevel even{{2, {0, 2, 4}}, {3, {0, 2, 4, 6}}, {4, {0, 2, 4, 6}}, {5, {0, 2, 4}}};
  const OffsetsByLevel odd{{2, {1, 3, 5}}, {3, {1, 3, 5}}, {4, {1, 3, 5, 7}}, {5, {1, 3, 5}}};
  return {halved(fitted_filter(level, even.at(level))), halved(fitted_filter(level, odd.at(level)))};
}

}  // namespace twistor::sift::golden
