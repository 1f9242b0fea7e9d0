// Outputs are checked before any work, so that a slip on the command line destroys no file.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace twistor::cli {

struct Output {
  std::filesystem::path path;   // empty if it is not wanted
  std::string_view extensions;  // those that fit what is written, as ".png .pgm"
};

// Throws UsageError for a name that promises another format, for a file that would be overwritten by mistake, and
// whatever check_outputs() throws. An extension that means nothing to Twistor promises nothing.
void check_files(const std::vector<Output>& outputs, const std::vector<std::filesystem::path>& inputs);

}  // namespace twistor::cli
