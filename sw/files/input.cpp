#include "files/input.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

namespace twistor {
namespace {

constexpr std::size_t kChunkBytes = 65536;

std::runtime_error last_error() { return std::runtime_error(std::generic_category().message(errno)); }

}  // namespace

std::string input_name(const std::filesystem::path& path) {
  return path == kStandardStream ? "standard input" : path.string();
}

void InputStream::Close::operator()(std::FILE* file) const {
  if (file != stdin) std::fclose(file);
}

InputStream::InputStream(const std::filesystem::path& path)
    : file_(path == kStandardStream ? stdin : std::fopen(path.c_str(), "rb")), start_(kChunkBytes, '\0') {
  if (!file_) throw last_error();
  if (struct stat status{}; fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) {
    origin_ = static_cast<std::uint64_t>(ftello(file_.get()));
    size_ = static_cast<std::uint64_t>(status.st_size) - origin_;
  }
  start_.resize(read_beyond_start(start_));
}

InputStream InputStream::of_bytes(std::string_view bytes) {
  InputStream stream;
  stream.start_ = bytes;
  stream.size_ = bytes.size();
  return stream;
}

std::size_t InputStream::read_beyond_start(std::span<char> bytes) {
  if (!file_) return 0;
  if (size_ && fseeko(file_.get(), static_cast<off_t>(origin_ + position_), SEEK_SET) != 0) throw last_error();
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) throw last_error();
  return count;
}

std::size_t InputStream::read(std::span<char> bytes) {
  const std::size_t count =
      position_ < start_.size() ? start_.copy(bytes.data(), bytes.size(), position_) : read_beyond_start(bytes);
  position_ += count;
  return count;
}

std::string InputStream::read_all() {
  std::string bytes;
  std::string chunk(kChunkBytes, '\0');
  while (const std::size_t count = read(chunk)) {
    if (size_.value_or(position_) > kMaxInputBytes) {
      throw std::runtime_error(fmt::format("the file is over the limit of {} GiB", kMaxInputBytes >> 30));
    }
    bytes.append(chunk, 0, count);
  }
  return bytes;
}

std::string read_file(const std::filesystem::path& path, StartCheck check) {
  return naming_input(path, [&] {
    InputStream input(path);
    if (check != nullptr) check(input.start());
    return input.read_all();
  });
}

}  // namespace twistor
