// Any text is either refused with a message, or gives keypoints that survive being written and read again.

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "features/key_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<twistor::Keypoint> keypoints;
  try {
    keypoints = twistor::parse_key({reinterpret_cast<const char*>(data), size});
  } catch (const std::runtime_error&) {
    return 0;
  }
  const std::vector<twistor::Keypoint> again = twistor::parse_key(twistor::format_key(keypoints));
  if (again.size() != keypoints.size()) std::abort();
  for (std::size_t i = 0; i < again.size(); ++i) {
    if (again[i].descriptor != keypoints[i].descriptor) std::abort();
  }
  return 0;
}
