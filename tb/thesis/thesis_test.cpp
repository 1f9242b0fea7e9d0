// The thesis's three kernels on the RTL, each against a reference. `make thesis` shows the table that this prints.

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>

#include "support/data_labels.hpp"
#include "support/devices.hpp"
#include "support/driver_jobs.hpp"
#include "support/run_stats.hpp"

#if TWISTOR_SIDE <= 8  // a larger window's sums need more than 16 bits
namespace twistor::test {
namespace {

using Words = std::vector<std::uint16_t>;
constexpr int kPes = TWISTOR_SIDE * TWISTOR_SIDE;
constexpr int kPlaneRows = 128;

int pixel_at(const Words& input, int x, int y) { return input.begin()[y * kPes + (x + kPes) % kPes]; }

Words gaussian(const Words& input, int rows) {
  constexpr double kVariance = 1.3 * 1.3;
  Words output;
  for (int n = 0; n < rows * kPes; ++n) {
    long sum = 0;
    for (int j = -3; j <= 3; ++j) {
      for (int i = -3; i <= 3; ++i) {
        const long tap =
            std::lround(256 * std::exp(-(i * i + j * j) / (2 * kVariance)) / (2 * std::numbers::pi * kVariance));
        sum += tap * pixel_at(input, n % kPes + 3 + i, n / kPes + 3 + j);
      }
    }
    output.push_back(static_cast<std::uint16_t>(sum));
  }
  return output;
}

Words extrema(const Words& input, int rows) {
  Words output;
  for (int n = 0; n < rows * kPes; ++n) {
    const auto at = [&](int k) {
      return pixel_at(input, n % kPes + k % 3 - 1, k / 9 * kPlaneRows + n / kPes + k / 3 % 3);
    };
    int lower = 0;
    int higher = 0;
    for (int k = 0; k < 27; ++k) {
      lower += at(k) < at(13) ? 1 : 0;
      higher += at(k) > at(13) ? 1 : 0;
    }
    output.push_back(lower == 26 || higher == 26 ? 0 : 1);
  }
  REQUIRE(std::ranges::count(output, 0) > 0);
  return output;
}

Words histograms(const Words& input, int windows) {
  Words output(36 * static_cast<std::size_t>(windows));
  for (int n = 0; n < windows * kPes; ++n) {
    const auto at = [&](int step) { return pixel_at(input, n % kPes + step, n / kPes); };
    const int dx = at(1) - at(-1);
    const int dy = at(TWISTOR_SIDE) - at(-TWISTOR_SIDE);
    const double turns = std::atan2((dy >> 4) + 0.5, (dx >> 4) + 0.5) / (2 * std::numbers::pi);
    output.begin()[n / kPes * 36 + static_cast<int>(36 * (turns + 1)) % 36] +=
        static_cast<std::uint16_t>((dx * dx + dy * dy) / 256);
  }
  return output;
}

struct Kernel {
  std::string name;
  Words (*reference)(const Words& input, int count);
  std::array<std::uint64_t, 2> thesis_steps;  // with and without the special instructions
};

// The difference between two lengths of run leaves out what is done once.
std::uint64_t steady_cycles(const Kernel& kernel, bool is_plain) {
  constexpr int kCount = 8;
  std::mt19937 random(1);
  Words input(3 * kPlaneRows * kPes);
  for (std::uint16_t& pixel : input) pixel = static_cast<std::uint8_t>(random());
  const auto bytes = static_cast<std::uint32_t>(2 * input.size());

  const auto device = make_rtl_device();
  Processor processor(*device);
  processor.load(assemble_with_library(".include \"../examples/thesis/" + kernel.name + ".s\""));
  processor.allocate(2 * bytes);
  write_records(processor, 0, input);
  std::vector<std::uint64_t> cycles;
  for (const int count : {kCount, 2 * kCount}) {
    write_word(processor, "input", 0);
    write_word(processor, "output", static_cast<std::uint32_t>(bytes));
    write_word(processor, "count", static_cast<std::uint32_t>(count));
    write_word(processor, "plain", is_plain ? 1 : 0);
    cycles.push_back(stage_cycles(processor.run(), "kernel"));
    const Words expected = kernel.reference(input, count);
    CHECK((read_records<std::uint16_t>(processor, bytes, expected.size()) == expected));
  }
  return (cycles[1] - cycles[0] + kCount - 1) / kCount;
}

TEST_CASE("the thesis's kernels are right, and take no more cycles than it has steps") {
  fmt::print("| kernel | special | thesis | plain | thesis |\n|---|---|---|---|---|\n");
  for (const Kernel& kernel : {Kernel{"gaussian", gaussian, {70, 196}}, Kernel{"extremum", extrema, {26, 78}},
                               Kernel{"histogram", histograms, {125, 881}}}) {
    CAPTURE(kernel.name);
    const std::uint64_t special = steady_cycles(kernel, false);
    const std::uint64_t plain = steady_cycles(kernel, true);
    fmt::print("| {} | {} | {} | {} | {} |\n", kernel.name, special, kernel.thesis_steps[0], plain,
               kernel.thesis_steps[1]);
    CHECK(special <= kernel.thesis_steps[0]);
    CHECK(special < plain);
  }
}

}  // namespace
}  // namespace twistor::test
#endif
