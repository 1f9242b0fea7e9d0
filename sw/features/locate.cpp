#include "features/locate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "isa/transformed.hpp"

namespace twistor {
namespace {

// A picture as it is given, how many of its pixels one of the device's spans, and how large a pixel really is.
struct Sizing {
  int width = 1;
  int height = 1;
  double across = 1;
  double down = 1;
  Point real_pixel{};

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
  if (!(object.real_width >= 0 && object.real_height >= 0 && std::isfinite(object.real_width + object.real_height))) {
    throw std::invalid_argument("the object's real size must be above 0");
  }
  const double pixel = object.real_width / width;
  return {width, height, reduction, reduction, {pixel, object.real_height > 0 ? object.real_height / height : pixel}};
}

find::Object working_object(const KnownObject& object) {
  constexpr double kLeastSigma = 1.8;  // of an octave, in its own pixels
  const Sizing sizing = sizing_of(object);
  find::Object working{static_cast<int>(std::ceil(sizing.width / sizing.across)),
                       static_cast<int>(std::ceil(sizing.height / sizing.down)),
                       {}};
  const auto split = [](double place, int side, int octave, std::uint16_t& pixel, std::int16_t& offset) {
    place = std::ldexp(std::clamp<double>(place, 0, side), -octave);
    pixel = static_cast<std::uint16_t>(place);
    offset = static_cast<std::int16_t>(std::lround((place - pixel) * 16384));
  };
  for (const Keypoint& keypoint : object.keypoints) {
    sift::Feature& feature = working.features.emplace_back();
    const Point place = mapped(sizing.to_working(), {keypoint.x, keypoint.y});
    const double sigma = std::clamp(keypoint.sigma / sizing.across, kLeastSigma / 2, kLeastSigma * 1024);
    feature.octave = static_cast<std::int16_t>(std::floor(std::log2(sigma / kLeastSigma)));
    feature.sigma = static_cast<std::uint16_t>(std::lround(std::ldexp(sigma, 12 - feature.octave)));
    feature.angle =
        static_cast<std::uint16_t>(std::lround(std::remainder(keypoint.angle / std::numbers::pi, 2) * 32768));
    split(place.x, working.width, feature.octave, feature.x, feature.x_offset);
    split(place.y, working.height, feature.octave, feature.y, feature.y_offset);
    feature.descriptor = keypoint.descriptor;
  }
  return working;
}

// With the origin at the centre of the object's picture.
Pose pose_of(const Sighting& sighting, const Sizing& object, const Camera& camera) {
  const Point centre{(object.width - 1) / 2.0, (object.height - 1) / 2.0};
  const auto [across, down] = object.real_pixel;
  std::vector<Correspondence> pairs = sighting.pairs;
  for (Correspondence& pair : pairs)
    pair.object = {(pair.object.x - centre.x) * across, (pair.object.y - centre.y) * down};
  const Homography to_pixels{{{1 / across, 0, centre.x}, {0, 1 / down, centre.y}, {0, 0, 1}}};
  return fit_pose(pairs, composed(sighting.homography, to_pixels), camera);
}

Sighting to_sighting(const twistor_find_job& job, const find::Search& search, const Sizing& object,
                     const Sizing& frame) {
  const twistor_find_result& result = search.result;
  Sighting sighting{.object = search.object,
                    .found = result.found != 0,
                    .matches = result.matches,
                    .trials = result.trials,
                    .inliers = result.inliers,
                    .reason = twistor_find_reason_name(result.reason)};
  if (!sighting.found) return sighting;
  twistor_find_location location{};
  twistor_find_locate(&job, &result, &location);
  Homography working{};
  for (std::size_t row = 0; row < working.size(); ++row) working[row] = std::to_array(location.homography[row]);
  sighting.homography = composed(frame.to_given(), composed(working, object.to_working()));
  sighting.error = location.error * std::max(frame.across, frame.down);
  sighting.visible = location.visible;

  // Those of the result are of the shrunken pictures' corner pixels.
  const double right = object.width - 1;
  const double bottom = object.height - 1;
  sighting.corners = {{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}};
  for (Point& corner : sighting.corners) corner = mapped(sighting.homography, corner);
  for (const twistor_find_pair& pair : search.inliers) {
    std::array<double, 4> places{};
    twistor_find_pair_places(&job, &result, &pair, places.data());
    sighting.pairs.push_back(
        {mapped(object.to_given(), {places[0], places[1]}), mapped(frame.to_given(), {places[2], places[3]})});
  }
  return sighting;
}

FrameSightings to_sightings(const find::Outcome& outcome, const std::vector<Sizing>& objects, const Sizing& frame,
                            const LocateOptions& options) {
  const Point centre{(frame.width - 1) / 2.0, (frame.height - 1) / 2.0};
  FrameSightings seen{outcome.searches.front().result.features,
                      {},
                      {options.focal_length, options.principal_point.value_or(centre)},
                      outcome.stats};
  for (const find::Search& search : outcome.searches) {
    const Sizing& object = objects[search.object];
    Sighting sighting = to_sighting(outcome.job, search, object, frame);
    if (!seen.sightings.empty() && seen.sightings.back().object == search.object) {
      if (!sighting.found) continue;
      sighting.copy = seen.sightings.back().copy + 1;
    }
    if (sighting.found && options.focal_length > 0 && object.real_pixel.x > 0) {
      sighting.pose = pose_of(sighting, object, seen.camera);
    }
    seen.sightings.push_back(std::move(sighting));
  }
  return seen;
}

find::Finder finder_for(const std::vector<KnownObject>& objects, const LocateOptions& options) {
  const bool lists_inliers = options.lists_inliers || options.focal_length > 0;
  return {transformed(objects, working_object),
          {options.fit, options.motion, lists_inliers, options.extract.sift, working_mask(options.extract)}};
}

}  // namespace

void locate(Session& session, const std::vector<KnownObject>& objects, const LocateOptions& options,
            const std::function<std::optional<Image>()>& next_frame,
            const std::function<void(const Image&, const FrameSightings&)>& report) {
  find::Finder finder = finder_for(objects, options);
  std::vector<Sizing> sought = objects.empty() ? std::vector<Sizing>(1) : transformed(objects, sizing_of);
  session.run_series([&](const auto& hand_over) {
    while (std::optional<Image> given = next_frame()) {
      Image small = working_image(*given, options.extract);
      const Buffer pixels = sift::buffer_of(small);
      const auto frame = std::make_shared<SearchedFrame>(SearchedFrame{std::move(*given), std::move(small)});
      const auto run = [&, frame, pixels] {
        frame->outcome =
            session.is_golden() ? finder.golden_find(frame->small) : finder.device_find(session, frame->small, pixels);
      };
      const auto conclude = [&, frame] {
        const Image& whole = frame->given;
        const Sizing seen{whole.width, whole.height, 1.0 * whole.width / frame->small.width,
                          1.0 * whole.height / frame->small.height};
        report(whole, to_sightings(frame->outcome, sought, seen, options));
        if (objects.empty()) sought = {seen};
      };
      hand_over({{pixels}, run, conclude});
    }
  });
}

Arguments locate_arguments(const std::vector<KnownObject>& objects, const LocateOptions& options, int width,
                           int height) {
  return finder_for(objects, options).arguments({width, height, {}});
}

FrameSightings located(const std::vector<KnownObject>& objects, const LocateOptions& options, int width, int height,
                       std::span<const twistor_find_result> results, std::span<const twistor_find_pair> pairs) {
  const auto some = [&](std::size_t first, std::size_t count) {
    return std::vector(&pairs[first], &pairs[first] + count);
  };
  const find::Outcome outcome = finder_for(objects, options).outcome({width, height, {}}, results, some);
  return to_sightings(outcome, transformed(objects, sizing_of), {width, height}, options);
}

}  // namespace twistor
