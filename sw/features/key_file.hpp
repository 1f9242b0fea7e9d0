#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "features/keypoint.hpp"

namespace twistor {

// Lowe's .key: row, column, sigma and the negated angle, then the descriptor in the lines of 20 that Bundler needs.
std::string format_key(std::span<const Keypoint> keypoints);

// COLMAP's text import: a line of column + 0.5, row + 0.5, sigma, angle and descriptor for each keypoint. The coarsest
// come first, as COLMAP's GPU matcher keeps only so many from the start.
std::string format_colmap(std::span<const Keypoint> keypoints);

// Reads any feature file: .npz, COLMAP's text if each keypoint is one line and the name is not *.key, or else .key.
// Text may have any spacing and line ends. Throws std::runtime_error with the line and the cause.
std::vector<Keypoint> parse_features(std::string_view bytes, const std::filesystem::path& name);

// The same from a file, or from standard input for "-". An error also names the file.
std::vector<Keypoint> read_key_file(const std::filesystem::path& path);

// Whether these first bytes are those of a feature file.
bool looks_like_features(std::string_view start);

// NumPy's .npz with xy (N, 2), sigma, angle and response (N) in float32, and descriptors (N, 128) in uint8.
std::string format_npz(std::span<const Keypoint> keypoints);

// Also takes float64. Throws std::runtime_error with the cause.
std::vector<Keypoint> parse_npz(std::string_view file);

}  // namespace twistor
