#include "cli/image_options.hpp"

#include <stdexcept>

#include "cli/subcommand.hpp"

namespace twistor::cli {

ImageOptions::ImageOptions(const Arguments& arguments) {
  options_.note = [](const std::string& line) { say("twistor: " + line); };
  const auto read_levels = [this](const std::string& text) {
    constexpr double kLargest = 1e30;
    const std::vector<std::string_view> parts = split(text, ',');
    if (parts.size() != 2) throw std::invalid_argument("give two numbers, as in 0,4095");
    const Levels levels{parse_real(parts[0], -kLargest, kLargest), parse_real(parts[1], -kLargest, kLargest)};
    if (levels.black >= levels.white) throw std::invalid_argument("LOW must be below HIGH");
    options_.levels = levels;
  };
  levels_ = arguments.group("Images").once(
      {"--levels", "LOW,HIGH", "The samples that are black and white, in the file's own numbers"}, read_levels);
}

ReadOptions ImageOptions::as_shown() const {
  ReadOptions options = options_;
  options.as_shown = true;
  return options;
}

}  // namespace twistor::cli
