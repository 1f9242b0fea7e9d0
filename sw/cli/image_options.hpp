#pragma once

#include "cli/arguments.hpp"
#include "image/read_options.hpp"

namespace twistor::cli {

// How a subcommand reads its images. What the reader has to say goes to standard error.
class ImageOptions {
 public:
  // Declares --levels.
  explicit ImageOptions(const Arguments& arguments);

  [[nodiscard]] ReadOptions as_stored() const { return options_; }
  [[nodiscard]] ReadOptions as_shown() const;
  [[nodiscard]] Option levels_option() const { return levels_; }

 private:
  ReadOptions options_;
  Option levels_{nullptr};
};

}  // namespace twistor::cli
