#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace twistor {

// Wherever a file is named, this stands for standard input or output.
inline constexpr std::string_view kStandardStream = "-";

inline constexpr std::size_t kMaxInputBytes = std::size_t{1} << 31;

// Sees a file's first bytes and throws if they rule it out, so that a wrong file of any length fails at once.
using StartCheck = void (*)(std::string_view start);

// The name of an input for messages.
std::string input_name(const std::filesystem::path& path);

// All of a file, pipe or standard input. Throws std::runtime_error with the name and the cause.
std::string read_file(const std::filesystem::path& path, StartCheck check = nullptr);

// Calls `work`, and puts the input's name before the message of whatever it throws.
template <typename Work>
auto naming_input(const std::filesystem::path& path, Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    throw std::runtime_error(input_name(path) + ": " + error.what());
  }
}

}  // namespace twistor
