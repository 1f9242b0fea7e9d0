#include <algorithm>
#include <cmath>
#include <utility>

#include "programs/dic/dic.hpp"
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

// Least squares. The subset's own gradients have a tiny weight, so they stand in any direction without neighbours.
Motion gradients_of(const Neighbours& neighbours, const Motion& own) {
  constexpr double kOwnWeight = 1e-3;
  const auto count = static_cast<double>(neighbours.size());
  double mean_x = 0;
  double mean_y = 0;
  for (const FieldPoint* each : neighbours) {
    mean_x += each->x / count;
    mean_y += each->y / count;
  }
  double xx = kOwnWeight;
  double xy = 0;
  double yy = kOwnWeight;
  Motion sums{.ux = xx * own.ux, .uy = yy * own.uy, .vx = xx * own.vx, .vy = yy * own.vy};
  for (const FieldPoint* each : neighbours) {
    const double x = each->x - mean_x;
    const double y = each->y - mean_y;
    xx += x * x;
    xy += x * y;
    yy += y * y;
    sums.ux += x * (each->motion.u - own.u);
    sums.uy += y * (each->motion.u - own.u);
    sums.vx += x * (each->motion.v - own.v);
    sums.vy += y * (each->motion.v - own.v);
  }
  const double determinant = xx * yy - xy * xy;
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
    auto [u, v, ux, uy, vx, vy] = gradients_of(neighbours_of(field, point, radius, job.step), point.motion);

    // Strain is of lengths, and a pixel may be wider than it is high.
    uy *= job.reference.pixel_aspect;
    vx /= job.reference.pixel_aspect;
    point.strain = {ux + (ux * ux + vx * vx) / 2, vy + (uy * uy + vy * vy) / 2, (uy + vx + ux * uy + vx * vy) / 2};
  }
}

}  // namespace twistor::dic
