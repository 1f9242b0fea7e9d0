#pragma once

#include <span>
#include <string>
#include <vector>

namespace twistor {

// NumPy's .npy, version 1.0: float32, with the last axis running fastest. `shape` has two axes or more.
std::string encode_npy(const std::vector<std::size_t>& shape, std::span<const float> values);

}  // namespace twistor
