// Any text is either refused with a message, or gives keypoints that survive being written and read again.

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "features/key_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<twistor::Keypoint> keypoints;
  try {
    keypoints = twistor::parse_features({reinterpret_cast<const char*>(data), size}, "a.key");
  } catch (const std::runtime_error&) {
    return 0;
  }
  const std::vector<twistor::Keypoint> again = twistor::parse_features(twistor::format_key(keypoints), "a.key");
  if (again.size() != keypoints.size()) std::abort();
  for (std::size_t i = 0; i < again.size(); ++i) {
    if (again[i].descriptor != keypoints[i].descriptor) std::abort();
  }
  return 0;
}
