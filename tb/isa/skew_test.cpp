// The macros of asm/lib/skew.inc against the layout that it states, at every place of the layout's period.
#include <fmt/format.h>

#include "bench.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

constexpr std::size_t kSkewPitch = 1001;
constexpr std::size_t kSkewCoordinates = 32768;

// For PES places from (first_x, y) on, five lines each: a line's index and column, then a window's index, column, row.
Halves run_skew_macros(Bench& bench, std::size_t first_x, std::size_t y) {
  bench.run(fmt::format(R"(
      .include "lib/skew.inc"
      li $t0, {0}
      li $t1, {1}
      li $t2, PES
      li $s1, 0
      loop $t2, done
      skew_line v1, v2, $t0, $t1, {2}
      skew_window v3, v4, v5, $t0, $t1, {2}
      vmov [$s1], v1
      vmov [$s1 + 1], v2
      vmov [$s1 + 2], v3
      vmov [$s1 + 3], v4  || addiu $t0, $t0, 1
      vmov [$s1 + 4], v5  || addiu $s1, $s1, 5
  done:
      write_lines 0, 5 * PES
  )",
                        first_x, y, kSkewPitch));
  return bench.read(Bench::kOutput, 5 * bench.pes() * bench.pes());
}

// Each of a shape's PES pixels is in the PE that names it, so no PE holds two.
std::size_t misplaced_pixels(Bench& bench, std::size_t first_x, std::size_t y) {
  const std::size_t side = bench.side();
  const std::size_t pes = bench.pes();
  const Halves lines = run_skew_macros(bench, first_x, y);
  std::size_t wrong = 0;
  for (std::size_t x = first_x; x < first_x + pes; ++x) {
    for (std::size_t pe = 0; pe < pes; ++pe) {
      const auto line = [&](std::size_t n) -> std::size_t { return lines[(5 * (x - first_x) + n) * pes + pe]; };
      const auto holds = [&](std::size_t index, std::size_t pixel_x, std::size_t pixel_y) {
        return (pixel_x + pixel_y * side) % pes == pe && index == (pixel_y * kSkewPitch + pixel_x / pes) % 65536;
      };
      if (line(1) >= pes || !holds(line(0), x + line(1), y)) ++wrong;
      if (line(3) >= side || line(4) >= side || !holds(line(2), x + line(3), y + line(4))) ++wrong;
    }
  }
  return wrong;
}

TEST_CASE("The skew macros give each PE its own pixel, at every place and at both ends of their range") {
  on_each_engine([](Bench& bench) {
    const std::size_t side = bench.side();
    const std::size_t pes = bench.pes();
    for (std::size_t phase = 0; phase < side; ++phase) {
      const bool far = phase % 2 != 0;
      const std::size_t first_x = far ? kSkewCoordinates - pes : 0;
      const std::size_t y = phase + (far ? kSkewCoordinates - side : 0);
      INFO("from " << first_x << ", " << y);
      CHECK(misplaced_pixels(bench, first_x, y) == 0);
    }
  });
}

}  // namespace
}  // namespace twistor::test
