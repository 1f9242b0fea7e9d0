#include "programs/dic/strain.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "programs/dic/fitter.hpp"

namespace twistor::dic {
namespace {

using Neighbours = std::vector<const FieldPoint*>;

// The converged points within the radius, but not those across a crack, which this one's own warp misses by far.
Neighbours neighbours_of(const Field& field, const FieldPoint& point, int radius, int step) {
  const auto place = [](const FieldPoint& each) { return std::pair{each.y, each.x}; };
  Neighbours neighbours;
  for (int y = point.y - radius / step * step; y <= point.y + radius; y += step) {
    auto other = std::ranges::lower_bound(field.points, std::pair{y, point.x - radius}, {}, place);
    for (; other != field.points.end() && place(*other) <= std::pair{y, point.x + radius}; ++other) {
      const double pixels = std::hypot(other->x - point.x, y - point.y);
      const double miss = distance(other->motion, point.motion.at(other->x - point.x, y - point.y));
      if (other->converged() && pixels <= radius && miss < 1 + pixels / 20) neighbours.push_back(&*other);
    }
  }
  return neighbours;
}

// Least squares. Points that lie on one line fix no plane, and then the subset's own gradients stand.
Motion gradients_of(const Neighbours& neighbours, const Motion& own) {
  const auto count = static_cast<double>(neighbours.size());
  double mean_x = 0;
  double mean_y = 0;
  for (const FieldPoint* each : neighbours) {
    mean_x += each->x / count;
    mean_y += each->y / count;
  }
  double xx = 0;
  double xy = 0;
  double yy = 0;
  Motion sums;
  for (const FieldPoint* each : neighbours) {
    const double x = each->x - mean_x;
    const double y = each->y - mean_y;
    xx += x * x;
    xy += x * y;
    yy += y * y;
    sums.ux += x * each->motion.u;
    sums.uy += y * each->motion.u;
    sums.vx += x * each->motion.v;
    sums.vy += y * each->motion.v;
  }
  const double determinant = xx * yy - xy * xy;
  if (determinant <= 1e-6 * (xx + yy) * (xx + yy) + 1e-6) return own;
  return {.ux = (yy * sums.ux - xy * sums.uy) / determinant,
          .uy = (xx * sums.uy - xy * sums.ux) / determinant,
          .vx = (yy * sums.vx - xy * sums.vy) / determinant,
          .vy = (xx * sums.vy - xy * sums.vx) / determinant};
}

}  // namespace

void add_strain(const Job& job, Field& field) {
  const int radius = job.strain_radius != 0 ? job.strain_radius : std::max(2 * job.step, job.subset / 2);
  for (FieldPoint& point : field.points) {
    if (!point.converged()) continue;
    const auto [u, v, ux, uy, vx, vy] = gradients_of(neighbours_of(field, point, radius, job.step), point.motion);
    point.strain = {ux + (ux * ux + vx * vx) / 2, vy + (uy * uy + vy * vy) / 2, (uy + vx + ux * uy + vx * vy) / 2};
  }
}

}  // namespace twistor::dic
