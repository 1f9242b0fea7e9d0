// From the keypoints of objects and a series of frames to their places in each, on any engine.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "features/extract.hpp"
#include "features/pose.hpp"
#include "programs/find/find.hpp"

namespace twistor {

struct KnownObject {
  std::vector<Keypoint> keypoints;
  int width = 0;  // of its picture; 0 for the smallest that holds the keypoints
  int height = 0;
  double real_width = 0;   // of that picture, in any unit; 0 if it is not known
  double real_height = 0;  // 0 for square pixels
};

struct LocateOptions {
  ExtractOptions extract{};  // for the frames
  find::FitOptions fit{};
  find::Motion motion = find::Motion::kHomography;
  bool lists_inliers = false;
  double focal_length = 0;                 // in a frame's pixels. With it, an object of a real size gets a pose
  std::optional<Point> principal_point{};  // else the frame's centre
};

// In the pixels of the object and the frame as they are given. What follows `reason` counts only if it is found.
struct Sighting {
  std::size_t object = 0;  // its number
  std::size_t copy = 0;
  bool found = false;
  std::uint32_t matches = 0;
  std::uint32_t trials = 0;
  std::uint32_t inliers = 0;
  std::string reason{};                 // why it is not found
  Homography homography{};              // from the object to the frame
  std::array<Point, 4> corners{};       // of the object's corner pixels, clockwise from the top left
  double error = 0;                     // that is to be expected of them
  double visible = 0;                   // the share of the object that the inliers span
  std::vector<Correspondence> pairs{};  // the inliers, if they were asked for or a pose needs them
  std::optional<Pose> pose{};
};

struct FrameSightings {
  std::uint32_t features = 0;         // of the frame
  std::vector<Sighting> sightings{};  // for each object, its copies, or one that says why there is none
  Camera camera{};
  std::optional<RunStats> run{};  // a golden model has none
};

// Calls `report` for each frame, until `next_frame` has no more. Without objects, each frame is sought in the next.
// Throws std::invalid_argument, naming what is out of range. For a board, `next_frame` is called ahead, in another
// thread.
void locate(Session& session, const std::vector<KnownObject>& objects, const LocateOptions& options,
            const std::function<std::optional<Image>()>& next_frame,
            const std::function<void(const Image& frame, const FrameSightings& seen)>& report);

// The same for one frame of this size in a program that links `find`, as a Finder's arguments() and outcome().
Arguments locate_arguments(const std::vector<KnownObject>& objects, const LocateOptions& options, int width,
                           int height);
FrameSightings located(const std::vector<KnownObject>& objects, const LocateOptions& options, int width, int height,
                       std::span<const twistor_find_result> results, std::span<const twistor_find_pair> pairs);

// The frame, with the outline, the inliers and the axes of whatever was found. It needs the sightings' pairs.
Canvas draw_sightings(const Image& frame, const FrameSightings& seen);

}  // namespace twistor
