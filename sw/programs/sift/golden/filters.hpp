// The filters of the pyramid. asm/sift/filters.inc has the same.
#pragma once

#include <vector>

namespace twistor::sift::golden {

// Two samples of one weight. The middle sample is such a pair by itself.
struct Term {
  int before = 0;  // their offsets
  int after = 0;
  int weight = 0;  // / 65536
};
using Filter = std::vector<Term>;

// Gives twice as many samples as it takes: one on each of them, and one halfway to the next.
struct DoublingFilter {
  Filter on_sample;
  Filter halfway;
};

// From the image to level 0.
Filter image_filter();

// From the image to level 0 of the doubled image.
DoublingFilter doubling_filter();

// From the level below to this one. Number kLevels makes the last difference from the one below.
Filter level_filter(int level);

// The same across a row, from its even columns alone. For level 2 and up.
DoublingFilter even_column_filter(int level);

}  // namespace twistor::sift::golden
