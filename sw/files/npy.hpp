#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace twistor {

// NumPy's .npy, version 1.0, with the last axis running fastest. `descr` is the type as NumPy spells it, such as "<i2".
std::string encode_npy(std::string_view descr, const std::vector<std::size_t>& shape, std::span<const std::byte> bytes);
std::string encode_npy(const std::vector<std::size_t>& shape, std::span<const float> values);

struct NpyArray {
  std::string descr;
  std::vector<std::size_t> shape;
  std::vector<std::uint8_t> bytes;
};

bool looks_like_npy(std::string_view start);

// An array of numbers. It comes out little-endian with the last axis running fastest, however the file has it.
// Throws std::runtime_error with the cause.
NpyArray decode_npy(std::string_view file);

// NumPy's .npz: a ZIP archive of .npy files.
// Takes each array's name and its .npy file. The same arrays always give the same bytes.
std::string encode_npz(const std::vector<std::pair<std::string, std::string>>& arrays);

bool looks_like_npz(std::string_view start);

// Throws std::runtime_error with the cause.
NpyArray decode_npz(std::string_view file, const std::string& name);

}  // namespace twistor
