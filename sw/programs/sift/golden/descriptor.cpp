#include <numbers>
#include <numeric>

#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/window.hpp"

namespace twistor::sift::golden {
namespace {

constexpr int kCells = 4;
constexpr int kBins = 8;
constexpr double kCellSigmas = 3;
constexpr double kSpreadCells = 2;
constexpr double kReachCells = 3;  // further out, only the far tips of the corner cells' weights remain
constexpr int kCellUnit = 8192;
constexpr int kSparseScale = 160;  // from here on, gradients are so smooth that every other sample will do

using Values = std::array<int, kDescriptorLength>;

// 32767 sin, of an angle in turns / 65536 that is rounded to 256 steps a quadrant.
int sine(int angle) {
  const int in_half = angle & 0x7fff;
  const int step = rounded(std::min(in_half, 0x8000 - in_half), 6);
  const int value = nearest(32767 * std::sin(step * std::numbers::pi / 512));
  return (angle & 0x8000) != 0 ? -value : value;
}

Values histograms(const GradientMap& map, const Point& point, int angle) {
  const Window window = window_around(map, point,
                                      {.spread = kSpreadCells * kCellSigmas,
                                       .reach = kReachCells * kCellSigmas,
                                       .is_sparse = point.scale >= kSparseScale});

  // How far one sample (two pixels) moves along and across the point's direction. Twice that, for the sine's unit.
  const int double_step = over_sigma(2 * 2 * kCellUnit / kCellSigmas, point);
  const int along = scaled(sine(angle + 0x4000), double_step);
  const int across = scaled(sine(angle), double_step);
  constexpr int kCentre = (kCells - 1) * kCellUnit / 2;
  const int column_0 = kCentre - rounded(Wide{window.x_fraction} * along + Wide{window.y_fraction} * across, 16);
  const int row_0 = kCentre - rounded(Wide{window.y_fraction} * along - Wide{window.x_fraction} * across, 16);

  std::array<AngleHistogram<kBins>, std::size_t{kCells} * kCells> cells;
  for (const WindowSample& sample : window.samples) {
    const int column = column_0 + sample.i * along + sample.j * across;
    const int row = row_0 - sample.i * across + sample.j * along;
    const auto add = [&](int cell_row, int cell_column, int amount) {
      if (cell_row >= 0 && cell_row < kCells && cell_column >= 0 && cell_column < kCells) {
        const int cell = cell_row * kCells + cell_column;
        cells[static_cast<std::size_t>(cell)].add(angle - sample.angle, amount);
      }
    };
    const auto add_to_row = [&](int cell_row, int amount) {
      const int right_share = -scaled(-amount, 8 * (column & (kCellUnit - 1)));
      add(cell_row, column >> 13, amount - right_share);
      add(cell_row, (column >> 13) + 1, right_share);
    };
    const int eighths = rounded(Wide{sample.length} * sample.weight, 8);
    const int row_fraction = row & (kCellUnit - 1);
    add_to_row(row >> 13, -scaled(eighths, row_fraction - kCellUnit));
    add_to_row((row >> 13) + 1, scaled(eighths, row_fraction));
  }

  // Halved, so that the norm fits 16 bits.
  Values values{};
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = rounded(cells[index / kBins].bins()[index % kBins], 1);
  }
  return values;
}

int norm(const Values& values) {
  double squares = 0;
  for (const double value : values) {
    squares += value * value;
  }
  return static_cast<int>(std::sqrt(squares));
}

}  // namespace

Descriptor describe(const GradientMap& map, const Point& point, int angle) {
  Values values = histograms(map, point, angle);
  const int ceiling = std::max(1, scaled(norm(values), nearest(0.2 * 65536)));
  for (int& value : values) {
    value = std::min(value, ceiling);
  }

  const int length = std::clamp(norm(values), 1, 32767);
  const int factor = normaliser(length);
  const int inverse = quotient(1024, length * factor);
  Descriptor descriptor{};
  std::ranges::transform(values, descriptor.begin(), [&](Wide value) {
    return static_cast<std::uint8_t>(std::min(255, scaled(value * factor, inverse)));
  });
  return descriptor;
}

// 512 sqrt(value / the sum of all values).
Descriptor take_roots(const Descriptor& descriptor) {
  const int sum = std::max(255, std::accumulate(descriptor.begin(), descriptor.end(), 0));  // less only if all are 0
  const int inverse = quotient(1024, static_cast<int>(256 * std::sqrt(sum)));
  Descriptor roots{};
  std::ranges::transform(descriptor, roots.begin(), [&](int value) {
    return static_cast<std::uint8_t>(std::min(255, scaled(nearest(256 * std::sqrt(value)), inverse)));
  });
  return roots;
}

}  // namespace twistor::sift::golden
