// The phase of fringes from frames with unknown shifts. docs/phase.md describes the method.
#pragma once

#include <cstdint>
#include <vector>

#include "device/processor.hpp"
#include "image/image.hpp"

namespace twistor::phase {

inline constexpr std::size_t kMinFrames = 3;
inline constexpr std::size_t kMaxFrames = 16;
inline constexpr int kMaxSide = 2048;

struct Job {
  std::vector<Image> frames;         // of one size
  int least_range = 0;               // grey levels over the frames, for a pixel to count in the shifts; 0 chooses
  std::uint32_t tolerance = 68'000;  // turns / 2^32
  std::uint32_t iteration_limit = 200;
};

enum class Status { kConverged, kUnconverged, kSingular };

// Frame i is A + B cos(phase + shifts[i]). With kSingular, all else is empty.
struct Result {
  Status status = Status::kSingular;
  std::uint32_t iterations = 0;
  int least_range = 0;
  std::vector<std::uint32_t> shifts = {};  // turns / 2^32
  std::vector<std::int16_t> phases = {};   // turns / 65536
  std::vector<std::uint8_t> mask = {};     // 1 for the pixels that counted

  bool operator==(const Result&) const = default;
};

Result golden_phases(const Job& job);
Measured<Result> device_phases(Processor& processor, const Program& program, const Job& job,
                               const RunOptions& options = {});

}  // namespace twistor::phase
