#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace twistor {

struct OutputFile {
  std::filesystem::path path;  // a file, a device, a pipe, or "-" for standard output
  std::string bytes;
};

// An output that is written bit by bit. A regular file grows out of sight, and takes the old one's place at
// commit(); anything else is written at once. Throws std::runtime_error with the name and the cause.
class OutputStream {
 public:
  explicit OutputStream(std::filesystem::path path);
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;
  ~OutputStream();

  void write(std::string_view bytes);
  void close();  // ends the writing, and so finds its last errors, but replaces nothing yet
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path file_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

// Finds before a long run what would spoil it afterwards: an output that cannot be written, is named twice, or is also
// an input.
class OutputNames {
 public:
  explicit OutputNames(const std::vector<std::filesystem::path>& inputs);

  // Returns whether it is a file, and no stream or empty path. Throws std::runtime_error with the name and the cause.
  bool claim(const std::filesystem::path& output);

 private:
  std::set<std::filesystem::path> read_;
  std::set<std::filesystem::path> written_;
};

// Whether it is written in place, as a pipe or a device is.
bool is_stream(const std::filesystem::path& output);

// For a process that has files to write. From now on a reader that leaves, as `head` does, no longer ends it: what is
// written to that pipe is dropped, and has_lost_reader() tells.
void outlive_readers();
bool has_lost_reader();

// Existing files are replaced only once all of the new ones are whole on disk. Links and permissions are kept.
// Throws std::runtime_error with the name and the cause.
void write_files(const std::vector<OutputFile>& files);

void write_file(const std::filesystem::path& path, std::string_view bytes);

// For text that was printed bit by bit. Throws if any of it was lost.
void flush_standard_output();

// With its parents, unless it exists.
void make_folder(const std::filesystem::path& path);

}  // namespace twistor
