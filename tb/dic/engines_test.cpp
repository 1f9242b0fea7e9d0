// The microcode against the golden model.

#include <algorithm>
#include <random>

#include "iss/checked_device.hpp"
#include "programs/dic/correlator.hpp"
#include "scenes.hpp"
#include "support/devices.hpp"
#include "support/run_stats.hpp"

namespace twistor::test {
namespace {

struct Tasks {
  dic::Frame reference;
  dic::Frame target;
  std::vector<dic::Search> searches;
  std::vector<dic::Start> starts;
};

using Answers = std::pair<std::vector<dic::Shift>, std::vector<dic::Fit>>;

Answers device_answers(Session& session, const Tasks& tasks) {
  dic::Correlator correlator(session, tasks.reference, tasks.target);
  return {correlator.search(tasks.searches), correlator.fit(tasks.starts)};
}

Answers golden_answers(const Tasks& tasks) {
  Session golden(nullptr);
  return device_answers(golden, tasks);
}

Answers agreed_answers(const Tasks& tasks) { return agreed_result(golden_answers, device_answers, tasks); }

Tasks tasks_of(const dic::Job& job) { return {dic::Frame(job.reference), dic::Frame(job.targets.at(0)), {}, {}}; }

TEST_CASE("the engines agree, and follow a stretch, a shear and a change of lighting") {
  Scene scene{.width = 93, .height = 85, .motion = {-4.3, 2.6, 0.03, -0.04, 0.035, -0.02}, .bits = 12};
  dic::Job job = scene.job();
  scene.contrast = 0.6;
  job.targets = scene.job().targets;
  Tasks tasks = tasks_of(job);
  for (const int half : {4, 16, 31}) {
    tasks.searches.push_back({{46 + half % 2, 42, half}, {-6, half == 4 ? -30 : 0}, {1, half == 4 ? 36 : 4}});
    tasks.starts.push_back({{46, 42, half}, {-4, 3}});
  }
  const auto [shifts, fits] = agreed_answers(tasks);
  CheckedDevice device({.side = 8});  // which throws if a result depends on undefined state
  Session session = session_on(device, 8);
  CHECK((device_answers(session, tasks).second == fits));
  CHECK(shifts.at(1) == dic::Shift{-4, 3});
  for (const dic::Fit& fit : fits) {
    CHECK(fit.outcome == dic::Outcome::Converged);
    CHECK(std::abs(fit.warp[0] / double{dic::kOne} - 4 - scene.motion_at(46, 42).u) < 0.01);
    CHECK(std::abs(fit.warp[3] / double{dic::kOne} + 3 - scene.motion_at(46, 42).v) < 0.01);
  }
}

TEST_CASE("the largest subset is taken at a slant, in pieces of its rows") {
  const Scene scene{.width = 96, .height = 96, .motion = turn(GENERATE(45, -140), 0.3, -0.2)};
  Tasks tasks = tasks_of(scene.job());
  const auto fixed = [](double value) { return static_cast<std::int32_t>(value * dic::kOne); };
  const int cosine = fixed(1 + scene.motion.ux);
  const int sine = fixed(scene.motion.vx);
  tasks.starts = {{{48, 48, 31}, {}, dic::kIterationLimit, {0, cosine, -sine, 0, sine, cosine}}};
  const Answers answers = golden_answers(tasks);
  for (const int side : {4, 8}) CHECK((on_model(device_answers, tasks, side).result == answers));
  CHECK(answers.second.at(0).outcome == dic::Outcome::Converged);
  CHECK(std::abs(answers.second.at(0).warp[0] - fixed(0.3)) < fixed(0.005));
}

TEST_CASE("the engines agree on a stretch to five times the length") {
  const Scene scene{.width = 96, .height = 48, .motion = {0.3, -0.2, 4, 0.5, 0.25}};
  Tasks tasks = tasks_of(scene.job());
  tasks.starts = {
      {{48, 24, 6}, {}, dic::kIterationLimit, {0, 5 * dic::kOne, dic::kOne / 2, 0, dic::kOne / 4, dic::kOne}}};
  const dic::Fit fit = agreed_answers(tasks).second.at(0);
  CHECK(fit.outcome == dic::Outcome::Converged);
  CHECK(std::abs(fit.warp[0] / double{dic::kOne} - 0.3) < 0.05);
}

TEST_CASE("the engines agree on how a fit fails") {
  const Scene scene{.width = 60, .height = 30, .motion = {5.5}};
  const auto flat_at_right = [&](double x, double y) { return x > 40 ? 0 : scene.pattern(x, y); };
  const auto flat_at_left = [moved = scene.moved()](double x, double y) { return x < 20 ? 0 : moved(x, y); };
  Tasks tasks = tasks_of({scene.picture(flat_at_right, 1), {scene.picture(flat_at_left, 2)}});
  tasks.starts = {{{50, 15, 5}, {}},       {{25, 15, 5}, {28, 0}},   {{25, 15, 5}, {0, -10}},
                  {{25, 15, 5}, {-18, 0}}, {{25, 15, 5}, {5, 0}, 1}, {{25, 15, 7}, {17, 2}}};
  std::vector<dic::Outcome> outcomes;
  for (const dic::Fit& fit : agreed_answers(tasks).second) outcomes.push_back(fit.outcome);
  using enum dic::Outcome;
  CHECK(outcomes == std::vector{Featureless, OutOfView, OutOfView, Unsettled, Unsettled, Unsettled});
}

TEST_CASE("noise at full contrast overflows nothing") {
  std::mt19937 random(1);
  DeepImage reference{70, 1100, std::vector<std::uint16_t>(70L * 1100)};
  for (std::uint16_t& pixel : reference.pixels) pixel = static_cast<std::uint16_t>(65535 * (random() % 2));
  DeepImage target = reference;
  std::shuffle(target.pixels.begin(), target.pixels.begin() + 70L * 700, random);
  Tasks tasks = tasks_of({reference, {target}});
  for (const dic::Subset subset : {dic::Subset{35, 40, 4}, {35, 40, 31}, {35, 1020, 4}, {35, 1020, 31}}) {
    tasks.searches.push_back({subset, {-2, -2}, {2, 2}});
    tasks.starts.push_back({subset, {}});
  }
  const Answers answers = golden_answers(tasks);
  CHECK((on_model(device_answers, tasks, 4).result == answers));
  CHECK((on_model(device_answers, tasks, 8).result == answers));
  CHECK(answers.second.at(1).correlation < 0.2 * 32768);
  CHECK(answers.second.at(3).correlation > 0.95 * 32768);
}

TEST_CASE("the device finds a turned field with its own features") {
  const Scene scene{.width = 112, .height = 104, .motion = turn(130)};
  dic::Job job = scene.job();
  job.subset = 21;
  job.step = 28;
  job.range = 2;
  const auto [fields, stats] = on_model(dic::measure, job);
  CHECK((fields == golden_fields(job)));
  CHECK(score(scene, fields.at(0)).converged == 9);
  std::uint64_t cycles = 0;
  for (const char* stage : {"spline", "search", "prepare", "iterate", "sift", "match"})
    cycles += stage_cycles(stats, stage);
  CHECK(cycles == stats.cycles);
}

#if TWISTOR_SIDE == 8
TEST_CASE("an iteration takes at most 6,000 cycles") {
  Tasks tasks = tasks_of(Scene{.width = 48, .height = 48, .motion = {0.4, 1.3, 0.01, 0, 0.01}}.job());
  tasks.starts = {{{24, 24, 16}, {0, 1}}};
  const auto [answers, stats] = on_rtl(device_answers, tasks);
  CHECK(stage_cycles(stats, "iterate") / static_cast<std::uint64_t>(answers.second.at(0).iterations) <= 6000);
}
#endif

}  // namespace
}  // namespace twistor::test
