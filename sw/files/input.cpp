#include "files/input.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace twistor {
namespace {

constexpr std::size_t kChunkBytes = 65536;

struct CloseUnlessStandard {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};

std::runtime_error last_error() { return std::runtime_error(std::generic_category().message(errno)); }

void append_chunk(std::FILE* file, std::string& bytes) {
  const std::size_t size = bytes.size();
  bytes.resize(size + kChunkBytes);
  bytes.resize(size + std::fread(&bytes[size], 1, kChunkBytes, file));
  if (std::ferror(file) != 0) throw last_error();
}

}  // namespace

std::string input_name(const std::filesystem::path& path) {
  return path == kStandardStream ? "standard input" : path.string();
}

std::string read_file(const std::filesystem::path& path, StartCheck check) {
  return naming_input(path, [&] {
    const std::unique_ptr<std::FILE, CloseUnlessStandard> file(
        path == kStandardStream ? stdin : std::fopen(path.c_str(), "rb"));
    if (!file) throw last_error();

    std::string bytes;
    append_chunk(file.get(), bytes);
    if (check != nullptr) check(bytes);
    while (std::feof(file.get()) == 0) {
      if (bytes.size() + kChunkBytes > kMaxInputBytes) {
        throw std::runtime_error(fmt::format("the file reaches the limit of {} GiB", kMaxInputBytes >> 30));
      }
      append_chunk(file.get(), bytes);
    }
    return bytes;
  });
}

}  // namespace twistor
