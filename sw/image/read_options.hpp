#pragma once

#include <functional>
#include <optional>
#include <string>

#include "image/levels.hpp"

namespace twistor {

inline constexpr int kMaxFileImageSide = 8192;

// Hears what the user should know of a file that can still be read, such as the levels that were chosen.
using NoteSink = std::function<void(const std::string& line)>;

struct ReadOptions {
  std::optional<Levels> levels = {};  // in place of those that choose_levels() finds
  bool for_features = false;          // those of choose_contrast_levels(), for one image at a time
  bool as_shown = false;              // turned as the file's orientation asks, or else the pixels as they are stored
  int max_side = kMaxFileImageSide;   // a wider or taller image is refused from its header
  std::string size_advice = {};       // ends that message
  NoteSink note = [](const std::string&) {};
};

}  // namespace twistor
