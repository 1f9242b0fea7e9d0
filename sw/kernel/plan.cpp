#include "kernel/plan.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "kernel/building.hpp"
#include "kernel/tiling.hpp"

namespace twistor::kernel {
namespace {

using enum Operation;

// For each word of a value, the steps beyond which it goes through memory rather than being computed again.
constexpr int kMostRecomputed = 20;
constexpr int kMostRecomputedInLoop = 6;
constexpr int kCountBytes = 4;

std::vector<std::vector<Expr>> stored_results(const Kernel& kernel) {
  if (kernel.results.empty()) throw KernelError(kernel.line + ": the kernel has no result");
  std::vector<std::vector<Expr>> results;
  for (const Result& result : kernel.results) {
    std::vector<Expr>& channels = results.emplace_back();
    for (const Expr& channel : result.channels) {
      traced_line = channel.node()->line;
      if (!channel.node()->open_states.empty())
        refuse("this uses a value from inside a loop, which the loop must return");
      const Range stored = result.axes.empty() ? channel.range() : range_of(result.type());
      const Expr wide = stored.words() == channel.range().words() ? channel : with_range(channel, stored);
      channels.push_back(broadcast(wide, shape_of(result.axes)));
    }
  }
  return results;
}

std::vector<Expr> joined(const std::vector<std::vector<Expr>>& results) {
  std::vector<Expr> all;
  for (const std::vector<Expr>& channels : results) all.insert(all.end(), channels.begin(), channels.end());
  return all;
}

class Planner {
 public:
  Planner(Plan& plan, const Kernel& kernel, const Geometry& geometry)
      : plan_(plan), kernel_(kernel), steps_(plan.graph.steps), setting_{&plan.graph, geometry} {
    for (int number = 0; number < steps_.count(); ++number) {
      const Node& node = *steps_[number].node;
      if (node.operation != kInput) continue;
      const auto input = static_cast<std::size_t>(node.number);
      setting_.homes[number] = {kernel.input_name(input), kernel.inputs[input].type.bytes, node.view.column_step,
                                node.part};
    }
  }

  void run() {
    std::vector<Sink> copies;
    std::set<int> wanted;
    for (std::size_t number = 0; const std::vector<Expr>& channels : plan_.results) {
      const Result& result = kernel_.results[number];
      const bool is_scalar = result.axes.empty();
      Sink sink{is_scalar ? Sink::kSum : Sink::kStore,
                {},
                {Kernel::result_name(number++), is_scalar ? 0 : result.type().bytes, channels_of(result.axes)}};
      for (const Expr& channel : channels) sink.values.push_back(plan_.graph.step_of(channel));
      // A result is made in its place, unless it comes to lie elsewhere.
      const int step = sink.values.front();
      const bool has_own_place = steps_[step].is(kInput) || steps_[step].is(kCount) || is_of_outer_loop(step);
      if (channels.size() == 1 && !has_own_place && destinations_.try_emplace(step, sink.place).second) {
        wanted.insert(step);
      } else {
        copies.push_back(sink);
      }
    }
    achieve(wanted, copies);
  }

 private:
  [[nodiscard]] bool is_home(int step) const { return setting_.homes.contains(step); }

  [[nodiscard]] bool is_whole(int step) const { return steps_[step].is_whole(); }

  // Whether it is a state or a result of a loop through external memory, which gives it its place.
  [[nodiscard]] bool is_of_outer_loop(int step) const {
    return is_whole(step) && (steps_[step].is(kState) || steps_[step].is(kAfterLoop));
  }

  // Whether it has one value for each pixel, which could go to memory.
  [[nodiscard]] bool is_storable(int step) const { return steps_[step].loop < 0 && !steps_[step].is(kLoop); }

  [[nodiscard]] bool is_costly(int step, int most) const {
    int steps = 0;
    std::set<int> seen;
    std::vector<int> open = {step};
    while (!open.empty() && steps <= most * steps_[step].range().words()) {
      const int next = open.back();
      open.pop_back();
      if (is_whole(next) || !seen.insert(next).second) continue;
      const std::vector<int> operands = setting_.operands(next);
      if (steps_[next].is(kLoop)) return true;
      if (!operands.empty() && !steps_[next].is(kOffset)) steps += steps_[next].is(kGather) ? most : 1;
      open.insert(open.end(), operands.begin(), operands.end());
    }
    return steps > most * steps_[step].range().words();
  }

  [[nodiscard]] bool must_be_home(int argument, int user) const {
    const Step& step = steps_[user];
    if (step.has_source() && argument == step.arguments.front()) return true;
    const bool is_for_pixels = step.loop >= 0 || (!step.shape().is_scalar() && !is_whole(user));
    return is_for_pixels && steps_[argument].shape().is_scalar() && is_storable(argument) &&
           !steps_[argument].is(kConstant);
  }

