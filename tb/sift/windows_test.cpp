// The microcode walks only the shape of a batch's largest window. A shape that cut a window short would make a feature
// depend on the others in its batch, and so on the array's size.

#include <algorithm>
#include <cstdlib>

#include "isa/builtin.hpp"
#include "programs/sift/golden/window.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

namespace golden = sift::golden;

// The layout is that of asm/sift/window.inc.
bool shape_holds(const std::uint8_t* shape, const golden::Window& window) {
  return std::ranges::all_of(window.samples, [&](const golden::WindowSample& sample) {
    return std::abs(sample.j) <= shape[0] && std::abs(sample.i) <= shape[4 + std::abs(sample.j)];
  });
}

TEST_CASE("each scale's window lies within its class's shape, wherever the point is between samples") {
  const auto [label, shape] = GENERATE(table<std::string, golden::WindowShape>(
      {{"orientation_shapes", {.spread = 1.5, .reach = 4}},
       {"descriptor_shapes", {.spread = 6, .reach = 8.4, .is_centred = true}}}));
  const Program& program = builtin_program("sift");
  const std::uint8_t* shapes = &program.data.at(program.data_labels.at(label));
  const golden::GradientMap map{golden::Plane(64, 64)};
  constexpr std::array<std::int16_t, 3> kOffsets{-16384, 0, 16383};
  for (int scale = golden::kMinScale; scale <= golden::kMaxScale; ++scale) {
    const std::ptrdiff_t number = (scale - golden::kMinScale) / 4;
    bool holds = true;
    for (const std::int16_t y_offset : kOffsets) {
      for (const std::int16_t x_offset : kOffsets) {
        const golden::Point point{{.y = 64, .x = 64, .y_offset = y_offset, .x_offset = x_offset}, scale};
        const golden::Window window = window_around(map, point, shape);
        holds = holds && !window.samples.empty() && shape_holds(shapes + 1 + number * shapes[0], window);
      }
    }
    CAPTURE(label, scale);
    CHECK(holds);
  }
}

}  // namespace
}  // namespace twistor::test
