#include "files/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <list>
#include <optional>
#include <random>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "files/input.hpp"

namespace twistor {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;

std::atomic<bool> outlives_readers = false;
std::atomic<bool> lost_reader = false;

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

int open_stream(const fs::path& path) {
  // Opened anew, these would lose their place in a file, and a socket could not be opened at all.
  if (path == kStandardStream || path == "/dev/stdout") return dup(STDOUT_FILENO);
  if (path == "/dev/stderr") return dup(STDERR_FILENO);
  return open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

// Beside the file, so that renaming replaces it in one step.
fs::path temporary_name(const fs::path& file) {
  return file.parent_path() / fmt::format(".twistor-{:08x}", std::random_device()());
}

}  // namespace

OutputStream::OutputStream(fs::path path) : path_(std::move(path)) {
  if (const std::optional<fs::path> file = file_behind(path_)) {
    check_permission(path_, *file);
    file_ = *file;
    // A file without a name leaves nothing behind if the process is killed, but not all file systems have them.
    descriptor_ = open(file_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, DEFFILEMODE);
    if (descriptor_ < 0) {
      temporary_ = temporary_name(file_);
      descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    }
  } else {
    descriptor_ = open_stream(path_);
  }
  if (descriptor_ < 0) fail(path_, errno);
  // Some file systems have no permissions, which is no error.
  if (struct stat old{}; stat(file_.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

OutputStream::~OutputStream() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputStream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EPIPE && outlives_readers) {
      lost_reader = true;
      return;
    }
    if (written < 0 && errno != EINTR) fail(path_, errno);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputStream::close() {
  if (descriptor_ < 0) return;
  if (!file_.empty() && temporary_.empty()) {
    temporary_ = temporary_name(file_);
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(path_, errno);
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(path_, errno);
}

void OutputStream::commit() {
  close();
  if (!temporary_.empty() && rename(temporary_.c_str(), file_.c_str()) != 0) fail(path_, errno);
  temporary_.clear();
}

OutputNames::OutputNames(const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    std::error_code missing;  // reading it will say so
    read_.insert(fs::canonical(input == kStandardStream ? "/dev/stdin" : input, missing));
  }
}

bool OutputNames::claim(const fs::path& output) {
  if (output == kStandardStream && !written_.insert(output).second) fail(output, "two outputs would be mixed there");
  const std::optional<fs::path> file = output.empty() ? std::nullopt : file_behind(output);
  if (!file) return false;
  check_permission(output, *file);
  if (read_.contains(*file)) fail(output, "it is also an input");
  if (!written_.insert(*file).second) fail(output, "two outputs have this name");
  return true;
}

bool is_stream(const fs::path& output) { return !file_behind(output); }

void outlive_readers() {
  if (!outlives_readers.exchange(true)) std::signal(SIGPIPE, SIG_IGN);
}

bool has_lost_reader() { return lost_reader; }

void write_files(const std::vector<OutputFile>& files) {
  std::list<OutputStream> replacements;
  for (const OutputFile& output : files) {
    if (is_stream(output.path)) continue;
    replacements.emplace_back(output.path).write(output.bytes);
    replacements.back().close();
  }
  for (OutputStream& replacement : replacements) replacement.commit();
  // Streams go last: a reader may keep them waiting.
  for (const OutputFile& output : files) {
    if (is_stream(output.path)) write_file(output.path, output.bytes);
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

void write_file(const fs::path& path, std::string_view bytes) {
  OutputStream stream(path);
  stream.write(bytes);
  stream.commit();
}

}  // namespace twistor
