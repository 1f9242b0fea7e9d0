#include "kernel/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "kernel/building.hpp"

namespace twistor::kernel {
namespace {

using enum Operation;

constexpr Integer kFurthestFromAnchor = 16;

void check_axis(int size, const Line& line) {
  if (size > kLongestAxis) {
    refuse_at(line, fmt::format("an axis with computed places may be {} long, but this one is {}", kLongestAxis, size));
  }
}

// The place inside 0..size - 1 that has the same value.
Expr brought_inside(const Operand& place, int size, Border::Mode mode) {
  const Line& line = place.line;
  const Range inside = {0, size - 1};
  if (inside.contains(place.range())) return place;
  if (mode == Border::kEdge || mode == Border::kConstant || size == 1) {
    return minimum(on(line, maximum(place, 0)), size - 1);
  }
  const int repeated = mode == Border::kSymmetric ? 1 : 0;
  const int period = 2 * (size - 1 + repeated);
  const Operand mirrored = on(line, maximum(place, number_on(line, -repeated) - place));
  Operand ahead = on(line, narrowed(mirrored, {0, mirrored.range().high}));
  if (ahead.range().high > period - repeated) ahead = on(line, ahead % period);
  return narrowed(on(line, minimum(ahead, number_on(line, period - repeated) - ahead)), inside);
}

// One coordinate of a read, as a small constant step from what its neighbours have in common.
struct Stepped {
  Stepped(const Operand& wanted, int size, Border::Mode mode) : anchor(wanted), asked(wanted), place(wanted) {
    check_axis(size, wanted.line);
    Expr base = wanted;
    while (base.node()->operation == kAdd || base.node()->operation == kSubtract) {
      Expr rest(base.node()->arguments[0]);
      Expr last(base.node()->arguments[1]);
      if (is_number(rest) && base.node()->operation == kAdd) std::swap(rest, last);
      const Integer further = step + (base.node()->operation == kAdd ? last.range().low : -last.range().low);
      if (!is_number(last) || std::max(further, -further) > kFurthestFromAnchor) break;
      step = static_cast<int>(further);
      base = rest;
    }
    asked = on(wanted.line, base) + step;
    place = brought_inside(on(wanted.line, asked), size, mode);
    anchor = brought_inside(on(wanted.line, base), size, mode);
    if (is_number(anchor) || is_number(place)) {
      anchor = place;
      step = 0;
    }
  }