  // What a loop's rounds would each compute alike, if it is worth keeping.
  [[nodiscard]] std::optional<int> invariant(int argument, int user) const {
    const auto depth = [&](int step) { return steps_[plan_.graph.outermost(step)].node->open_states.size(); };
    if (!is_storable(argument) || depth(argument) >= depth(user)) return {};
    while (steps_[argument].is(kOffset) || steps_[argument].is(kBorder)) argument = steps_[argument].arguments.front();
    return is_costly(argument, kMostRecomputedInLoop) ? std::optional(argument) : std::nullopt;
  }

  // Adds what these depend on and must find in memory.
  [[nodiscard]] std::set<int> with_prerequisites(std::set<int> wanted, const std::vector<Sink>& copies) const {
    std::set<int> reached = wanted;
    for (const Sink& sink : copies) reached.insert(sink.values.begin(), sink.values.end());
    for (auto step = reached.end(); step != reached.begin();) {
      if (is_home(*--step)) continue;
      if (is_whole(*step)) wanted.insert(*step);
      for (const int argument : steps_[*step].arguments) {
        reached.insert(argument);
        if (must_be_home(argument, *step)) wanted.insert(argument);
        if (const auto kept = invariant(argument, *step)) wanted.insert(*kept);
      }
    }
    std::erase_if(wanted, [&](int step) { return is_home(step) || is_of_outer_loop(step) || !is_in_scope(step); });
    return wanted;
  }

  [[nodiscard]] bool is_in_scope(int step) const {
    return std::ranges::includes(running_states_, steps_[step].node->open_states);
  }

  // For each step, whether a sweep could compute it now.
  [[nodiscard]] Table<char> computable() const {
    Table<char> can(steps_.count(), 0);
    for (int step = 0; step < steps_.count(); ++step) {
      const auto is_there = [&](int argument) {
        return must_be_home(argument, step) ? is_home(argument) : can[argument] != 0;
      };
      can[step] = is_home(step) || (!is_whole(step) && std::ranges::all_of(steps_[step].arguments, is_there)) ? 1 : 0;
    }
    return can;
  }

  [[nodiscard]] Sink sink_for(int number) const {
    const Step& step = steps_[number];
    Sink sink = scratch_sink(plan_.graph, number);
    if (step.is(kTotal)) sink.kind = step.node->fold == Fold::kSum ? Sink::kSum : Sink::kGreatest;
    if (step.is(kCount)) sink = {Sink::kCount, {}, {sink.place.name, kCountBytes}, number};
    if (step.is(kTotal) || step.is(kCount)) sink.values = step.arguments;
    if (destinations_.contains(number)) sink.place = destinations_.at(number);
    return sink;
  }

  [[nodiscard]] Shape domain(const Sink& sink) const { return steps_[sink.values.front()].shape(); }

  // Brings these steps to memory, and makes these copies.
  void achieve(std::set<int> wanted, std::vector<Sink> copies) {
    wanted = with_prerequisites(wanted, copies);
    while (!wanted.empty() || !copies.empty()) {
      const auto scan = std::ranges::find_if(
          wanted, [&](int step) { return steps_[step].is(kScan) && is_home(steps_[step].arguments.front()); });
      if (scan != wanted.end()) {
        add_scan(*scan);
      } else if (const std::vector<Sink> batch = take_batch(wanted, copies); !batch.empty()) {
        add_sweeps(batch);
      } else {
        add_loop(*std::ranges::find_if(wanted, [&](int step) { return steps_[step].is(kLoop); }));
      }
      std::erase_if(wanted, [&](int step) { return is_home(step); });
    }
  }

  // All that one sweep can do now. Small shapes go first, as a large sweep may be waiting for them.
  std::vector<Sink> take_batch(const std::set<int>& wanted, std::vector<Sink>& copies) const {
    const Table<char> can = computable();
    const auto is_ready = [&](const Sink& sink) {
      return std::ranges::all_of(sink.values, [&](int value) { return can[value] != 0; });
    };
    std::vector<Sink> batch = copies;
    for (const int step : wanted) batch.push_back(sink_for(step));
    std::erase_if(batch, std::not_fn(is_ready));
    if (batch.empty()) return batch;
    const Shape shape = domain(
        std::ranges::min(batch, {}, [&](const Sink& sink) { return std::pair(domain(sink).size(), domain(sink)); }));
    std::erase_if(batch, [&](const Sink& sink) { return domain(sink) != shape; });
    std::erase_if(copies, [&](const Sink& sink) { return domain(sink) == shape && is_ready(sink); });
    return batch;
  }

