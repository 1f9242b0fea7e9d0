#include "phase/fringes.hpp"

#include <algorithm>
#include <cmath>

#include "support/catch.hpp"

namespace twistor::test {
namespace {

// From a place given in fractions of the frame.
double squared_distance(Fringes::Size size, int pixel, double x, double y) {
  const auto [row, column] = std::div(pixel, size.width);
  return std::pow(1.0 * column / size.width - x, 2) + std::pow(1.0 * row / size.height - y, 2);
}

double sign_of(const std::vector<double>& shifts) { return std::remainder(shifts[1] - shifts[0], kTurn) < 0 ? -1 : 1; }

}  // namespace

double Fringes::truth(int pixel) const {
  if (is_round) return density * 50 * squared_distance(size, pixel, 0.5, 0.5);
  const auto [y, x] = std::div(pixel, size.width);
  return 1 + density * (17.0 * x / size.width + 23 * std::pow(1.0 * y / size.height - 0.3, 2));
}

phase::Job Fringes::job() const {
  std::mt19937 random(1);
  std::normal_distribution normal;
  phase::Job job;
  for (const double shift : shifts) {
    DeepImage& frame = job.frames.emplace_back(DeepImage{size.width, size.height, {}, 1.0 * white});
    const double gain = 1 + flicker * normal(random);
    for (int pixel = 0; pixel < size.width * size.height; ++pixel) {
      const bool is_gap = pads != 0 && std::max(pixel % size.width % pads, pixel / size.width % pads) >= pads - 4;
      double light = gain * (background + (is_gap ? 0 : amplitude) * std::cos(truth(pixel) + shift));
      if (beam != 0) light *= std::exp(-squared_distance(size, pixel, 0.5, 0.5) / (2 * beam * beam));
      if (glare != 0) light += glare * std::exp(-3 * squared_distance(size, pixel, 0.8, 0.3));
      if (gamma != 1) light = std::pow(light, gamma);
      if (noise != 0) light += noise * normal(random);
      if (pixel % size.width < blank) light = 0.1 + 0.01 * normal(random);
      const double level = std::round(std::clamp(light, 0.0, 1.0) * white);
      frame.pixels.push_back(static_cast<std::uint16_t>(std::lround(level * 65535 / white)));
    }
  }
  return job;
}

double Fringes::phase_error(const std::vector<float>& radians, double sign, double offset) const {
  REQUIRE(std::ssize(radians) == size.width * size.height);
  double squares = 0;
  for (int pixel = 0; const float found : radians) {
    if (pixel % size.width >= blank)
      squares += std::pow(std::remainder(found - sign * (truth(pixel) + offset), kTurn), 2);
    ++pixel;
  }
  return std::sqrt(squares / ((size.width - blank) * size.height));
}

void Fringes::check_shifts(const phase::Result& result, double error) const {
  REQUIRE(result.status == phase::Status::kGood);
  const std::vector<double> found = shift_radians({}, result);
  for (std::size_t n = 0; n < shifts.size(); ++n) {
    CHECK(std::abs(std::remainder(found.at(n) - sign_of(shifts) * (shifts[n] - shifts[0]), kTurn)) < error);
  }
}

void Fringes::check(const phase::Result& result, double error) const {
  check_shifts(result, error);
  CHECK(phase_error(phase_radians(result), sign_of(shifts), shifts[0]) < error);
}

std::vector<double> even_shifts(std::size_t count, double step) {
  std::vector<double> shifts(count);
  for (std::size_t n = 0; n < count; ++n) shifts[n] = step * static_cast<double>(n);
  return shifts;
}

std::vector<double> random_shifts(std::size_t count, std::mt19937& random) {
  const double part = kTurn / static_cast<double>(count);
  std::vector<double> shifts = even_shifts(count, part);
  for (double& shift : shifts) shift += part * std::uniform_real_distribution(0.0, 0.7)(random);
  std::ranges::shuffle(shifts, random);
  return shifts;
}

}  // namespace twistor::test
