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

void check_axis(int size) {
  if (size > kLongestAxis) {
    refuse(fmt::format("an axis with computed places may be {} long, but this one is {}", kLongestAxis, size));
  }
}

// The place inside 0..size - 1 that has the same value.
Expr brought_inside(const Expr& place, int size, Border::Mode mode) {
  const Range inside = {0, size - 1};
  if (inside.contains(place.range())) return place;
  if (mode == Border::kEdge || mode == Border::kConstant || size == 1) {
    return minimum(maximum(place, 0), size - 1);
  }
  const int repeated = mode == Border::kSymmetric ? 1 : 0;
  const int period = 2 * (size - 1 + repeated);
  const Expr mirrored = maximum(place, -repeated - place);
  Expr ahead = narrowed(mirrored, {0, mirrored.range().high});
  if (ahead.range().high > period - repeated) ahead = ahead % period;
  return narrowed(minimum(ahead, period - repeated - ahead), inside);
}

// A number as base + steps + constant, where the last two stay within `bounds`. The steps are scalars that change in a
// loop while the base does not, such as its counter.
struct Parted {
  Parted(const Expr& whole, Integer furthest) : base(whole), steps(0) {
    while (base.node()->operation == kAdd || base.node()->operation == kSubtract) {
      const bool adds = base.node()->operation == kAdd;
      Expr rest(base.node()->arguments[0]);
      Expr last(base.node()->arguments[1]);
      if (adds && is_step(rest, last)) std::swap(rest, last);
      const Expr step = adds ? last : -last;
      const Range further = {bounds.low + step.range().low, bounds.high + step.range().high};
      if (!is_step(last, rest) || !Range{-furthest, furthest}.contains(further)) break;
      if (is_number(step)) constant += step.range().low;
      if (!is_number(step)) steps = step + steps;
      bounds = further;
      base = rest;
    }
  }

  static bool is_step(const Expr& step, const Expr& base) {
    const Node& node = *step.node();
    const bool is_scalar = node.operation == kSame && node.arguments[0]->shape.is_scalar();
    return is_number(step) || (is_scalar && !std::ranges::includes(base.node()->open_states, node.open_states));
  }

  Expr base;
  Expr steps;
  Integer constant = 0;
  Range bounds = {};
};

bool mirrors(Border::Mode mode) { return mode == Border::kReflect || mode == Border::kSymmetric; }

Reach reach_of(const Range& rows, const Range& columns, bool is_mirrored) {
  const Reach steps = {static_cast<int>(-rows.low), static_cast<int>(rows.high), static_cast<int>(-columns.low),
                       static_cast<int>(columns.high)};
  Reach reach;
  reach.include(steps);
  if (is_mirrored) reach.include({steps.below, steps.above, steps.right, steps.left});
  return reach;
}

// One coordinate of a read, as a small step from what its neighbours have in common.
struct Stepped {
  Stepped(const Expr& wanted, int size, Border::Mode mode) : anchor(wanted), asked(wanted), place(wanted) {
    check_axis(size);
    const Parted parts(wanted, kFurthestFromAnchor);
    asked = parts.base + parts.constant + parts.steps;
    place = brought_inside(asked, size, mode);
    anchor = brought_inside(parts.base, size, mode);
    if (is_number(anchor) || is_number(place)) {
      anchor = place;
    } else {
      steps = parts.bounds;
    }
  }

  Expr anchor;
  Expr asked;
  Expr place;
  Range steps = {};
};

Expr new_state(Range range, Shape shape, bool is_counter) {
  static std::atomic<std::int64_t> states = 0;
  const std::int64_t number = ++states;
  check_width(range);
  return finished({.operation = kState,
                   .range = range,
                   .number = number,
                   .shape = shape,
                   .part = is_counter ? 1 : 0,
                   .open_states = {number}});
}

