#include "programs/phase/phase.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>

#include "image/image_file.hpp"
#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// Curved fringes. The columns left of `blank` have only noise.
struct Fringes {
  int width = 61;
  int height = 47;
  double amplitude = 110;
  int blank = 0;
  std::vector<double> shifts = {0, 1.1, 2.9, 3.8, 5.5};

  [[nodiscard]] double truth(int pixel) const {
    const auto [y, x] = std::div(pixel, width);
    return 17.0 * x / width + 23 * std::pow(1.0 * y / height - 0.3, 2);
  }

  [[nodiscard]] phase::Job job() const {
    std::mt19937 random(1);
    phase::Job job;
    for (const double shift : shifts) {
      Image& frame = job.frames.emplace_back(Image{width, height, {}});
      for (int pixel = 0; pixel < width * height; ++pixel) {
        const double grey = 127.5 + amplitude * std::cos(truth(pixel) + shift);
        frame.pixels.push_back(
            static_cast<std::uint8_t>(pixel % width < blank ? 20 + random() % 9 : std::lround(grey)));
      }
    }
    return job;
  }

  // The result must follow the documented sign and offset.
  void check(const phase::Result& result) const {
    REQUIRE(result.status == phase::Status::kConverged);
    const double sign = std::remainder(shifts[1] - shifts[0], kTurn) < 0 ? -1 : 1;
    for (std::size_t n = 0; n < shifts.size(); ++n) {
      CHECK(std::abs(std::remainder(result.shifts[n] * kTurn / 0x1p32 - sign * (shifts[n] - shifts[0]), kTurn)) < 0.01);
    }
    double squares = 0;
    for (int pixel = 0; pixel < width * height; ++pixel) {
      const double found = result.phases[static_cast<std::size_t>(pixel)] * kTurn / 65536;
      if (pixel % width >= blank)
        squares += std::pow(std::remainder(found - sign * (truth(pixel) + shifts[0]), kTurn), 2);
    }
    CHECK(std::sqrt(squares / ((width - blank) * height)) < 0.01);
  }
};

// One in each of `count` equal parts of the circle, in any order.
std::vector<double> random_shifts(std::size_t count, std::mt19937& random) {
  std::vector<double> shifts(count);
  for (std::size_t n = 0; n < count; ++n) {
    shifts[n] = kTurn * (static_cast<double>(n) + std::uniform_real_distribution(0.0, 0.7)(random)) /
                static_cast<double>(count);
  }
  std::ranges::shuffle(shifts, random);
  return shifts;
}

phase::Result agreed_phases(const phase::Job& job) {
  return agreed_result("phase", phase::golden_phases, phase::device_phases, job);
}

TEST_CASE("the engines agree, and find the true phase and shifts") {
  std::mt19937 random(1);
  const Fringes fringes{.amplitude = 127.5, .shifts = random_shifts(GENERATE(3U, 7U, 16U), random)};
  fringes.check(agreed_phases(fringes.job()));
}

TEST_CASE("random shifts and even ones are found for every number of frames") {
  std::mt19937 random(2);
  for (std::size_t frames = phase::kMinFrames; frames <= phase::kMaxFrames; ++frames) {
    for (std::size_t trial = 0; trial < 8; ++trial) {
      CAPTURE(frames, trial);
      Fringes fringes{.shifts = random_shifts(frames, random)};
      // Steps of a third, a quarter and a fifth of a turn
      for (std::size_t n = 0; n < frames && trial < 3; ++n)
        fringes.shifts[n] = kTurn * static_cast<double>(n) / static_cast<double>(3 + trial);
      fringes.check(phase::golden_phases(fringes.job()));
    }
  }
}

TEST_CASE("pixels without fringes are left out of the shifts") {
  const Fringes fringes{.amplitude = 40, .blank = 30};
  const phase::Result result = agreed_phases(fringes.job());
  fringes.check(result);
  CHECK(std::ranges::count(result.mask, 1) == (fringes.width - fringes.blank) * fringes.height);
}

TEST_CASE("frames that fix no phase, and too few iterations, are reported") {
  CHECK(agreed_phases(Fringes{.amplitude = 0}.job()).status == phase::Status::kSingular);
  CHECK(agreed_phases(Fringes{.shifts = {0, 1, 0, 1}}.job()).status == phase::Status::kSingular);
  phase::Job job = Fringes{}.job();
  job.iteration_limit = 1;
  job.least_range = 5;
  CHECK(agreed_phases(job).status == phase::Status::kUnconverged);
  job.least_range = 255;
  CHECK(agreed_phases(job).status == phase::Status::kSingular);
}

TEST_CASE("the largest frames overflow no sum") {
  phase::Job job =
      Fringes{.width = phase::kMaxSide, .height = phase::kMaxSide, .amplitude = 127.5, .shifts = {0, 2, 4}}.job();
  job.iteration_limit = 1;
  CHECK((on_model("phase", phase::device_phases, job, 8).result == phase::golden_phases(job)));
}

#if TWISTOR_SIDE == 8
TEST_CASE("with 13 frames, an iteration takes at most a quarter of a cycle for each pixel of each") {
  std::mt19937 random(3);
  phase::Job job = Fringes{.width = 384, .height = 384, .shifts = random_shifts(13, random)}.job();
  job.iteration_limit = 1;
  const RunStats stats = on_rtl("phase", phase::device_phases, job).stats;
  CHECK(stats.stage("fit") + stats.stage("solve") < 384 * 384 * 13 / 4);
}
#endif

TEST_CASE_METHOD(Scratch, "the phase command prints the shifts, writes its files, and names what is wrong") {
  const phase::Job job = Fringes{.blank = 10}.job();
  for (std::size_t n = 0; n < job.frames.size(); ++n) write(fmt::format("f{}.pgm", n), encode_pgm(job.frames[n]));
  CHECK(output("twistor phase f?.pgm -o out.npy --mask mask.png --draw map.png --engine iss | xargs printf '%.1f '") ==
        "0.0 1.1 2.9 3.8 5.5 ");
  CHECK(read("out.npy").find("'shape': (47, 61)") != std::string::npos);
  CHECK(read("out.npy").size() == 128 + 4 * 47 * 61);
  CHECK(std::ranges::count(read_image(path("mask.png")).pixels, 255) == 47 * 51);
  CHECK(read_image(path("map.png")).width == 61);

  const std::string before = read("out.npy");
  write("small.pgm", encode_pgm({1, 1, {0}}));
  write("wide.pgm", encode_pgm({2049, 1, std::vector<std::uint8_t>(2049)}));
  const std::string command = "twistor phase --engine golden -o out.npy ";
  check_fails(command + "f0.pgm f1.pgm", 2, "3 to 16 frames");
  check_fails(command + "f0.pgm f1.pgm small.pgm", 1, "small.pgm: the frame is 1x1, but");
  check_fails(command + "wide.pgm wide.pgm wide.pgm", 1, "over the limit");
  check_fails(command + "f0.pgm f0.pgm f0.pgm", 1, "no fringes");
  check_fails(command + "f?.pgm --iterations 1", 1, "did not converge");
  CHECK(read("out.npy") == before);
}

}  // namespace
}  // namespace twistor::test
