// From an object's keypoints and a series of frames to its place in each, on any engine.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "features/extract.hpp"

namespace twistor {

struct KnownObject {
  std::vector<Keypoint> keypoints;
  int width = 0;  // of its picture; 0 for the smallest that holds the keypoints
  int height = 0;
};

struct LocateOptions {
  ExtractOptions extract;  // for the frames
  int ratio = 80;          // hundredths
  double tolerance = 3;    // in the pixels that the detector sees
  int max_trials = 2048;
  std::uint16_t seed = 0;
  bool lists_inliers = false;
};

using Homography = std::array<std::array<double, 3>, 3>;

// In the pixels of the object and the frame as they are given. What follows `inliers` counts only if it is found.
struct Sighting {
  bool found = false;
  std::uint32_t features = 0;  // of the frame
  std::uint32_t matches = 0;
  std::uint32_t trials = 0;
  std::uint32_t inliers = 0;
  Homography homography{};           // from the object to the frame
  std::array<Point, 4> corners{};    // of the object's corner pixels, clockwise from the top left
  std::vector<Point> inlier_places;  // in the frame, if they were asked for
  std::optional<RunStats> run;       // a golden model has none
};

// Gives `report` a sighting for each frame, until `next_frame` has no more. Without an
// object, each frame is sought in the next. Throws std::invalid_argument, naming what is out of range.
// For a board, `next_frame` is called ahead, in another thread.
void locate(Session& session, const std::optional<KnownObject>& object, const LocateOptions& options,
            const std::function<std::optional<Image>()>& next_frame,
            const std::function<void(const Image& frame, const Sighting& sighting)>& report);

// The frame, with the outline and the inliers of an object that was found.
Canvas draw_sighting(const Image& frame, const Sighting& sighting);

}  // namespace twistor
