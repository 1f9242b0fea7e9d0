// One rule for all subcommands: an output never replaces an input, another output of the same run, a file of another
// kind, or a picture that the subcommand did not write.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "files/output.hpp"
#include "image/image.hpp"

namespace twistor::cli {

struct Output {
  std::filesystem::path path;   // empty if it is not wanted
  std::string_view extensions;  // those that fit what is written, as ".png .pgm"; under any other name it is the first
  bool holds_features = false;  // which are a kind of their own, though they are text
};

// Applies the rule to the outputs of one run, from any thread.
class OutputGuard {
 public:
  explicit OutputGuard(const std::vector<std::filesystem::path>& inputs = {}) : names_(inputs) {}

  // Throws what OutputNames::claim() throws, and UsageError for a name that promises another format or for a file that
  // must stay. An extension that means nothing to Twistor promises nothing.
  void claim(const Output& output);

 private:
  OutputNames names_;
};

// Call this before any work. The guard takes the outputs whose names are only known later.
OutputGuard check_files(const std::vector<Output>& outputs, const std::vector<std::filesystem::path>& inputs);

// In a file it names its maker, as a PNG does. A stream's header stays bare.
std::string pgm_for(const std::filesystem::path& output, const Image& image);

}  // namespace twistor::cli
