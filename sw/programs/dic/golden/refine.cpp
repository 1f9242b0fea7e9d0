// Inverse-compositional Gauss-Newton. The small solves are / 2^20, and wrap at 32 bits.

#include <cmath>
#include <numeric>
#include <utility>

#include "programs/dic/golden/stages.hpp"

namespace twistor::dic::golden {
namespace {

constexpr std::size_t kParameters = 6;
constexpr Wide kTolerance = 1049;  // 0.001

// In faint speckle, rounding alone makes steps larger than that. So after this many, 16 times as much will do.
constexpr int kStrictSteps = 10;

// A fit whose correlation is still below a half after this many steps is given up.
constexpr int kPatience = 5;
constexpr int kHopeless = 16384;

using Row = std::array<Wide, kParameters>;
using Matrix = std::array<Row, kParameters>;

Wide product(Wide a, Wide b) { return wrap(wrap(a, 32) * wrap(b, 32) >> 20, 32); }

// Times the square of the pixels.
Wide covariance(const Plane& one, const Plane& other) {
  const auto sum = [](const Plane& plane) { return std::accumulate(plane.begin(), plane.end(), Wide{0}); };
  return std::ssize(one) * std::inner_product(one.begin(), one.end(), other.begin(), Wide{0}) - sum(one) * sum(other);
}

struct Deviation {
  Wide root = 0;  // 14 or 15 bits
  int shift = 0;  // bits that it has lost, beyond half of the common shift
};

Deviation deviation_of(const Plane& plane, int common_shift) {
  const Wide variance = covariance(plane, plane);
  const int shift = (bits_needed({variance}) - 28 - common_shift) >> 1;
  return {static_cast<Wide>(std::sqrt(shifted(variance, common_shift + 2 * shift))), shift};
}

// Gauss-Jordan. Nothing if the subset lacks texture in some direction.
std::optional<Matrix> inverse_of(Matrix matrix) {
  for (std::size_t k = 0; k < kParameters; ++k) {
    Row& pivot_row = matrix.at(k);
    if (pivot_row.at(k) < kOne / 512) return std::nullopt;
    const Wide reciprocal = 0xffffffff / std::exchange(pivot_row.at(k), kOne) << 8;
    for (Wide& entry : pivot_row) entry = product(entry, reciprocal);
    for (Row& row : matrix) {
      if (&row == &pivot_row) continue;
      const Wide factor = std::exchange(row.at(k), 0);
      for (std::size_t n = 0; n < kParameters; ++n) row.at(n) = wrap(row.at(n) - product(pivot_row.at(n), factor), 32);
    }
  }
  return matrix;
}

// What the iterations need of the reference. Its planes are in samples * 3 / 8.
struct Reference {
  Plane values;
  std::array<Plane, kParameters> changes;  // by each parameter
  int offset_bits = 0;                     // a place in the subset counts in units of 2^this
  int common_shift = 0;                    // brings covariances into 32 bits
  Deviation deviation;
  std::optional<Matrix> inverse_hessian;
};

Reference prepare(const Frame& frame, Subset subset) {
  Reference reference;
  reference.offset_bits = bits_needed({subset.half});
  for (int j = -subset.half; j <= subset.half; ++j) {
    for (int i = -subset.half; i <= subset.half; ++i) {
      reference.values.push_back(round_shift(3 * sample(frame, subset.x + i, subset.y + j), 3));
      for (const int axis : {0, 1}) {
        const auto at = [&](int n) { return sample(frame, subset.x + i + n * (1 - axis), subset.y + j + n * axis); };
        const Wide gradient = round_shift(8 * (at(1) - at(-1)) - (at(2) - at(-2)), 5);
        const auto first = 3 * static_cast<std::size_t>(axis);
        reference.changes.at(first).push_back(gradient);
        reference.changes.at(first + 1).push_back(round_shift(gradient * i, reference.offset_bits));
        reference.changes.at(first + 2).push_back(round_shift(gradient * j, reference.offset_bits));
      }
    }
  }

  // The Hessian stays under 2, and the reference's variance under 512.
  std::vector<Wide> entries;
  for (const Plane& one : reference.changes) {
    for (const Plane& other : reference.changes) entries.push_back(covariance(one, other));
  }
  reference.common_shift =
      std::max(bits_needed(entries) - 21, bits_needed({covariance(reference.values, reference.values)}) - 29);
  reference.deviation = deviation_of(reference.values, reference.common_shift);
  Matrix hessian{};
  for (std::size_t n = 0; n < entries.size(); ++n)
    hessian.at(n / kParameters).at(n % kParameters) = shifted(entries[n], reference.common_shift);
  if (reference.deviation.root != 0) reference.inverse_hessian = inverse_of(hessian);
  return reference;
}

// Follows the increment's inverse by the warp.
void compose(Warp& warp, const Row& increment, int offset_bits) {
  const Wide xx = (increment[1] >> offset_bits) + kOne;
  const Wide xy = increment[2] >> offset_bits;
  const Wide yx = increment[4] >> offset_bits;
  const Wide yy = (increment[5] >> offset_bits) + kOne;
  const Wide excess = product(xx, yy) - product(xy, yx) - kOne;
  const Wide reciprocal = kOne - excess + product(excess, excess);
  for (const std::size_t first : {0U, 3U}) {
    const Wide by_x = product(product(warp.at(first + 1), yy) - product(warp.at(first + 2), yx), reciprocal);
    const Wide by_y = product(product(warp.at(first + 2), xx) - product(warp.at(first + 1), xy), reciprocal);
    warp.at(first) =
        static_cast<std::int32_t>(warp.at(first) - product(by_x, increment[0]) - product(by_y, increment[3]));
    warp.at(first + 1) = static_cast<std::int32_t>(by_x);
    warp.at(first + 2) = static_cast<std::int32_t>(by_y);
  }
}

// False if the warped subset is flat.
bool take_step(const Reference& reference, const Matrix& inverse_hessian, const Plane& warped, Fit& fit) {
  const Deviation deviation = deviation_of(warped, reference.common_shift);
  if (deviation.root == 0) return false;
  const int shift = reference.common_shift + deviation.shift;
  const Wide together = shifted(covariance(reference.values, warped), shift + reference.deviation.shift);
  fit.correlation = static_cast<std::int32_t>(together / (reference.deviation.root * deviation.root >> 15));

  const Wide gain = reference.deviation.root * 65536 / deviation.root * 16 >> -reference.deviation.shift;
  Row residuals{};
  std::ranges::transform(reference.changes, residuals.begin(), [&](const Plane& change) {
    return product(shifted(covariance(change, warped), shift), gain) -
           shifted(covariance(change, reference.values), reference.common_shift);
  });
  Row increment{};
  std::ranges::transform(inverse_hessian, increment.begin(), [&](const Row& row) {
    return wrap(std::inner_product(row.begin(), row.end(), residuals.begin(), Wide{0}, std::plus{}, product), 32);
  });
  compose(fit.warp, increment, reference.offset_bits);
  const Wide tolerance = fit.iterations < kStrictSteps ? kTolerance : 16 * kTolerance;
  if (std::ranges::all_of(increment, [&](Wide step) { return step >= -tolerance && step < tolerance; }))
    fit.outcome = Outcome::Converged;
  ++fit.iterations;
  return true;
}

void report_texture(const Reference& reference, const Matrix& inverse_hessian, Fit& fit) {
  const auto [root, shift] = reference.deviation;
  fit.scale = reference.common_shift;
  fit.variance = static_cast<std::int32_t>((root >> -shift) * root >> -shift);
  for (std::size_t n = 0; n < kParameters; ++n) {
    fit.inverse_hessian[0].at(n) = static_cast<std::int32_t>(inverse_hessian[0].at(n));
    fit.inverse_hessian[1].at(n) = static_cast<std::int32_t>(inverse_hessian[3].at(n));
  }
}

}  // namespace

Fit refine(const Frame& reference, const Spline& target, const Start& start) {
  Fit fit{.warp = start.warp};
  const Reference prepared = prepare(reference, start.subset);
  if (!prepared.inverse_hessian) return fit;
  const Matrix& inverse_hessian = *prepared.inverse_hessian;
  report_texture(prepared, inverse_hessian, fit);
  do {
    fit.outcome = Outcome::OutOfView;
    const std::optional<Plane> warped = target.warped(start, fit.warp);
    if (!warped) break;
    fit.outcome = Outcome::Unsettled;
    if (!take_step(prepared, inverse_hessian, *warped, fit)) break;
  } while (fit.outcome != Outcome::Converged && fit.iterations < start.iteration_limit &&
           (fit.iterations < kPatience || fit.correlation >= kHopeless));
  return fit;
}

}  // namespace twistor::dic::golden