// It has the shape of its variables or entries, if they have but one.
Expr loop_node(const Expr& counter, const Expr& goes_on, const std::vector<Variable>& variables,
               const std::vector<Expr>& entries) {
  Node whole{.operation = kLoop,
             .arguments = {counter.node(), goes_on.node()},
             .number = std::ssize(variables),
             .part = is_number(counter) ? 0 : static_cast<int>(counter.range().high + 1)};
  for (const auto member : {&Variable::state, &Variable::first, &Variable::next}) {
    for (const Variable& variable : variables) {
      const Expr value = with_range(variable.*member, variable.state.range());
      whole.arguments.push_back(broadcast(value, variable.state.shape()).node());
    }
  }
  for (const Expr& value : entries) whole.arguments.push_back(value.node());
  const Shape last = whole.arguments.back()->shape;
  if (std::ranges::all_of(variables, [&](const Variable& each) { return each.state.shape() == last; }))
    whole.shape = last;
  return finished(std::move(whole));
}

std::vector<Expr> last_values(const Expr& ended) {
  std::vector<Expr> values;
  for (const auto& state : ended.node()->parts().states) {
    values.push_back(finished({.operation = kAfterLoop,
                               .arguments = {ended.node()},
                               .range = state->range,
                               .shape = state->shape,
                               .part = static_cast<int>(values.size())}));
  }
  return values;
}

Range folded(const Expr& array, Fold fold, std::int64_t fewest, std::int64_t most) {
  const auto [low, high] = array.range();
  if (fold == Fold::kSum) return {std::min(low * fewest, low * most), std::max(high * fewest, high * most)};
  if (low < 0) refuse("the greatest is taken of numbers that are not negative");
  return {low, high};
}

}  // namespace

Expr broadcast(const Expr& value, Shape shape) {
  if (value.shape() == shape) return value;
  return made({.operation = kSame, .arguments = {value.node()}, .range = value.range(), .shape = shape});
}

Expr coordinate(int axis, Shape shape) {
  const int size = axis == 0 ? shape.height : shape.width;
  check_axis(size);
  return made({.operation = kCoordinate, .range = {0, size - 1}, .number = axis, .shape = shape});
}

Expr offset(const Expr& image, int dy, int dx, Border border) {
  if (std::max(std::abs(std::int64_t{dy}), std::abs(std::int64_t{dx})) > kFurthestOffset) {
    refuse(fmt::format("an offset may be at most {}, but this is [{}, {}]", kFurthestOffset, dy, dx));
  }
  if ((dy == 0 && dx == 0) || image.shape().is_scalar()) return image;
  Expr source = image;
  const Node& node = *image.node();
  if (border.mode != Border::kEdge) {
    Range range = image.range();
    if (border.mode == Border::kConstant) {
      range = {std::min<Integer>(range.low, border.value), std::max<Integer>(range.high, border.value)};
    }
    source = made({.operation = kBorder, .arguments = {image.node()}, .range = range, .border = border});
  } else if (node.operation == kOffset && node.arguments[0]->operation != kBorder && node.dy * dy >= 0 &&
             node.dx * dx >= 0) {
    // Two steps are one, unless the second comes back from an edge.
    return offset(Expr(node.arguments[0]), node.dy + dy, node.dx + dx);
  }
  return made({.operation = kOffset,
               .arguments = {source.node()},
               .range = source.range(),
               .dy = dy,
               .dx = dx,
               .reach = reach_of({dy, dy}, {dx, dx}, border.mode != Border::kEdge)});
}

Expr viewed(const Expr& array, View view, Shape shape) {
  if (shape.height == 1) view.row_step = shape.width;
  if (shape == array.shape() && view == View{0, shape.width, 1}) return array;
  if (is_number(array)) return broadcast(array.range().low, shape);
  return finished(
      {.operation = kView, .arguments = {array.node()}, .range = array.range(), .shape = shape, .view = view});
}

