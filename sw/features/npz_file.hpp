#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "features/keypoint.hpp"

namespace twistor {

// NumPy's .npz with xy (N, 2), sigma, angle and response (N) in float32, and descriptors (N, 128) in uint8.
std::string format_npz(std::span<const Keypoint> keypoints);

// Also takes float64. Throws std::runtime_error with the cause.
std::vector<Keypoint> parse_npz(std::string_view file);

}  // namespace twistor
