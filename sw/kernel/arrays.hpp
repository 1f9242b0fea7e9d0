// The operations that reach beyond one pixel: other places, whole arrays, and loops.
#pragma once

#include "kernel/expression.hpp"

namespace twistor::kernel {

inline constexpr int kFurthestOffset = 255;
inline constexpr int kLongestAxis = 0x10000;  // that has coordinates, or a counter

// A scalar in every pixel. An array of that shape stays as it is.
Expr broadcast(const Expr& value, Shape shape);

// Each pixel's row for axis 0, or its column.
Expr coordinate(int axis, Shape shape);

// The value `dy` rows down and `dx` columns to the right.
Expr offset(const Expr& image, int dy, int dx, Border border = {});

// The view stays inside the array, and its columns go forward.
Expr viewed(const Expr& array, View view, Shape shape);

// The value at computed places, of which `y` is an array.
Expr gather(const Expr& image, const Expr& y, const Expr& x, Border border = {});

Expr total(const Expr& array, Fold fold = Fold::kSum);

// The running totals along an axis; or else a list of the last of them.
Expr scan(const Expr& array, Fold fold, int axis, bool keeps_all);

// A list of how often each value from 0 on occurs.
Expr count(const Expr& array, int bins);

// A variable of a loop, which only that loop's `next` and `goes_on` may depend on.
Expr state(Range range, Shape shape);

struct Variable {
  Expr state;
  Expr first;
  Expr next;  // a promise: it is in the state's range in each round that runs
};

// The variables' values once the scalar `goes_on`, which is tested before each round, is 0.
std::vector<Expr> loop(const std::vector<Variable>& variables, const Expr& goes_on);

// The number of a loop's round, from 0 on.
Expr counter(int rounds);

// Their values after the counter's rounds. `may_rest` is a promise: the last variable is a mask, and a pixel where it
// is 0 no longer changes.
std::vector<Expr> counted_loop(const Expr& counter, const std::vector<Variable>& variables, bool may_rest = false);

// Keeps the values that these have in each of the counter's rounds. They have one shape.
Expr tabulated(const Expr& counter, const std::vector<Expr>& entries);

// Value `part` of the round `index`, which is a constant, or a counter plus one. Beyond the rounds, it is 0.
Expr entry(const Expr& table, int part, const Expr& index);

}  // namespace twistor::kernel
