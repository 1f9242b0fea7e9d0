// The Gaussian window of gradient samples around a point, which orientations and descriptors both sum over.
#pragma once

#include <vector>

#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {

struct WindowSample {
  int i = 0;  // from the sample nearest to the point
  int j = 0;
  int gradient = 0;
  int weight = 0;  // / 256
};

struct Window {
  int x_fraction = 0;  // from that sample to the point, / 65536
  int y_fraction = 0;
  int peak_weight = 0;  // falls with sigma^2, so that no histogram can overflow
  std::vector<WindowSample> samples;
};

// numerator / the point's sigma.
int over_sigma(double numerator, const Point& point);

// `spread` is the Gaussian's deviation in units of the point's sigma. It is cut off at three deviations along each
// axis.
Window window_around(const GradientMap& map, const Point& point, double spread);

// A sample's magnitude times its weight.
int weighted_magnitude(const WindowSample& sample);

// A circular histogram whose entries fall between two bins.
class AngleHistogram {
 public:
  explicit AngleHistogram(int bins) : bins_(static_cast<std::size_t>(bins)) {}

  // The angle is in turns / 65536.
  void add(int angle, int amount);
  [[nodiscard]] int at(int bin) const;

 private:
  [[nodiscard]] std::size_t wrapped(int bin) const;

  std::vector<int> bins_;
};

}  // namespace twistor::sift::golden
