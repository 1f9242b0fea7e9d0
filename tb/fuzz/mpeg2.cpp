// Whatever the parser lets through, the decoder must be able to follow without leaving its frames.

#include "programs/mpeg2/mpeg2.hpp"

#include <stdexcept>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const twistor::mpeg2::Job job{{data, data + size}, size % 2 == 0};
  twistor::mpeg2::Summary summary;
  try {
    summary = survey(job);
  } catch (const std::runtime_error&) {
    return 0;
  }
  if (summary.sequence.columns * summary.sequence.rows < 50) golden_frames(job);
  return 0;
}
