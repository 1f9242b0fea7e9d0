// What the measurement gives, against motions that are known.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "scenes.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

dic::Field field_of(const dic::Job& job) { return golden_fields(job).at(0); }

std::ptrdiff_t count_of(const dic::Field& field, dic::Verdict verdict) {
  return std::ranges::count(field.points, verdict, &dic::FieldPoint::verdict);
}

void check_all_found(const Scene& scene, const dic::Field& field, double tolerance) {
  const Score found = score(scene, field);
  CHECK(found.in_view > 0);
  CHECK(found.converged >= 0.95 * found.in_view);
  CHECK(found.worst < tolerance);
}

Pattern lattice(double pitch, double degrees) {
  return [one = stripes(pitch, degrees), other = stripes(pitch, degrees + 90)](double x, double y) {
    return one(x, y) + other(x, y);
  };
}

// Left of `edge` one pattern, and right of it the other.
Pattern joined(const Pattern& left, const Pattern& right, double edge) {
  return [=](double x, double y) { return std::lerp(left(x, y), right(x, y), 1 / (1 + std::exp(edge - x))); };
}

// Black and white with hard edges, as a camera would show it that takes `samples` by `samples` points in each pixel.
Pattern sharpened(const Pattern& pattern, int samples) {
  return [=](double x, double y) {
    double sum = 0;
    for (int n = 0; n < samples * samples; ++n) {
      const auto [row, column] = std::div(n, samples);
      sum += pattern(x + (column + 0.5) / samples - 0.5, y + (row + 0.5) / samples - 0.5) > 0 ? 95 : -95;
    }
    return sum / (samples * samples);
  };
}

// A square of the pattern around (64, 64), turned by `degrees`, on a dark ground.
Pattern patch(const Pattern& pattern, double degrees) {
  return [pattern, back = turn(-degrees)](double x, double y) {
    const dic::Motion moved = back.at(x - 64, y - 64);
    return std::max(std::abs(x - 64 + moved.u), std::abs(y - 64 + moved.v)) < 38 ? pattern(x, y) : -1;
  };
}

TEST_CASE("no fraction of a pixel has a bias") {
  for (int tenths = 0; tenths < 10; ++tenths) {
    const Scene scene{.width = 96, .height = 96, .motion = {7 + tenths / 10.0, -3 - tenths / 10.0}};
    check_all_found(scene, field_of(scene.job()), 0.006);
  }
}

TEST_CASE("faint speckle converges, with the precision of its bits") {
  Scene scene{.width = 112, .height = 112, .motion = {0.3, -0.4, 0.002}, .contrast = 0.04};
  double tolerance = 0.08;
  SECTION("in 8 bits") {}
  SECTION("in 16 bits, beside white and black") {
    scene.bits = 16;
    scene.pattern = [faint = speckle()](double x, double y) {
      return faint(x, y) + 4000 * (std::exp(-(x * x + y * y) / 12) - std::exp(-(x * x + (y - 111) * (y - 111)) / 12));
    };
    tolerance = 0.005;
  }
  const Score found = score(scene, field_of(scene.job()));
  CHECK(found.converged == found.in_view);
  CHECK(found.worst < tolerance);
}

TEST_CASE("any turn and any shift are found") {
  const dic::Motion motion = GENERATE(turn(20), turn(90), turn(170), turn(-45, 20, -30), turn(0, 100, -7.3));
  CAPTURE(motion.u, motion.ux, motion.vx);
  const Scene scene{.width = 176, .motion = motion, .noise = 1};
  const dic::Field field = field_of(scene.job());
  check_all_found(scene, field, 0.05);
  CHECK(count_of(field, dic::Verdict::Converged) + count_of(field, dic::Verdict::OutOfView) ==
        std::ssize(field.points));
  for (const dic::FieldPoint& point : field.points) CHECK(std::hypot(point.strain.xx, point.strain.xy) < 0.001);
}

TEST_CASE("a shift beyond the range of a warp's numbers is found") {
  const Scene scene{.width = 2200, .height = 56, .motion = {2080.4, 0.3}};
  dic::Job job = scene.job();
  job.range = 1;
  job.step = 28;
  check_all_found(scene, field_of(job), 0.01);
}

TEST_CASE("the strain is Green-Lagrange's, whatever the turn") {
  // A stretch of 2% across and a shear of 1%, and then the turn.
  const dic::Motion turned = turn(GENERATE(0, 60));
  const double cosine = 1 + turned.ux;
  const double sine = turned.vx;
  const Scene scene{.motion = {1, 2, 1.02 * cosine - 1, 0.01 * cosine - sine, 1.02 * sine, 0.01 * sine + cosine - 1}};
  dic::Job job = scene.job();
  job.step = GENERATE(16, 80);  // which leaves one point
  for (const dic::Field field = field_of(job); const dic::FieldPoint& point : field.points) {
    if (point.verdict == dic::Verdict::OutOfView) continue;
    CHECK(std::abs(point.strain.xx - 0.0202) < 0.0003);
    CHECK(std::abs(point.strain.yy - 0.00005) < 0.0003);
    CHECK(std::abs(point.strain.xy - 0.0051) < 0.0003);
  }
}

