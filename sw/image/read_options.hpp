#pragma once

#include <functional>
#include <optional>
#include <string>

namespace twistor {

inline constexpr int kMaxFileImageSide = 8192;

// In the file's own numbers. Samples beyond them are clipped.
struct Levels {
  double black = 0;
  double white = 0;
};

// Hears what the user should know of a file that can still be read, such as the levels that were chosen.
using NoteSink = std::function<void(const std::string& line)>;

struct ReadOptions {
  std::optional<Levels> levels = {};  // in place of those that would be chosen
  bool for_features = false;          // where contrast counts for more than the extremes
  bool as_shown = false;              // turned as the file's orientation asks, or else the pixels as they are stored
  int max_side = kMaxFileImageSide;   // a wider or taller image is refused from its header
  std::string size_advice = {};       // ends that message
  bool colour = false;                // or else colour becomes Rec. 601 luma
  bool ignores_alpha = false;
  NoteSink note = [](const std::string&) {};
};

}  // namespace twistor
