#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {

std::optional<Corners> place_corners(const Model& model, const Job& job) {
  const Terms& terms = model.terms;
  Corners corners{};
  for (std::size_t at = 0; at < corners.size(); at += 2) {
    const Wide x = (Wide{job.object_outline[at]} - model.origin.object_x) * 64;
    const Wide y = (Wide{job.object_outline[at + 1]} - model.origin.object_y) * 64;
    const Wide weight = product(terms[kWx], x) + product(terms[kWy], y) + (terms[kW1] >> 2);
    const auto u = quotient(product(terms[kUx], x) + product(terms[kUy], y) + (terms[kU1] >> 5), weight);
    const auto v = quotient(product(terms[kVx], x) + product(terms[kVy], y) + (terms[kV1] >> 5), weight);
    if (!u || !v) return std::nullopt;
    corners[at] = *u + 256 * model.origin.frame_x;
    corners[at + 1] = *v + 256 * model.origin.frame_y;
  }
  return corners;
}

// At every corner the outline must turn clockwise, and be thicker than twice the tolerance.
bool is_outline(const Corners& corners, const Job& job) {
  const auto edge = [&](std::size_t from) { return (corners[(from + 2) % 8] - corners[from % 8]) >> 3; };
  for (std::size_t at = 0; at < corners.size(); at += 2) {
    const Wide last_x = edge(at);
    const Wide last_y = edge(at + 1);
    const Wide x = edge(at + 2);
    const Wide y = edge(at + 3);
    const Wide lengths = std::abs(last_x) + std::abs(last_y) + std::abs(x) + std::abs(y);
    if (product(last_x, y) + product(-last_y, x) <= product(lengths, Wide{job.tolerance} * 64) + 1) return false;
  }
  return true;
}

}  // namespace twistor::find::golden