  // What costs much and is needed again by a later sweep.
  void keep_shared_values(std::vector<Sink>& batch) const {
    const std::set<int> needed = setting_.needed_by(batch);
    const auto is_sunk = [&](int step) { return std::ranges::count(batch, step, &Sink::step) > 0; };
    const auto comes_later = [&](int user) {
      return !needed.contains(user) && !done_.contains(user) && !is_sunk(user) && steps_[user].loop < 0 &&
             !steps_[user].is(kLoop);
    };
    for (const int step : needed) {
      if (steps_[step].loop >= 0) continue;
      if (steps_[step].is(kLoop)) {
        for (const int user : steps_[step].users) {
          if (steps_[user].is(kAfterLoop) && comes_later(user)) batch.push_back(sink_for(user));
        }
      } else if (!steps_[step].is(kOffset) && !steps_[step].is(kBorder) && !is_sunk(step) &&
                 std::ranges::any_of(steps_[step].users, comes_later) && is_costly(step, kMostRecomputed)) {
        batch.push_back(sink_for(step));
      }
    }
  }

  void note_place(const Place& place, int step) {
    if (place.name.starts_with("result")) return;
    plan_.scratch[place.name] = {steps_[step].shape(), place.bytes};
  }

  void add_sweeps(std::vector<Sink> batch) {
    keep_shared_values(batch);
    done_.merge(setting_.needed_by(batch));
    for (Schedule& schedule : schedules_for(setting_, domain(batch.front()), batch, kernel_.serves_any_size)) {
      for (const Sink& sink : schedule.sweep.sinks) {
        if (sink.step < 0) continue;
        note_place(sink.place, sink.step);
        setting_.homes[sink.step] = sink.place;
        done_.insert(sink.step);
      }
      plan_.actions.emplace_back(std::move(schedule));
    }
  }

  void add_scan(int step) {
    const Place target = setting_.homes[step] = sink_for(step).place;
    note_place(target, step);
    plan_.actions.emplace_back(Scan{steps_[step].node, setting_.homes.at(steps_[step].arguments.front()), target});
  }

  // Each state has two places: a round reads one and writes the other, and then they change names.
  void add_loop(int number) {
    const Step& loop = steps_[number];
    const LoopParts parts = loop.parts();
    const Place counter = loop.node->part > 0 ? scratch_sink(plan_.graph, parts.counter).place : Place{};
    std::vector<Sink> firsts;
    std::vector<Sink> nexts;
    LoopEnd end{counter.name};
    for (std::size_t n = 0; n < parts.states.size(); ++n) {
      const Sink now = scratch_sink(plan_.graph, parts.states[n]);
      const Place next = {now.place.name + "_next", now.place.bytes};
      firsts.push_back({now.kind, {parts.firsts[n]}, now.place});
      nexts.push_back({now.kind, {parts.nexts[n]}, next});
      end.states.emplace_back(now.place, next);
      note_place(now.place, now.step);
      note_place(next, now.step);
    }
    achieve({}, firsts);
    const Homes homes_before = setting_.homes;
    const std::set<std::int64_t> states_before = running_states_;
    const auto enter = [&](int state, const Place& place) {
      setting_.homes[state] = place;
      running_states_.insert(steps_[state].node->number);
    };
    for (std::size_t n = 0; n < parts.states.size(); ++n) enter(parts.states[n], end.states[n].first);
    if (loop.node->part > 0) {
      note_place(counter, parts.counter);
      enter(parts.counter, counter);
    }
    plan_.actions.emplace_back(LoopStart{counter.name, loop.node->part});
    if (!steps_[parts.goes_on].is(kConstant) || steps_[parts.goes_on].range().low == 0) {
      achieve({parts.goes_on}, {});
      plan_.actions.emplace_back(LoopTest{setting_.homes.at(parts.goes_on)});
    }
    achieve({}, nexts);
    // What a round has made is gone afterwards, as there may have been none.
    setting_.homes = homes_before;
    setting_.homes[number] = {};
    running_states_ = states_before;
    for (const int user : loop.users)
      setting_.homes[user] = end.states.at(static_cast<std::size_t>(steps_[user].node->part)).first;
    plan_.actions.emplace_back(std::move(end));
  }

  Plan& plan_;
  const Kernel& kernel_;
  const Table<Step>& steps_;
  Setting setting_;
  Homes destinations_;
  std::set<int> done_;  // computed by some sweep, if not kept
  std::set<std::int64_t> running_states_;
};

}  // namespace

Plan::Plan(const Kernel& kernel, const Geometry& geometry, bool keeps_loops)
    : results(stored_results(kernel)), graph(joined(results), keeps_loops) {
  Planner(*this, kernel, geometry).run();
}

}  // namespace twistor::kernel