  Expr anchor;
  Expr asked;
  Expr place;
  int step = 0;
};

Range folded(const Operand& array, Fold fold, std::int64_t fewest, std::int64_t most) {
  const auto [low, high] = array.range();
  if (fold == Fold::kSum) return {std::min(low * fewest, low * most), std::max(high * fewest, high * most)};
  if (low < 0) refuse_at(array.line, "the greatest is taken of numbers that are not negative");
  return {low, high};
}

}  // namespace

Expr broadcast(const Operand& value, Shape shape) {
  if (value.shape() == shape) return value;
  return made({.operation = kSame, .arguments = {value.node()}, .range = value.range(), .shape = shape}, value.line);
}

Expr coordinate(int axis, Shape shape, const Line& line) {
  const int size = axis == 0 ? shape.height : shape.width;
  check_axis(size, line);
  return made({.operation = kCoordinate, .range = {0, size - 1}, .number = axis, .shape = shape}, line);
}

Expr offset(const Operand& image, int dy, int dx, Border border) {
  if (std::max(std::abs(std::int64_t{dy}), std::abs(std::int64_t{dx})) > kFurthestOffset) {
    refuse_at(image.line, fmt::format("an offset may be at most {}, but this is [{}, {}]", kFurthestOffset, dy, dx));
  }
  if ((dy == 0 && dx == 0) || image.shape().is_scalar()) return image;
  Expr source = image;
  const Node& node = *image.node();
  if (border.mode != Border::kEdge) {
    Range range = image.range();
    if (border.mode == Border::kConstant) {
      range = {std::min<Integer>(range.low, border.value), std::max<Integer>(range.high, border.value)};
    }
    source = made({.operation = kBorder, .arguments = {image.node()}, .range = range, .border = border}, image.line);
  } else if (node.operation == kOffset && node.arguments[0]->operation != kBorder && node.dy * dy >= 0 &&
             node.dx * dx >= 0) {
    // Two steps are one, unless the second comes back from an edge.
    return offset(on(image.line, Expr(node.arguments[0])), node.dy + dy, node.dx + dx);
  }
  return made({.operation = kOffset, .arguments = {source.node()}, .range = source.range(), .dy = dy, .dx = dx},
              image.line);
}

Expr viewed(const Operand& array, View view, Shape shape) {
  if (shape.height == 1) view.row_step = shape.width;
  if (shape == array.shape() && view == View{0, shape.width, 1}) return array;
  if (is_number(array)) return broadcast(number_on(array.line, array.range().low), shape);
  return finished(
      {.operation = kView, .arguments = {array.node()}, .range = array.range(), .shape = shape, .view = view},
      array.line);
}

Expr gather(const Operand& image, const Operand& y, const Operand& x, Border border) {
  const Line& line = image.line;
  const Stepped row(on(line, y), image.shape().height, border.mode);
  const Stepped column(on(line, x), image.shape().width, border.mode);
  const bool mirrors = border.mode == Border::kReflect || border.mode == Border::kSymmetric;
  Expr value = is_number(image) ? broadcast(number_on(line, image.range().low), y.shape())
                                : finished({.operation = kGather,
                                            .arguments = {image.node(), row.anchor.node(), column.anchor.node(),
                                                          row.place.node(), column.place.node()},
                                            .range = image.range(),
                                            .shape = y.shape(),
                                            .dy = row.step,
                                            .dx = column.step,
                                            .border = {mirrors ? border.mode : Border::kEdge}},
                                           line);
  for (const Stepped& axis : {row, column}) {
    if (border.mode != Border::kConstant || axis.place.node() == axis.asked.node()) continue;
    value = where(on(line, equal(on(line, axis.place), axis.asked)), value, border.value);
  }
  return broadcast(on(line, value), y.shape());
}

Expr total(const Operand& array, Fold fold) {
  const Range range = folded(array, fold, array.shape().size(), array.shape().size());
  if (!Range{INT64_MIN, INT64_MAX}.contains(range)) refuse_at(array.line, "this sum may need more than 64 bits");
  return finished({.operation = kTotal, .arguments = {array.node()}, .range = range, .fold = fold}, array.line);
}

Expr scan(const Operand& array, Fold fold, int axis, bool keeps_all) {
  const auto [height, width] = array.shape();
  const int length = axis == 0 ? height : width;
  const Range range = folded(array, fold, keeps_all ? 1 : length, length);
  check_width(range, array.line);
  // A channel is first copied out from among the others.
  const bool is_channel = array.node()->operation == kInput && array.node()->view.column_step > 1;
  const Expr source = is_channel ? made({kSame, {array.node()}, array.range()}, array.line) : Expr(array);
  return finished({.operation = kScan,
                   .arguments = {source.node()},
                   .range = range,
                   .number = axis,
                   .shape = keeps_all ? array.shape() : Shape{1, axis == 0 ? width : height},
                   .fold = fold},
                  array.line);
}

Expr count(const Operand& array, int bins) {
  if (!Range{0, std::min(bins, kLongestAxis) - 1}.contains(array.range())) {
    refuse_at(array.line, fmt::format("what is counted must be in 0..{}, but this has the range {}..{}",
                                      std::min(bins, kLongestAxis) - 1, array.range().low, array.range().high));
  }
  return finished(
      {.operation = kCount, .arguments = {array.node()}, .range = {0, array.shape().size()}, .shape = {1, bins}},
      array.line);
}

Expr state(Range range, Shape shape, const Line& line) {
  static std::atomic<std::int64_t> states = 0;
  const std::int64_t number = ++states;
  check_width(range, line);
  return finished({.operation = kState, .range = range, .number = number, .shape = shape, .open_states = {number}},
                  line);
}

std::vector<Expr> loop(const std::vector<Variable>& variables, const Operand& goes_on) {
  const Line& line = goes_on.line;
  Node whole{.operation = kLoop, .number = std::ssize(variables)};
  for (const auto member : {&Variable::state, &Variable::first, &Variable::next}) {
    for (const Variable& variable : variables) {
      const Expr value = with_range(on(line, variable.*member), variable.state.range());
      whole.arguments.push_back(broadcast(on(line, value), variable.state.shape()).node());
    }
  }
  whole.arguments.push_back((Range{0, 1}.contains(goes_on.range()) ? Expr(goes_on) : unequal(goes_on, 0)).node());
  const Expr ended = finished(std::move(whole), line);
  std::vector<Expr> values;
  values.reserve(variables.size());
  for (const Variable& variable : variables) {
    values.push_back(finished({.operation = kAfterLoop,
                               .arguments = {ended.node()},
                               .range = variable.state.range(),
                               .shape = variable.state.shape(),
                               .part = static_cast<int>(values.size())},
                              line));
  }
  return values;
}

}  // namespace twistor::kernel
