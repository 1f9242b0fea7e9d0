// From frames to an object's place in each: SIFT, matching, RANSAC and a refit. docs/find.md describes the method.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "device/session.hpp"
#include "driver/twistor_find.h"
#include "programs/sift/sift.hpp"

namespace twistor::find {

struct Object {
  int width = 1;  // of its picture
  int height = 1;
  std::vector<sift::Feature> features{};
};

struct Options {
  sift::Options sift{};  // for the frames
  Image mask{};
  int ratio = 80;         // hundredths: the nearest must be closer than this share of the second nearest
  double tolerance = 3;   // an inlier's largest error, in the frame's pixels
  int max_trials = 2048;  // rounded up to a multiple of 256
  std::uint16_t seed = 0;
  bool lists_inliers = false;
};

struct Outcome {
  twistor_find_job job{};  // gives the units of the rest
  twistor_find_result result{};
  std::vector<twistor_find_pair> inliers;  // of an object that was found, in the order of their fields
  std::optional<RunStats> stats;
};

// Works through the frames of one object. Without an object, each frame is that of the next.
// Throws std::invalid_argument, naming what is out of range.
class Finder {
 public:
  Finder() = default;
  Finder(const Finder&) = delete;
  Finder& operator=(const Finder&) = delete;
  virtual ~Finder() = default;

  // `pixels` is the same frame, from a caller who has sent it ahead.
  virtual Outcome find(const Image& frame, const std::optional<Buffer>& pixels = {}) = 0;
};

std::unique_ptr<Finder> golden_finder(std::optional<Object> object, const Options& options);

std::unique_ptr<Finder> device_finder(Session& session, const std::optional<Object>& object, const Options& options);

}  // namespace twistor::find
