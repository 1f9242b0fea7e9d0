#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace twistor::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// A temporary folder for one test's files and commands.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::filesystem::path path(std::string_view name) const { return root_ / "work" / name; }
  void write(std::string_view name, std::string_view bytes) const;
  [[nodiscard]] std::string read(std::string_view name) const;

  // The names in a folder, sorted, with spaces between them.
  [[nodiscard]] std::string list(std::string_view folder = "") const;

  // Runs a bash script in the folder, with the built `twistor` on its PATH and nothing on its standard input.
  [[nodiscard]] Outcome run(std::string_view script) const;

  // The same for a script that must succeed. Returns its standard output, or throws with its standard error.
  std::string output(std::string_view script) const;

  // Checks that a script ends with this status, and has the message on its standard error.
  void check_fails(std::string_view script, int status, const std::string& message) const;

 private:
  std::filesystem::path root_;
};

}  // namespace twistor::test
