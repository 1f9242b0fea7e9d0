#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace twistor {

// Wherever a file is named, this stands for standard input or output.
inline constexpr std::string_view kStandardStream = "-";

inline constexpr std::size_t kMaxInputBytes = std::size_t{1} << 31;

// The name of an input for messages.
std::string input_name(const std::filesystem::path& path);

// A file, a pipe or standard input, whose first bytes can be seen before it is read. Throws std::runtime_error with
// the cause alone.
class InputStream {
 public:
  explicit InputStream(const std::filesystem::path& path);
  static InputStream of_bytes(std::string_view bytes);

  [[nodiscard]] std::string_view start() const { return start_; }
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }  // a pipe has none, and cannot seek
  [[nodiscard]] std::uint64_t position() const { return position_; }

  // Returns how many bytes it got: 0 at the end.
  std::size_t read(std::span<char> bytes);
  std::string read_all();
  void seek(std::uint64_t position) { position_ = position; }

 private:
  struct Close {
    void operator()(std::FILE* file) const;
  };

  InputStream() = default;
  std::size_t read_beyond_start(std::span<char> bytes);

  std::unique_ptr<std::FILE, Close> file_;
  std::string start_;
  std::optional<std::uint64_t> size_;
  std::uint64_t origin_ = 0;  // standard input may be open in the middle of a file
  std::uint64_t position_ = 0;
};

// Sees a file's first bytes and throws if they rule it out, so that a wrong file of any length fails at once.
using StartCheck = void (*)(std::string_view start);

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
