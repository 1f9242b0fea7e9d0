// From frames to the places of objects in each: SIFT, matching, RANSAC and a refit. docs/use/find.md describes the
// method.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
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

enum class Motion : std::uint8_t {
  kSimilarity = TWISTOR_FIND_MOTION_SIMILARITY,
  kAffine = TWISTOR_FIND_MOTION_AFFINE,
  kHomography = TWISTOR_FIND_MOTION_HOMOGRAPHY,
};

// Of "similarity", "affine" or "homography". Throws std::invalid_argument.
Motion motion_named(std::string_view name);

// asm/find/interface.inc declares them. Lengths are in the pixels that the detector sees.
using FitOptions = twistor_find_options;

struct Options {
  FitOptions fit{};
  Motion motion = Motion::kHomography;
  bool lists_inliers = false;
  sift::Options sift{};  // for the frames
  Image mask{};
};

// For one copy of one object.
struct Search {
  std::size_t object = 0;
  twistor_find_result result{};
  std::vector<twistor_find_pair> inliers{};  // of a copy that was found, in the order of their fields
};

struct Outcome {
  twistor_find_job job{};          // gives the units of the rest
  std::vector<Search> searches{};  // for each object, up to the first copy that is not found
  std::optional<RunStats> stats{};
};

using ObjectSize = twistor_find_object;
using PairReader = std::function<std::vector<twistor_find_pair>(std::size_t first, std::size_t count)>;

// Works through a series of frames, all on one engine. Without objects, each frame is that of the next.
// Throws std::invalid_argument, naming what is out of range.
class Finder {
 public:
  Finder(std::vector<Object> objects, Options options);

  Outcome golden_find(const Image& frame);
  // `pixels` is the same frame, from a caller who has sent it ahead.
  Outcome device_find(Session& session, const Image& frame, const std::optional<Buffer>& pixels = {});

  // What goes before and after the run, for a program that links `find`. Only the size of `frame` counts here.
  [[nodiscard]] Arguments arguments(const Image& frame, const Buffer& pixels = Buffer()) const;
  [[nodiscard]] Outcome outcome(const Image& frame, std::span<const twistor_find_result> results,
                                const PairReader& pairs) const;

 private:
  bool follows_frames_;
  std::vector<Object> objects_;
  Options options_;
  std::vector<ObjectSize> sizes_;  // from here on, as a device takes them
  Buffer further_sizes_;
  Buffer records_;
  Buffer mask_;
};

}  // namespace twistor::find
