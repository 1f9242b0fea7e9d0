// What the golden model and the host code share: the job's numbers, and the checks of its input.
#pragma once

#include "programs/find/find.hpp"

namespace twistor::find {

ObjectSize size_of(int width, int height, std::size_t features);
std::vector<ObjectSize> sizes_of(const std::vector<Object>& objects);

// Throws std::invalid_argument.
twistor_find job_for(const Image& frame, const std::vector<ObjectSize>& objects, const Options& options);

std::vector<twistor_find_pair> sorted_inliers(std::vector<twistor_find_pair> pairs);

}  // namespace twistor::find