Expr gather(const Expr& image, const Expr& y, const Expr& x, Border border) {
  const Stepped row(y, image.shape().height, border.mode);
  const Stepped column(x, image.shape().width, border.mode);
  Expr value = is_number(image) ? broadcast(image.range().low, y.shape())
                                : finished({.operation = kGather,
                                            .arguments = {image.node(), row.anchor.node(), column.anchor.node(),
                                                          row.place.node(), column.place.node()},
                                            .range = image.range(),
                                            .shape = y.shape(),
                                            .reach = reach_of(row.steps, column.steps, mirrors(border.mode))});
  for (const Stepped& axis : {row, column}) {
    if (border.mode != Border::kConstant || axis.place.node() == axis.asked.node()) continue;
    value = where(equal(axis.place, axis.asked), value, border.value);
  }
  return broadcast(value, y.shape());
}

Expr total(const Expr& array, Fold fold) {
  const Range range = folded(array, fold, array.shape().size(), array.shape().size());
  if (!Range{INT64_MIN, INT64_MAX}.contains(range)) refuse("this sum may need more than 64 bits");
  return finished({.operation = kTotal, .arguments = {array.node()}, .range = range, .fold = fold});
}

Expr scan(const Expr& array, Fold fold, int axis, bool keeps_all) {
  const auto [height, width] = array.shape();
  const int length = axis == 0 ? height : width;
  const Range range = folded(array, fold, keeps_all ? 1 : length, length);
  check_width(range);
  // A channel is first copied out from among the others.
  const bool is_channel = array.node()->operation == kInput && array.node()->view.column_step > 1;
  const Expr source = is_channel ? made({kSame, {array.node()}, array.range()}) : array;
  return finished({.operation = kScan,
                   .arguments = {source.node()},
                   .range = range,
                   .number = axis,
                   .shape = keeps_all ? array.shape() : Shape{1, axis == 0 ? width : height},
                   .fold = fold});
}

Expr count(const Expr& array, int bins) {
  if (!Range{0, std::min(bins, kLongestAxis) - 1}.contains(array.range())) {
    refuse(fmt::format("what is counted must be in 0..{}, but this has the range {}..{}",
                       std::min(bins, kLongestAxis) - 1, array.range().low, array.range().high));
  }
  return finished(
      {.operation = kCount, .arguments = {array.node()}, .range = {0, array.shape().size()}, .shape = {1, bins}});
}

Expr state(Range range, Shape shape) { return new_state(range, shape, false); }

std::vector<Expr> loop(const std::vector<Variable>& variables, const Expr& goes_on) {
  const Expr test = Range{0, 1}.contains(goes_on.range()) ? goes_on : unequal(goes_on, 0);
  return last_values(loop_node(0, test, variables, {}));
}

Expr counter(int rounds) {
  if (rounds < 1 || rounds > kLongestAxis)
    refuse(fmt::format("a count must be in 1..{} here, but this one is {}", kLongestAxis, rounds));
  return new_state({0, rounds - 1}, {}, true);
}

std::vector<Expr> counted_loop(const Expr& counter, const std::vector<Variable>& variables, bool may_rest) {
  const Expr goes_on = may_rest ? total(variables.back().state, Fold::kGreatest) : 1;
  return last_values(loop_node(counter, goes_on, variables, {}));
}

Expr tabulated(const Expr& counter, const std::vector<Expr>& entries) { return loop_node(counter, 1, {}, entries); }

Expr entry(const Expr& table, int part, const Expr& index) {
  const Parted parts(index, kLongestAxis);
  const Node& base = *parts.base.node();
  if (!is_number(parts.base) && (base.operation != kState || base.part != 1))
    refuse("a table's index is a constant, or a loop's counter plus a constant");
  const Node& value = *table.node()->parts().entries[static_cast<std::size_t>(part)];
  const auto [low, high] = value.range;
  const bool is_inside = Range{0, table.node()->part - 1}.contains(index.range());
  return finished({.operation = kEntry,
                   .arguments = {table.node(), parts.base.node()},
                   .range = is_inside ? value.range : Range{std::min<Integer>(low, 0), std::max<Integer>(high, 0)},
                   .number = static_cast<std::int64_t>(parts.constant),
                   .shape = value.shape,
                   .part = part});
}

}  // namespace twistor::kernel
