// The filters of the pyramid. Each is applied down the columns, then across the rows. asm/sift/filters.inc has the
// same.
#pragma once

#include <vector>

namespace twistor::sift::golden {

// Two samples of one weight. The middle sample is such a pair by itself.
struct Term {
  int before = 0;  // their offsets
  int after = 0;
  int weight = 0;  // / 65536; those of a filter add up to exactly 1/2
};
using Filter = std::vector<Term>;

double level_sigma(int level);

// From the image to level 0.
Filter image_filter();

// From the image to level 0 of the doubled image: for the samples on a pixel, and for those halfway to the next.
Filter doubling_filter(bool is_halfway);

// From the level below to this one.
Filter level_filter(int level);

}  // namespace twistor::sift::golden
