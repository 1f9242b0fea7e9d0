// NumPy's .npz: a ZIP archive of .npy files.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "files/npy.hpp"

namespace twistor {

// Takes each array's name and its .npy file. The same arrays always give the same bytes.
std::string encode_npz(const std::vector<std::pair<std::string, std::string>>& arrays);

bool looks_like_npz(std::string_view start);

// Throws std::runtime_error with the cause.
NpyArray decode_npz(std::string_view file, const std::string& name);

}  // namespace twistor
