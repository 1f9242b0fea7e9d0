#include "programs/dic/dic.hpp"

#include <cmath>
#include <random>

#include "image/image_file.hpp"
#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Fits = std::vector<dic::Fit>;

// An affine motion about the image's middle, with a change of lighting.
struct Motion {
  double u = 0;
  double v = 0;
  double ux = 0;
  double uy = 0;
  double vx = 0;
  double vy = 0;
  double gain = 1;
  double offset = 0;
};

// Random waves, which can be evaluated anywhere, so the target is exact but for its rounding.
Image speckle(int width, int height, const Motion& motion = {}) {
  std::mt19937 random(1);
  std::vector<std::array<double, 3>> waves(60);
  for (auto& wave : waves) {
    for (double& number : wave) number = std::uniform_real_distribution(-1.0, 1.0)(random);
  }
  Image image{width, height, {}};
  const double determinant = (1 + motion.ux) * (1 + motion.vy) - motion.uy * motion.vx;
  for (int n = 0; n < width * height; ++n) {
    const auto [row, column] = std::div(n, width);
    const double across = column - width / 2.0 - motion.u;
    const double down = row - height / 2.0 - motion.v;
    const double x = ((1 + motion.vy) * across - motion.uy * down) / determinant;
    const double y = ((1 + motion.ux) * down - motion.vx * across) / determinant;
    double sum = 0;
    for (const auto& wave : waves) sum += 6 * std::cos(wave[0] * x + wave[1] * y + 100 * wave[2]);
    image.pixels.push_back(
        static_cast<std::uint8_t>(std::clamp(std::round(128 + motion.offset + motion.gain * sum), 0.0, 255.0)));
  }
  return image;
}

dic::Job moved(int width, int height, const Motion& motion) {
  return {speckle(width, height), speckle(width, height, motion)};
}

Fits agreed_fits(const dic::Job& job) { return agreed_result("dic", dic::golden_fits, dic::device_fits, job); }

void check_motion(const dic::Job& job, const Motion& motion, const Fits& fits, double tolerance) {
  std::size_t n = 0;
  for (const int row : grid(job, job.reference.height)) {
    for (const int column : grid(job, job.reference.width)) {
      const dic::Fit& fit = fits.at(n++);
      const double x = column - job.reference.width / 2.0;
      const double y = row - job.reference.height / 2.0;
      CAPTURE(column, row, fit.iterations);
      CHECK(fit.converged == 1);
      CHECK(fit.correlation > 0.99 * 32768);
      CHECK(std::abs(fit.warp[0] / double{dic::kOne} - (motion.u + motion.ux * x + motion.uy * y)) < tolerance);
      CHECK(std::abs(fit.warp[3] / double{dic::kOne} - (motion.v + motion.vx * x + motion.vy * y)) < tolerance);
    }
  }
}

TEST_CASE("no fraction of a pixel has a bias") {
  for (int tenths = 0; tenths < 10; ++tenths) {
    const Motion motion{.u = 7 + tenths / 10.0, .v = -3 - tenths / 10.0};
    const dic::Job job = moved(96, 96, motion);
    check_motion(job, motion, dic::golden_fits(job), 0.005);
  }
}

TEST_CASE("the engines agree, and follow a stretch, a shear and a change of lighting") {
  const Motion motion{
      .u = -4.3, .v = 2.6, .ux = 0.03, .uy = -0.04, .vx = 0.035, .vy = -0.02, .gain = 0.6, .offset = 30};
  dic::Job job = moved(131, 91, motion);
  job.step = 43;
  job.subset = GENERATE(15, 33, 63);
  job.range = job.subset / 2;
  check_motion(job, motion, agreed_fits(job), job.subset == 15 ? 0.02 : 0.01);
}

TEST_CASE("subsets that are flat, striped, unrelated or carried out of the image do not converge") {
  dic::Job job = moved(60, 41, {.u = 5.5});
  job.step = 20;
  const auto paint = [](Image& image, int stripes) {
    for (std::size_t n = 0; n < image.pixels.size(); ++n)
      image.pixels[n] = static_cast<std::uint8_t>(static_cast<int>(n % 6) * stripes);
  };
  SECTION("at the edge") {
    const Fits fits = agreed_fits(job);
    CHECK(fits.at(0).converged == 1);
    CHECK(fits.at(1).converged == 0);
    return;
  }
  SECTION("flat before") { paint(job.reference, 0); }
  SECTION("flat after") { paint(job.target, 0); }
  SECTION("striped") { paint(job.reference, 50); }
  for (const dic::Fit& fit : agreed_fits(job)) CHECK(fit.converged == 0);
}

TEST_CASE("noise at full contrast overflows nothing") {
  std::mt19937 random(1);
  dic::Job job = moved(70, 1100, {});
  job.step = 35;
  job.range = 2;
  job.subset = GENERATE(9, 63);
  for (std::uint8_t& pixel : job.reference.pixels) pixel = static_cast<std::uint8_t>(255 * (random() % 2));
  job.target = job.reference;
  std::shuffle(job.target.pixels.begin(), job.target.pixels.begin() + 70L * 700, random);
  const Fits fits = dic::golden_fits(job);
  CHECK((on_model("dic", dic::device_fits, job, 4).result == fits));
  CHECK((on_model("dic", dic::device_fits, job, 8).result == fits));
  CHECK(fits.front().correlation < 0.6 * 32768);
  CHECK(fits.back().correlation > 0.95 * 32768);
}

#if TWISTOR_SIDE == 8
TEST_CASE("an iteration takes at most 6,000 cycles") {
  const auto [fits, stats] =
      on_rtl("dic", dic::device_fits, moved(80, 64, {.u = 0.4, .v = 1.3, .ux = 0.01, .vx = 0.01}));
  std::uint64_t iterations = 0;
  for (const dic::Fit& fit : fits) iterations += static_cast<std::uint64_t>(fit.iterations);
  CHECK(stats.stage("iterate") / iterations <= 6000);
}
#endif

TEST_CASE_METHOD(Scratch, "the dic command writes its table and picture, and names what is wrong") {
  write("a.pgm", encode_pgm(speckle(70, 50)));
  write("b.pgm", encode_pgm(speckle(70, 50, {.u = 1.25, .v = -0.5})));
  write("small.pgm", encode_pgm(speckle(36, 50)));
  output("twistor dic a.pgm b.pgm --step 20 -o out.csv --draw field.png --engine iss");
  CHECK(read("out.csv").starts_with("x,y,u,v,zncc,converged\n"));
  CHECK(output("tail -n +2 out.csv | tr , ' ' | xargs printf '%d %d %.2f %.2f %.2f %d;'") ==
        "20 20 1.25 -0.50 1.00 1;40 20 1.25 -0.50 1.00 1;");
  CHECK(read_image(path("field.png")).width == 70);
  check_fails("twistor dic a.pgm small.pgm", 1, "small.pgm: the image is 36x50");
  check_fails("twistor dic small.pgm small.pgm --step 1", 1, "no subset of side 33 fits");
  check_fails("twistor dic a.pgm b.pgm --subset 32", 2, "odd");
}

}  // namespace
}  // namespace twistor::test
