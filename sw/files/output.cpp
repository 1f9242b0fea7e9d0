#include "files/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <optional>
#include <set>
#include <stdexcept>
#include <system_error>

#include "files/input.hpp"

namespace twistor {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;

[[noreturn]] void fail(const fs::path& path, std::string_view cause) {
  throw std::runtime_error(
      fmt::format("cannot write {}: {}", path == kStandardStream ? "standard output" : path.string(), cause));
}

[[noreturn]] void fail(const fs::path& path, int error) { fail(path, std::generic_category().message(error)); }

// The regular file that a path names or would create, through any links. A stream is written in place, and has none.
std::optional<fs::path> file_behind(const fs::path& path) {
  if (path == kStandardStream) return std::nullopt;
  fs::path file = fs::absolute(path);
  std::error_code error;
  for (int links = 0; links < kMaxLinks; ++links) {
    const fs::path folder = fs::canonical(file.parent_path(), error);
    if (error) fail(path, error.value());
    // /dev/stdout and /dev/fd/N lead here, and name what the shell has opened even when that is a regular file.
    if (folder.string().starts_with("/proc/")) return std::nullopt;

    file = folder / file.filename();
    const fs::file_status status = fs::symlink_status(file, error);
    if (status.type() == fs::file_type::none) fail(path, error.value());
    if (fs::is_directory(status)) fail(path, EISDIR);
    if (!fs::is_symlink(status)) return fs::is_other(status) ? std::nullopt : std::optional(file);
    file = folder / fs::read_symlink(file);
  }
  fail(path, ELOOP);
}

void check_permission(const fs::path& path, const fs::path& file) {
  if (access(file.c_str(), W_OK) != 0 && errno != ENOENT) fail(path, errno);
  if (access(file.parent_path().c_str(), W_OK | X_OK) != 0) fail(path, errno);
}

// Closes the descriptor, and returns the first error or 0.
int write_and_close(int descriptor, std::string_view bytes) {
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (close(descriptor) != 0 && error == 0) error = errno;
  return error;
}

int open_stream(const fs::path& path) {
  // Opened anew, these would lose their place in a file, and a socket could not be opened at all.
  if (path == kStandardStream || path == "/dev/stdout") return dup(STDOUT_FILENO);
  if (path == "/dev/stderr") return dup(STDERR_FILENO);
  return open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

void write_stream(const OutputFile& output) {
  const int descriptor = open_stream(output.path);
  const int error = descriptor < 0 ? errno : write_and_close(descriptor, output.bytes);
  if (error != 0) fail(output.path, error);
}

mode_t permissions_for(const fs::path& file) {
  struct stat existing {};
  if (stat(file.c_str(), &existing) == 0) return existing.st_mode & ACCESSPERMS;
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

// A file's new content, which waits beside it under a temporary name.
class Replacement {
 public:
  Replacement(const OutputFile& output, const fs::path& file)
      : name_(output.path), file_(file), temporary_(file.parent_path() / ".twistor-XXXXXX") {
    check_permission(name_, file_);
    const int descriptor = mkstemp(temporary_.data());
    if (descriptor < 0) fail(name_, errno);
    fchmod(descriptor, permissions_for(file_));  // some file systems have no permissions, which is no error
    if (const int error = write_and_close(descriptor, output.bytes); error != 0) {
      unlink(temporary_.c_str());
      fail(name_, error);
    }
  }
  Replacement(const Replacement&) = delete;
  Replacement(Replacement&&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  Replacement& operator=(Replacement&&) = delete;
  ~Replacement() {
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  void commit() {
    if (rename(temporary_.c_str(), file_.c_str()) != 0) fail(name_, errno);
    temporary_.clear();
  }

 private:
  fs::path name_;
  fs::path file_;
  std::string temporary_;
};

}  // namespace

void check_outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  std::set<fs::path> read;
  for (const fs::path& input : inputs) {
    std::error_code missing;  // reading it will say so
    read.insert(fs::canonical(input == kStandardStream ? "/dev/stdin" : input, missing));
  }
  std::set<fs::path> written;
  for (const fs::path& output : outputs) {
    if (output == kStandardStream && !written.insert(output).second) fail(output, "two outputs would be mixed there");
    const std::optional<fs::path> file = output.empty() ? std::nullopt : file_behind(output);
    if (!file) continue;
    check_permission(output, *file);
    if (read.contains(*file)) fail(output, "it is also an input");
    if (!written.insert(*file).second) fail(output, "two outputs have this name");
  }
}

void write_files(const std::vector<OutputFile>& files) {
  std::list<Replacement> replacements;
  for (const OutputFile& output : files) {
    if (const std::optional<fs::path> file = file_behind(output.path)) replacements.emplace_back(output, *file);
  }
  for (Replacement& replacement : replacements) replacement.commit();
  // Streams go last: a reader such as `head` may end the process.
  for (const OutputFile& output : files) {
    if (!file_behind(output.path)) write_stream(output);
  }
}

void flush_standard_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail(kStandardStream, errno);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw std::runtime_error(fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
}

void write_file(const fs::path& path, std::string bytes) {
  std::vector<OutputFile> files;
  files.push_back({path, std::move(bytes)});
  write_files(files);
}

}  // namespace twistor
