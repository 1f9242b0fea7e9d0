// What the golden model and the host code share: the job's numbers, and the checks of its input.
#pragma once

#include "programs/find/find.hpp"

namespace twistor::find {

// Throws std::invalid_argument.
twistor_find_job job_for(const Image& frame, int width, int height, std::size_t features, const Options& options);

std::vector<twistor_find_pair> sorted_inliers(std::vector<twistor_find_pair> pairs);

}  // namespace twistor::find
