// Frames whose phase and shifts are known.
#pragma once

#include <numbers>
#include <random>
#include <vector>

#include "programs/phase/phase.hpp"

namespace twistor::test {

inline constexpr double kTurn = 2 * std::numbers::pi;

// Levels are fractions of white, and lengths are fractions of the frame.
struct Fringes {
  struct Size {
    int width = 61;
    int height = 47;
  };

  Size size = {};
  int white = 255;  // what the camera counts up to
  double background = 0.5;
  double amplitude = 0.43;
  double noise = 0;
  double gamma = 1;
  double flicker = 0;  // of each frame's gain
  double beam = 0;     // the deviation of a Gaussian that multiplies the light; 0 for none
  double glare = 0;    // the height of a hill of light without fringes
  int blank = 0;       // columns on the left that have only noise
  int pads = 0;        // the pitch of square pads, with four pixels without fringes between them; 0 for none
  bool is_round = false;
  double density = 1;  // about three fringes each way
  std::vector<double> shifts = {0, 1.1, 2.9, 3.8, 5.5};

  [[nodiscard]] double truth(int pixel) const;
  [[nodiscard]] phase::Job job() const;

  // The RMS difference from sign (truth + offset), in whole turns or not.
  [[nodiscard]] double phase_error(const std::vector<float>& radians, double sign, double offset) const;

  // A result must follow the documented sign and offset.
  void check_shifts(const phase::Result& result, double error) const;
  void check(const phase::Result& result, double error) const;
};

std::vector<double> even_shifts(std::size_t count, double step);

// One in each of `count` equal parts of the circle, in any order.
std::vector<double> random_shifts(std::size_t count, std::mt19937& random);

}  // namespace twistor::test
