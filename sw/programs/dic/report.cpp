#include "programs/dic/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace twistor::dic {

double quantity(const FieldPoint& point, std::string_view name) {
  if (name == "zncc") return point.zncc;
  const std::array<std::pair<std::string_view, double>, 6> values{
      {{"displacement", std::hypot(point.motion.u, point.motion.v)},
       {"u", point.motion.u},
       {"v", point.motion.v},
       {"exx", point.strain.xx},
       {"eyy", point.strain.yy},
       {"exy", point.strain.xy}}};
  for (const auto& [known, value] : values) {
    if (name == known) return point.converged() ? value : std::numeric_limits<double>::quiet_NaN();
  }
  throw std::invalid_argument(fmt::format("'{}' is none of {}", name, kQuantities));
}

std::string table(const std::vector<Field>& fields) {
  const bool is_series = fields.size() > 1;
  std::string text = fmt::format("x,y,u,v,zncc,converged,exx,eyy,exy{}\n", is_series ? ",target" : "");
  for (std::size_t n = 0; n < fields.size(); ++n) {
    const std::string target = is_series ? fmt::format(",{}", n + 1) : "";
    for (const FieldPoint& each : fields[n].points) {
      text += fmt::format("{},{},{:.4f},{:.4f},{:.4f},{:d},{:.6f},{:.6f},{:.6f}{}\n", each.x, each.y,
                          quantity(each, "u"), quantity(each, "v"), each.zncc, each.converged(), quantity(each, "exx"),
                          quantity(each, "eyy"), quantity(each, "exy"), target);
    }
  }
  return text;
}

std::string failures(const Field& field) {
  std::string causes;
  for (const auto& [verdict, words] : {std::pair{Verdict::OutOfView, "out of view"},
                                       {Verdict::Featureless, "without texture in some direction"},
                                       {Verdict::Poor, "with a poor correlation"},
                                       {Verdict::Bent, "where the motion bends or slips within the subset"},
                                       {Verdict::Ambiguous, "ambiguous, as the pattern repeats"}}) {
    if (const auto count = std::ranges::count(field.points, verdict, &FieldPoint::verdict); count != 0)
      causes += fmt::format("{} {} {}", causes.empty() ? ":" : ";", count, words);
  }
  if (causes.empty()) return "";
  const auto converged = std::ranges::count_if(field.points, &FieldPoint::converged);
  if (converged == 0) return "no point converged" + causes;
  return fmt::format("{} of {} points did not converge{}", std::ssize(field.points) - converged, field.points.size(),
                     causes);
}

}  // namespace twistor::dic
