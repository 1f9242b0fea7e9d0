// Fields as people and their scripts read them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "image/canvas.hpp"
#include "programs/dic/dic.hpp"

namespace twistor::dic {

inline constexpr std::string_view kQuantities = "displacement|u|v|exx|eyy|exy|zncc";

// One of kQuantities. All but zncc are NaN at a point that has not converged.
double quantity(const FieldPoint& point, std::string_view name);

// CSV. A series has one more column, which numbers the targets from 1.
std::string table(const std::vector<Field>& fields);

// How many points have not converged, and why. Empty if all have.
std::string failures(const Field& field);

// A quantity in colour over the reference, with its scale on the right. All fields of a series share the scale.
class FieldPainter {
 public:
  FieldPainter(const Job& job, const std::vector<Field>& fields, std::string_view name);

  [[nodiscard]] Canvas paint(const Field& field) const;

 private:
  void paint_scale(Canvas& canvas) const;

  const Job* job_;
  std::string name_;
  Image ground_;
  double low_ = 0;
  double high_ = 0;
};

}  // namespace twistor::dic
