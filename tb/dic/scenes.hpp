// Pictures of patterns that can be evaluated anywhere, so that a target is exact but for its rounding and noise.
#pragma once

#include <functional>

#include "programs/dic/dic.hpp"

namespace twistor::test {

using Pattern = std::function<double(double x, double y)>;  // in grey levels about the middle one

// Random blobs of this sigma, with a deviation of about 35 grey levels.
Pattern speckle(double grain = 1.5, unsigned seed = 1);

// Lines that are `pitch` apart, across the direction of `degrees`.
Pattern stripes(double pitch, double degrees);

dic::Motion turn(double degrees, double u = 0, double v = 0);

struct Scene {
  int width = 160;
  int height = 160;
  Pattern pattern = speckle();
  dic::Motion motion{};  // of the middle
  double contrast = 1;
  double noise = 0;  // in grey levels
  int bits = 8;

  [[nodiscard]] dic::Motion motion_at(double x, double y) const { return motion.at(x - width / 2.0, y - height / 2.0); }
  [[nodiscard]] DeepImage picture(const Pattern& shown, unsigned seed) const;
  [[nodiscard]] Pattern moved() const;
  [[nodiscard]] dic::Job job() const { return {picture(pattern, 1), {picture(moved(), 2)}}; }
};

struct Score {
  int in_view = 0;  // points that end at least three pixels within the target
  int converged = 0;
  double worst = 0;  // the largest error of those, in pixels
};

Score score(const Scene& scene, const dic::Field& field);

inline std::vector<dic::Field> golden_fields(const dic::Job& job) {
  Session golden(nullptr);
  return dic::measure(golden, job);
}

}  // namespace twistor::test
