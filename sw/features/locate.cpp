#include "features/locate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "programs/find/find.hpp"

namespace twistor {
namespace {

// A picture as it is given, and how many of its pixels one of the device's spans.
struct Sizing {
  int width = 1;
  int height = 1;
  double across = 1;
  double down = 1;

  [[nodiscard]] Homography to_given() const {
    return {{{across, 0, (across - 1) / 2}, {0, down, (down - 1) / 2}, {0, 0, 1}}};
  }
  [[nodiscard]] Homography to_working() const { return Sizing{width, height, 1 / across, 1 / down}.to_given(); }
};

struct SearchedFrame {
  Image given;
  Image small;
  find::Outcome outcome = {};
};

Homography composed(const Homography& after, const Homography& before) {
  Homography result{};
  for (std::size_t n = 0; n < 27; ++n) result[n / 9][n % 3] += after[n / 9][n / 3 % 3] * before[n / 3 % 3][n % 3];
  const double last = result[2][2];
  for (std::size_t n = 0; n < 9; ++n) result[n / 3][n % 3] /= last;
  return result;
}

Point mapped(const Homography& homography, Point point) {
  const auto row = [&](std::size_t n) {
    return homography[n][0] * point.x + homography[n][1] * point.y + homography[n][2];
  };
  return {row(0) / row(2), row(1) / row(2)};
}

// A fit may leave the picture by a pixel and a half of its octave, which is less than its sigma.
int side_for(std::span<const Keypoint> keypoints, double Keypoint::*axis, int stated) {
  const int most = stated == 0 ? UINT16_MAX : stated;
  int side = std::max(stated, 1);
  for (const Keypoint& keypoint : keypoints) {
    const double place = keypoint.*axis;
    const double margin = std::max(1.0, keypoint.sigma);
    if (!(place >= -margin && place <= most + margin)) {
      throw std::invalid_argument(
          fmt::format("a keypoint at x {}, y {} lies outside the object's picture", keypoint.x, keypoint.y));
    }
    side = std::max(side, static_cast<int>(std::clamp<double>(std::ceil(place) + 1, 1, most)));
  }
  return side;
}

Sizing sizing_of(const KnownObject& object) {
  if (object.width < 0 || object.height < 0) throw std::invalid_argument("the object's size is negative");
  const int width = side_for(object.keypoints, &Keypoint::x, object.width);
  const int height = side_for(object.keypoints, &Keypoint::y, object.height);
  const double reduction = std::ceil(1.0 * std::max(width, height) / sift::kMaxImageSide);
  return {width, height, reduction, reduction};
}

find::Object working_object(const KnownObject& object, const Sizing& sizing) {
  find::Object working{static_cast<int>(std::ceil(sizing.width / sizing.across)),
                       static_cast<int>(std::ceil(sizing.height / sizing.down)),
                       {}};
  const auto split = [](double place, int side, std::uint16_t& pixel, std::int16_t& offset) {
    place = std::clamp<double>(place, 0, side);
    pixel = static_cast<std::uint16_t>(place);
    offset = static_cast<std::int16_t>(std::lround((place - pixel) * 16384));
  };
  for (const Keypoint& keypoint : object.keypoints) {
    sift::Feature& feature = working.features.emplace_back();
    const Point place = mapped(sizing.to_working(), {keypoint.x, keypoint.y});
    split(place.x, working.width, feature.x, feature.x_offset);
    split(place.y, working.height, feature.y, feature.y_offset);
    feature.descriptor = keypoint.descriptor;
  }
  return working;
}

Sighting to_sighting(const find::Outcome& outcome, const Sizing& object, const Sizing& frame) {
  const twistor_find_result& result = outcome.result;
  Sighting sighting{result.found != 0, result.features, result.matches, result.trials, result.inliers, {}, {}, {},
                    outcome.stats};
  if (!sighting.found) return sighting;
  twistor_find_location location{};
  twistor_find_locate(&outcome.job, &result, &location);
  Homography working{};
  for (std::size_t row = 0; row < working.size(); ++row) working[row] = std::to_array(location.homography[row]);
  sighting.homography = composed(frame.to_given(), composed(working, object.to_working()));

  // Those of the result are of the shrunken pictures' corner pixels.
  const double right = object.width - 1;
  const double bottom = object.height - 1;
  sighting.corners = {{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}};
  for (Point& corner : sighting.corners) corner = mapped(sighting.homography, corner);
  const double units = 1 << outcome.job.frame_shift;
  for (const twistor_find_pair& pair : outcome.inliers) {
    sighting.inlier_places.push_back(mapped(frame.to_given(), {pair.frame_x / units, pair.frame_y / units}));
  }
  return sighting;
}

}  // namespace

void locate(Session& session, const std::optional<KnownObject>& object, const LocateOptions& options,
            const std::function<std::optional<Image>()>& next_frame,
            const std::function<void(const Image&, const Sighting&)>& report) {
  Sizing sought = object ? sizing_of(*object) : Sizing{};
  const std::optional<find::Object> working = object ? std::optional(working_object(*object, sought)) : std::nullopt;
  const find::Options settings{
      options.extract.sift, working_mask(options.extract), options.ratio, options.tolerance, options.max_trials,
      options.seed,         options.lists_inliers};
  const auto finder =
      session.is_golden() ? find::golden_finder(working, settings) : find::device_finder(session, working, settings);
  session.run_series([&](const auto& hand_over) {
    while (std::optional<Image> given = next_frame()) {
      Image small = working_image(*given, options.extract);
      const Buffer pixels = sift::buffer_of(small);
      const auto frame = std::make_shared<SearchedFrame>(SearchedFrame{std::move(*given), std::move(small)});
      const auto conclude = [&, frame] {
        const Image& whole = frame->given;
        const Sizing seen{whole.width, whole.height, 1.0 * whole.width / frame->small.width,
                          1.0 * whole.height / frame->small.height};
        report(whole, to_sighting(frame->outcome, sought, seen));
        if (!object) sought = seen;
      };
      hand_over({{pixels}, [&, frame, pixels] { frame->outcome = finder->find(frame->small, pixels); }, conclude});
    }
  });
}

Canvas draw_sighting(const Image& frame, const Sighting& sighting) {
  constexpr Colour kOutline{0, 255, 90};
  constexpr Colour kInlier{255, 214, 0};
  constexpr double kInlierRadius = 2;
  Canvas canvas(frame.width, frame.height);
  canvas.draw_image(frame, 0, 0);
  if (!sighting.found) return canvas;
  for (const Point& place : sighting.inlier_places) canvas.draw_circle(place, kInlierRadius, kInlier);
  for (std::size_t n = 0; n < sighting.corners.size(); ++n) {
    const Point from = sighting.corners[n];
    const Point to = sighting.corners[(n + 1) % sighting.corners.size()];
    for (const Point nudge : {Point{-0.5, -0.5}, Point{0.5, -0.5}, Point{0.5, 0.5}, Point{-0.5, 0.5}}) {
      canvas.draw_line({from.x + nudge.x, from.y + nudge.y}, {to.x + nudge.x, to.y + nudge.y}, kOutline);
    }
  }
  return canvas;
}

}  // namespace twistor