TEST_CASE("a pattern that repeats is ambiguous, unless the shift has a bound") {
  const double pitch = GENERATE(5.7, 10.3, 41.0);
  const Scene scene{.width = 128, .height = 128, .pattern = lattice(pitch, 0), .motion = {1.3, -1.6}, .noise = 1};
  dic::Job job = scene.job();
  const dic::Field field = field_of(job);
  CHECK(count_of(field, dic::Verdict::Ambiguous) == std::ssize(field.points));
  job.max_shift = 2;
  check_all_found(scene, field_of(job), 0.03);
}

TEST_CASE("speckle that is tiled is not taken for a far twin") {
  const auto tiled = [tile = speckle()](double x, double y) { return tile(x - 150 * std::floor(x / 150), y); };
  const Scene scene{.width = 260, .height = 80, .pattern = tiled, .motion = {-90.3, 1}};
  dic::Job job = scene.job();
  job.mask = {scene.width, scene.height, {}};
  for (int n = 0; n < scene.width * scene.height; ++n) job.mask.pixels.push_back(n % scene.width < 90 ? 1 : 0);
  const dic::Field field = field_of(job);
  CHECK(count_of(field, dic::Verdict::Converged) == 0);
  CHECK(count_of(field, dic::Verdict::Ambiguous) > 0);
}

TEST_CASE("a move by nearly a whole tile is not taken for a small one") {
  const auto tiled = [tile = speckle()](double x, double y) { return tile(x - 150 * std::floor(x / 150), y); };
  const Scene scene{.width = 360, .height = 64, .pattern = tiled, .motion = {146.3, 1}};
  CHECK(count_of(field_of(scene.job()), dic::Verdict::Converged) == 0);
}

TEST_CASE("a grid takes its place from speckle beside it") {
  const Scene scene{.height = 96, .pattern = joined(speckle(), lattice(10.3, 20), 50), .motion = {12.3, -1.6}};
  check_all_found(scene, field_of(scene.job()), 0.02);
}

TEST_CASE("a square of grid is not taken for itself turned") {
  const auto square = [grid = lattice(6.1, 55)](double x, double y) {
    return grid(x, y) / (1 + std::exp(1.5 * (std::max(std::abs(x - 80), std::abs(y - 80)) - 45)));
  };
  const Scene scene{.pattern = square, .motion = {GENERATE(-12.0, 22.4), -13.4}};
  CHECK(score(scene, field_of(scene.job())).worst < 0.3);
}

TEST_CASE("stripes fix nothing along them, however noisy") {
  Scene scene{
      .height = 96, .pattern = stripes(9.3, GENERATE(0, 33)), .motion = {2.3, -1.6}, .noise = GENERATE(0.0, 6.0)};
  CHECK(score(scene, field_of(scene.job())).converged == 0);

  scene.pattern = joined(speckle(), scene.pattern, 50);
  for (const dic::Field field = field_of(scene.job()); const dic::FieldPoint& point : field.points) {
    CAPTURE(point.x, point.y);
    if (point.x < 50) CHECK(point.converged());
    if (point.x > 80) CHECK(!point.converged());
  }
}

TEST_CASE("the jagged edges of sharp stripes are no texture") {
  const auto sharp = [soft = stripes(8, 70)](double x, double y) { return 90 * std::tanh(soft(x, y) / 10); };
  const Scene scene{.height = 96, .pattern = joined(speckle(), sharp, 50), .motion = {2.3, -1.6}, .noise = 1};
  for (const dic::Field field = field_of(scene.job()); const dic::FieldPoint& point : field.points) {
    if (point.x == 32 || point.x > 80) CHECK(point.converged() == (point.x == 32));
  }
}

TEST_CASE("the steps in the edges of slanted stripes do not carry a point along them") {
  const int samples = GENERATE(1, 2, 4);
  const auto [degrees, noise] = GENERATE(std::pair{4.0, 0.0}, std::pair{1.5, 3.0}, std::pair{43.0, 0.0});
  CAPTURE(samples, degrees);
  const Pattern lines = patch(stripes(8, degrees), degrees);
  const Scene scene{
      .width = 128, .height = 128, .pattern = sharpened(lines, samples), .motion = {0.5, 0.3}, .noise = noise};
  dic::Job job = scene.job();
  job.max_shift = 3;  // so that no point is saved by being ambiguous
  CHECK(score(scene, field_of(job)).worst < 0.5);
}

TEST_CASE("hard edges in all directions, and smooth streaks, are texture") {
  const auto streaks = [blobs = speckle()](double x, double y) { return blobs(0.8 * x + 0.6 * y, 0.2 * y - 0.15 * x); };
  Scene scene{.width = 112, .height = 112, .pattern = streaks, .motion = {0.5, 0.3}};
  if (GENERATE(false, true)) scene.pattern = sharpened(speckle(), 1);
  check_all_found(scene, field_of(scene.job()), 0.15);
}

