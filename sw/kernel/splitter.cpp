// Cuts a sweep into several where it does not fit the core, or where they are faster.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "kernel/tiling.hpp"

namespace twistor::kernel {
namespace {

using enum Operation;

constexpr double kBearableOverhead = 1.15;  // two sweeps cannot be much faster than that
constexpr std::size_t kMostChoices = 5;
constexpr int kLoopWords = 10000;  // a cut between a local loop and a use of it makes both halves run it

struct Halves {
  std::vector<Sink> first;
  std::vector<Sink> second;

  [[nodiscard]] Setting between(Setting setting) const {
    for (const Sink& sink : first) {
      if (sink.step >= 0) setting.homes[sink.step] = sink.place;
    }
    return setting;
  }
};

class Cutter {
 public:
  Cutter(const Setting& setting, const std::vector<Sink>& sinks) : setting_(setting), sinks_(sinks) {
    for (const int step : setting.needed_by(sinks)) {
      if (setting.graph->steps[step].is(kOffset)) stages_.insert(behind(step));
      if (!is_work(step)) continue;
      const int when = setting.graph->outermost(step);
      if (when == step) work_.push_back(step);
      for (const int operand : setting.operands(step)) note_use(operand, when);
    }
    for (const Sink& sink : sinks) {
      for (const int value : sink.values) note_use(value, end_of(sink));
    }
  }

  // The first is the end of local loops that is nearest to the middle of the user's program, or else the place in its
  // middle half where the fewest words are live. The others are the narrowest at which a stage ends.
  [[nodiscard]] std::vector<Halves> choices() const {
    const int count = work_.count();
    if (count < 2) {
      const auto middle = sinks_.begin() + std::ssize(sinks_) / 2;
      if (middle == sinks_.begin()) return {};
      return {{{sinks_.begin(), middle}, {middle, sinks_.end()}}};
    }
    std::map<int, int> changes;
    for (const int step : work_) {
      const int words = is_loop(step) ? kLoopWords : setting_.graph->steps[step].range().words();
      changes[step] += words;
      changes[last_uses_.at(step)] -= words;
    }
    using Cut = std::tuple<int, int, int>;  // live words, distance from the middle, and the step that follows
    std::set<Cut> central;
    std::set<Cut> after_stages;
    std::set<Cut> after_loops;
    bool was_loop_live = false;
    int live = 0;
    auto change = changes.begin();
    for (int n = 1; n < count; ++n) {
      for (; change != changes.end() && change->first < work_[n]; ++change) live += change->second;
      const Cut cut(live, std::abs(2 * n - count), work_[n]);
      if (2 * std::abs(2 * n - count) <= count) central.insert(cut);
      if (stages_.contains(work_[n - 1])) after_stages.insert(cut);
      if (live < kLoopWords && was_loop_live) after_loops.emplace(0, std::get<1>(cut), work_[n]);
      was_loop_live = live >= kLoopWords;
    }
    if (!after_loops.empty()) central = after_loops;
    after_stages.erase(*central.begin());
    std::vector<Halves> all = {cut_before(std::get<2>(*central.begin()))};
    for (const Cut& cut : after_stages) {
      if (all.size() < kMostChoices) all.push_back(cut_before(std::get<2>(cut)));
    }
    std::erase_if(all, [](const Halves& halves) { return halves.first.empty(); });
    return all;
  }

  [[nodiscard]] const std::string& last_line() const {
    return setting_.graph->steps[work_.empty() ? sinks_.front().values.front() : work_.back()].node->line;
  }

 private:
  [[nodiscard]] bool is_loop(int step) const { return setting_.graph->steps[step].is(kLoop); }

  void note_use(int step, int when) { last_uses_[behind(step)] = std::max(last_uses_[behind(step)], when); }

  // A read at an offset is made again wherever it is needed.
  [[nodiscard]] bool is_work(int step) const {
    const Step& found = setting_.graph->steps[step];
    return !setting_.operands(step).empty() && !found.is(kOffset) && !found.is(kBorder);
  }

  [[nodiscard]] int behind(int step) const {
    while (!is_work(step) && !setting_.operands(step).empty()) step = setting_.operands(step).front();
    return step;
  }

  static int end_of(const Sink& sink) { return std::ranges::max(sink.values); }

  [[nodiscard]] Halves cut_before(int cut) const {
    Halves parts;
    for (const Sink& sink : sinks_) (end_of(sink) < cut ? parts.first : parts.second).push_back(sink);
    for (const int step : work_) {
      const bool is_kept = std::ranges::count(parts.first, step, &Sink::step) > 0;
      if (step < cut && last_uses_.at(step) >= cut && !is_kept && !is_loop(step))
        parts.first.push_back(scratch_sink(*setting_.graph, step));
    }
    return parts;
  }

  const Setting& setting_;
  const std::vector<Sink>& sinks_;
  Table<int> work_;
  std::set<int> stages_;  // what is read at an offset
  std::map<int, int> last_uses_;
};

double cycles_of(const std::vector<Schedule>& schedules) {
  double cycles = 0;
  for (const Schedule& schedule : schedules) cycles += schedule.cycles;
  return cycles;
}

}  // namespace

Sink scratch_sink(const Graph& graph, int step) {
  const Range& range = graph.steps[step].range();
  const bool is_scalar = graph.steps[step].shape().is_scalar();
  const int bytes = Range{0, 0xff}.contains(range) ? 1 : 2 * range.words();
  return {is_scalar ? Sink::kSum : Sink::kStore, {step}, {fmt::format("scratch{}", step), bytes}, step};
}

std::vector<Schedule> schedules_for(const Setting& setting, Shape shape, const std::vector<Sink>& sinks,
                                    bool serves_any_size) {
  std::vector<Schedule> whole;
  const Schedule& one = whole.emplace_back(Sweep(setting, shape, sinks), setting.geometry, serves_any_size);
  if (one.refusal.empty() && one.cycles < kBearableOverhead * one.least_cycles) return whole;
  const Cutter cutter(setting, sinks);
  const std::vector<Halves> choices = cutter.choices();
  if (choices.empty() && !one.refusal.empty())
    throw KernelError(fmt::format("{}: {}", cutter.last_line(), one.refusal));

  // A cut is judged by its two halves as they are. It is hopeless if their bare work is no less than the whole.
  const Halves* best = one.refusal.empty() ? nullptr : &choices.front();
  double least = HUGE_VAL;
  for (const Halves& halves : choices) {
    const Schedule first(Sweep(setting, shape, halves.first), setting.geometry, serves_any_size);
    const Schedule second(Sweep(halves.between(setting), shape, halves.second), setting.geometry, serves_any_size);
    if (!first.refusal.empty() || !second.refusal.empty() || first.cycles + second.cycles >= least) continue;
    if (one.refusal.empty() && first.least_cycles + second.least_cycles >= one.cycles) continue;
    if (one.refusal.empty() && one.sweep.has_loops && first.cycles + second.cycles >= one.cycles) continue;
    best = &halves;
    least = first.cycles + second.cycles;
  }
  if (best == nullptr) return whole;
  std::vector<Schedule> parts = schedules_for(setting, shape, best->first, serves_any_size);
  std::ranges::move(schedules_for(best->between(setting), shape, best->second, serves_any_size),
                    std::back_inserter(parts));
  return one.refusal.empty() && one.cycles <= cycles_of(parts) ? std::move(whole) : std::move(parts);
}

}  // namespace twistor::kernel
