// The phase of fringes, from frames whose shifts may be unknown. docs/use/phase.md describes the method.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/session.hpp"
#include "driver/twistor_phase_layout.h"
#include "image/image.hpp"

namespace twistor::phase {

inline constexpr std::size_t kMinFrames = 3;
inline constexpr std::size_t kMaxFrames = TWISTOR_PHASE_MAX_FRAMES;
inline constexpr int kMaxSide = 8192;

struct Job {
  std::vector<DeepImage> frames;    // of one size
  std::vector<double> shifts = {};  // radians, one for each frame; empty has them found
  int least_range = 0;              // of a pixel with fringes, over the frames, up to 65535; 0 has it chosen
  double tolerance = 1e-4;          // radians
  std::uint32_t iteration_limit = 100;
  std::vector<std::string> names = {};  // of the frames, for messages; empty has them numbered
};

enum class Status {
  kGood = TWISTOR_PHASE_GOOD,
  kUnconverged = TWISTOR_PHASE_UNCONVERGED,
  kNoFringes = TWISTOR_PHASE_NO_FRINGES,         // or none that the shifts explain
  kTooFewShifts = TWISTOR_PHASE_TOO_FEW_SHIFTS,  // the frames differ by one pattern only
  kStrayFrame = TWISTOR_PHASE_STRAY_FRAME,       // one frame does not fit the others
  kUncertain = TWISTOR_PHASE_UNCERTAIN,          // other shifts would explain the frames as well
  kOtherShifts = TWISTOR_PHASE_OTHER_SHIFTS,     // than the given ones
  kFlicker = TWISTOR_PHASE_FLICKER,              // a change of the light alone would explain the frames
};

// A shift is kept as its cosine and sine.
struct Vector {
  float x = 0;
  float y = 0;

  bool operator==(const Vector&) const = default;
};

// Frame i is A + modulation cos(phase + shift i).
struct Result {
  Status status = Status::kNoFringes;
  std::uint32_t iterations = 0;
  int least_range = 0;
  std::uint32_t stray_frame = 0;    // from 1, with kStrayFrame
  float phase_noise = 0;            // twice the variance of the phase, at the RMS modulation of the pixels with fringes
  std::vector<Vector> shifts = {};  // the last that were tried, unless the status is kGood

  // For each pixel, with kGood.
  std::vector<std::int16_t> phases = {};        // turns / 65536
  std::vector<std::uint16_t> modulations = {};  // on the frames' scale
  std::vector<std::uint8_t> mask = {};          // 1 where it has fringes

  bool operator==(const Result&) const = default;
};

// Throws UsageError for too few or too many frames or shifts, and std::invalid_argument for any other fault of a job.
// The engines call it.
void check(const Job& job);

// The given shifts, or a first guess.
std::vector<Vector> starting_shifts(const Job& job);

// The least range that is chosen if the frames span two of their files' levels. Less than that is rounding.
int faintest_range(const Job& job);

// Given shifts are only checked, for which a loose one will do.
float squared_tolerance(const Job& job);

Result golden_phases(const Job& job);
Result device_phases(Session& session, const Job& job);

// Throws std::runtime_error with the cause, unless the status is kGood.
void require_good(const Job& job, const Result& result);

// The given shifts as they were given, or the found ones in 0..2 pi.
std::vector<double> shift_radians(const Job& job, const Result& result);

// In -pi..pi.
std::vector<float> phase_radians(const Result& result);

// In units of which `span` lie between black and white.
std::vector<float> modulation_levels(const Result& result, double span);

// A region is a connected set of pixels whose phase stands clear of the noise. Between two, the turns cannot be known.
struct Unwrapped {
  std::vector<float> radians;               // NaN outside the regions that are kept
  std::vector<std::uint32_t> regions = {};  // each pixel's, from 1 for the largest; 0 where the phase is NaN
  std::size_t region_count = 0;             // kept or not
  std::size_t breaks = 0;                   // pairs of neighbours that are left more than pi apart
};

// Adds whole turns to the phases so that they are continuous, in the largest region or in each. This runs on the host.
Unwrapped unwrap(const Result& result, int width, bool keeps_every_region = false);

}  // namespace twistor::phase