TEST_CASE("nothing converges on another picture, not even small subsets of coarse speckle") {
  const double grain = GENERATE(1.5, 4.0);
  const Scene scene{.width = 112, .height = 112, .pattern = speckle(grain)};
  dic::Job job{scene.picture(scene.pattern, 1), {scene.picture(speckle(grain, 2), 2), scene.picture(stripes(1, 0), 3)}};
  job.subset = GENERATE(9, 33);
  for (const dic::Field& field : golden_fields(job)) CHECK(count_of(field, dic::Verdict::Converged) == 0);
}

TEST_CASE("each side of a crack has its own motion, and no strain from the other") {
  const Scene left{.width = 176, .motion = {-1.5, 0.5}};
  const Scene right{.width = 176, .motion = turn(GENERATE(0, 30), 6, 9)};
  dic::Job job = left.job();
  job.targets = {left.picture(joined(left.moved(), right.moved(), 80), 2)};
  for (const dic::Field field = field_of(job); const dic::FieldPoint& point : field.points) {
    CAPTURE(point.x, point.y);
    if (point.x <= 48 || (point.x == 128 && point.y <= 96)) CHECK(point.converged());
    if (!point.converged()) continue;
    CHECK(std::min(score(left, {{point}}).worst, score(right, {{point}}).worst) < 0.2);
    CHECK(std::abs(point.strain.xx) < 0.01);
  }
}

TEST_CASE("a subset astride a slip of a few pixels does not pass off the mean of both sides") {
  const Scene left{.height = 96, .noise = 1};
  const Scene right{.height = 96, .motion = {0, GENERATE(2.0, 3.5)}};
  const double edge = GENERATE(79.5, 85.5);
  dic::Job job = left.job();
  const auto slipped = [edge, one = left.moved(), other = right.moved()](double x, double y) {
    return x < edge ? one(x, y) : other(x, y);
  };
  job.targets = {left.picture(slipped, 2)};
  for (const dic::Field field = field_of(job); const dic::FieldPoint& point : field.points) {
    CAPTURE(point.x, point.y);
    if (std::abs(point.x - edge) > 18) CHECK(point.converged());
    CHECK(score(point.x < edge ? left : right, {{point}}).worst < 0.25);
  }
}

TEST_CASE("a wave that is too short for the subset is not passed off as a lower one") {
  const Scene scene{.height = 96, .noise = 1};
  const auto wave = [](double x) { return std::cos(x * std::numbers::pi / 32); };
  dic::Job job = scene.job();
  job.targets = {scene.picture([&](double x, double y) { return scene.pattern(x, y - wave(x)); }, 2)};
  job.step = 8;
  job.subset = GENERATE(33, 15);
  const dic::Field field = field_of(job);
  CHECK((count_of(field, dic::Verdict::Bent) > 0) == (job.subset == 33));
  for (const dic::FieldPoint& point : field.points) {
    if (point.converged()) CHECK(std::abs(point.motion.v - wave(point.x)) < 0.35);
  }
}

TEST_CASE("a turn has no strain in pixels that are not square") {
  constexpr double kAspect = 4.0 / 3;
  Scene scene{.width = 112, .height = 112, .motion = turn(5)};
  scene.motion.uy /= kAspect;
  scene.motion.vx *= kAspect;
  dic::Job job = scene.job();
  job.reference.pixel_aspect = kAspect;
  CHECK_THROWS_WITH(field_of(job), Catch::Matchers::ContainsSubstring("times as wide as high"));
  job.targets[0].pixel_aspect = kAspect;
  const dic::Field field = field_of(job);
  check_all_found(scene, field, 0.01);
  for (const dic::FieldPoint& point : field.points)
    CHECK(std::hypot(point.strain.xx, point.strain.yy, point.strain.xy) < 0.0003);
}

TEST_CASE("a mask leaves out points, and keeps subsets off the ground behind the specimen") {
  const Scene scene{.height = 96, .motion = {0, 4.4}};
  const Pattern ground = speckle(1.5, 2);
  dic::Job job{scene.picture(joined(scene.pattern, ground, 90), 1),
               {scene.picture(joined(scene.moved(), ground, 90), 2)}};
  job.mask = {scene.width, scene.height, {}};
  for (int n = 0; n < scene.width * scene.height; ++n) job.mask.pixels.push_back(n % scene.width < 83 ? 1 : 0);
  const dic::Field field = field_of(job);
  CHECK(field.points.back().x == 80);
  check_all_found(scene, field, 0.01);
}

TEST_CASE("a series follows a stretch that is too large for features") {
  Scene scene{.width = 208, .height = 96, .pattern = speckle(2)};
  dic::Job job{scene.picture(scene.pattern, 1), {}};
  for (int n = 1; n <= 14; ++n) {
    scene.motion = {.ux = 0.11 * n, .vy = -0.025 * n};
    job.targets.push_back(scene.picture(scene.moved(), 2));
  }
  const dic::Field field = golden_fields(job).back();
  check_all_found(scene, field, 0.02);
  for (const dic::FieldPoint& point : field.points) {
    if (point.converged()) CHECK(std::abs(point.strain.xx - (2.54 * 2.54 - 1) / 2) < 0.003);
  }
}

}  // namespace
}  // namespace twistor::test
