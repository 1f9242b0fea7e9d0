#include <algorithm>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr Wide kAmpleInliers = 40;  // however many matches say otherwise

// The u and v of each corner, from the origin, in units / 256.
using Corners = std::array<Wide, 8>;

// A corner at the horizon is moved in along its direction. So is one beyond it, unless it may `pass`.
Corners place_corners(const Rays& rays, bool may_pass) {
  Corners corners{};
  for (std::size_t n = 0; n < rays.size(); ++n) {
    const auto [u, v, w] = rays[n];
    const Wide sign = may_pass && w < 0 ? -1 : 1;
    const Wide divisor = std::max(sign * w, (std::max(std::abs(u), std::abs(v)) >> kQuotientBits) + 1);
    corners[2 * n] = quotient(sign * u, divisor) >> 2;
    corners[2 * n + 1] = quotient(sign * v, divisor) >> 2;
  }
  return corners;
}

// The root mean square of the errors that the fit's own variance leaves at the corners, in units / 256.
Wide predicted_error(const Fit& fit, const Corners& corners, const Job& job) {
  const int shift = std::max(bits_needed({corners.begin(), corners.end()}) - 8 + fit.normal_zoom - 15, 0);
  const Wide one = 32768 >> shift;
  const auto leverage = [&](Wide value, std::size_t row) {
    const Wide term = saturate(product(value, (1 << 28) / whole_root(fit.normal[row][row])), 27);
    return term * term;
  };
  Wide sum = 0;
  for (std::size_t n = 0; n < corners.size(); n += 2) {
    const Wide u = corners[n] >> (8 - fit.normal_zoom + shift);
    const Wide v = corners[n + 1] >> (8 - fit.normal_zoom + shift);
    std::array terms{one * one >> 10, u * one >> 8, v * one >> 8, u * u >> 8, u * v >> 8, v * v >> 8};
    for (std::size_t k = 0; k < kSquare; ++k) {
      for (std::size_t i = k + 1; i < terms.size(); ++i) take_off(terms[i], terms[k], fit.normal[k][i]);
      if (k == 0 && fit.is_upright) std::swap(terms[1], terms[2]);
      const bool is_shared = k > 0 && job.motion == TWISTOR_FIND_MOTION_SIMILARITY;  // by the two axes
      sum += leverage(terms[k], k) * (is_shared ? 1 : 2);
    }
    if (job.motion != TWISTOR_FIND_MOTION_HOMOGRAPHY) continue;
    for (const std::size_t first : {kSquare, kSquare + 1}) {
      Wide rest = terms[first + 1];
      take_off(rest, terms[first], fit.normal[kTilt][kTilt + 1]);
      sum += leverage(terms[first], kTilt) + leverage(rest, kTilt + 1);
    }
  }
  const int halvings = std::max(bits_needed({sum}) - 29, 0) / 2;
  const Wide error = whole_root(sum >> 2 * halvings) * whole_root(fit.variance);
  return std::min<Wide>(shifted(error, 9 - halvings - 2 * shift), INT32_MAX);
}

// Whether the inliers are about the tolerance from one line, or for a similarity from one point. The determinant of
// their places' moments, over its trace, is about the sum of the squared distances from that line.
bool is_collinear(const Fit& fit, const Job& job) {
  const Wide tolerance = job.tolerance << fit.normal_zoom;
  const Wide width = product(quotient(fit.normal[1][1], std::max<Wide>(fit.scatter, 1)), fit.normal[2][2]);
  return width <= product(fit.normal[0][0] >> 4, tolerance * tolerance) + 1;
}

}  // namespace

Rays corner_rays(const Model& model, const Extent& object) {
  Rays rays{};
  for (std::size_t n = 0; n < rays.size(); ++n) {
    const Wide x = (n == 1 || n == 2 ? object.last_x : 0) - model.origin.object_x;
    const Wide y = (n >= 2 ? object.last_y : 0) - model.origin.object_y;
    for (std::size_t k = 0; k < 3; ++k) {
      const Triple& row = model.rows[k];
      rays[n][k] = product(row[0], x * 256) + product(row[1], y * 256) + product(row[2], kOne * 256);
    }
  }
  return rays;
}

void judge(const Fit& fit, const Rays& rays, const twistor_find& find, Result& result) {
  const Job& job = find.job;
  const std::array<Wide, 2> frame_size{find.sift.image_width, find.sift.image_height};
  const Pair& origin = fit.model.origin;
  const std::array<Wide, 2> from{256 * origin.frame_x, 256 * origin.frame_y};
  Corners seen = place_corners(rays, false);
  for (std::size_t n = 0; n < seen.size(); ++n) {
    seen[n] = std::clamp(seen[n], -from[n % 2], (frame_size[n % 2] << (8 + job.frame_shift)) - from[n % 2]);
  }
  const Corners corners = place_corners(rays, true);
  const Wide error = predicted_error(fit, corners, job);
  if (result.inliers < TWISTOR_FIND_MIN_INLIERS) {
    result.reason = TWISTOR_FIND_FEW_INLIERS;
  } else if (result.inliers < std::min(6 + fit.rivals / 4, kAmpleInliers)) {
    result.reason = TWISTOR_FIND_CONTRADICTED;
  } else if (is_collinear(fit, job)) {
    result.reason = TWISTOR_FIND_COLLINEAR;
  } else if (std::min(error, predicted_error(fit, seen, job)) >> 8 >= job.max_error) {
    result.reason = TWISTOR_FIND_UNCERTAIN;
  }
  if (result.reason != 0) return;

  result.found = 1;
  result.error = static_cast<std::uint32_t>(error);
  for (std::size_t n = 0; n < corners.size(); ++n)
    result.corners[n] = static_cast<std::int32_t>(corners[n] + from[n % 2]);
  for (std::size_t n = 0; n < 9; ++n) result.model[n] = static_cast<std::int32_t>(fit.model.rows[n / 3][n % 3]);
  std::ranges::copy(std::array{origin.object_x, origin.object_y, origin.frame_x, origin.frame_y},
                    std::begin(result.origin));
}

}  // namespace twistor::find::golden
