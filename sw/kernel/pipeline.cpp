#include "kernel/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace twistor::kernel {
namespace {

bool is_commutative(Operation operation) {
  using enum Operation;
  return std::ranges::count(std::array{kAdd, kMultiply, kAnd, kOr, kXor, kMin, kMax, kEqual}, operation) != 0;
}

class PipelineMaker {
 public:
  explicit PipelineMaker(Pipeline& pipeline) : pipeline_(pipeline), steps_(pipeline.steps) {}

  int step_of(const Node& node) {
    if (const auto known = by_node_.find(&node); known != by_node_.end()) return known->second;
    Step step{&node};
    for (const auto& argument : node.arguments) step.arguments.push_back(step_of(*argument));
    std::vector<int> sorted = step.arguments;
    if (is_commutative(node.operation)) std::ranges::sort(sorted);
    const auto [entry, is_new] = by_meaning_.try_emplace(
        {node.operation, sorted, node.range.low, node.range.high, node.number, node.dy, node.dx, node.table},
        steps_.count());
    if (is_new) add(std::move(step));
    return by_node_[&node] = entry->second;
  }

  // Also learns what the pass needs of each plane, apart from its history.
  void count_use(int pass, int number) {
    Pass& reader = pipeline_.passes[pass];
    if (reader.uses[number]++ > 0) return;
    const Step& step = steps_[number];
    if (!pipeline_.reads(pass, number)) {
      for (const int argument : step.arguments) count_use(pass, argument);
      return;
    }
    Plane& plane = plane_read_by(number);
    plane.left_halo = std::max(plane.left_halo, -step.node->dx);
    plane.right_halo = std::max(plane.right_halo, step.node->dx);
    plane.is_read_across_rows |= step.node->dy != 0;
    reader.lag = std::max(reader.lag, plane.lag + std::max(step.node->dy, 0));
  }

  void keep_histories(int pass) {
    for (const auto& [number, count] : pipeline_.passes[pass].uses) {
      if (!pipeline_.reads(pass, number)) continue;
      Plane& plane = plane_read_by(number);
      // One row at least, from which the last row of the image can be repeated.
      plane.history = std::max({plane.history, pipeline_.passes[pass].lag - plane.lag - steps_[number].node->dy,
                                int{plane.is_read_across_rows}});
    }
  }

 private:
  Plane& plane_read_by(int number) {
    return pipeline_.planes.at(steps_[number].is(Operation::kOffset) ? steps_[number].arguments[0] : number);
  }

  void add(Step step) {
    for (const int argument : step.arguments) {
      step.pass = std::max(step.pass, steps_[argument].pass);
      step.reach_left = std::max(step.reach_left, steps_[argument].reach_left + std::max(-step.node->dx, 0));
      step.reach_right = std::max(step.reach_right, steps_[argument].reach_right + std::max(step.node->dx, 0));
    }
    if (step.is(Operation::kInput)) {
      step.pass = -1;
      pipeline_.planes[steps_.count()].name = parameter_name("input", static_cast<std::size_t>(step.node->number));
    } else if (step.is(Operation::kOffset)) {
      step.pass = steps_[step.arguments[0]].pass + 1;
      if (!pipeline_.planes.contains(step.arguments[0]))
        pipeline_.planes[step.arguments[0]].name = fmt::format("stage{}", ++stages_);
    } else if (step.is(Operation::kLookup)) {
      step.table_start = table_start(*step.node);
    }
    steps_.push_back(std::move(step));
  }

  int table_start(const Node& node) {
    const auto [entry, is_new] = table_starts_.try_emplace(node.table, static_cast<int>(pipeline_.tables.size()));
    for (int word = 0; is_new && word < node.range.words(); ++word) {
      for (const std::int64_t value : node.table)
        pipeline_.tables.push_back(static_cast<std::uint16_t>(value >> (16 * word)));
    }
    return entry->second;
  }

  Pipeline& pipeline_;
  Table<Step>& steps_;
  std::map<const Node*, int> by_node_;
  std::map<std::tuple<Operation, std::vector<int>, Integer, Integer, int, int, int, std::vector<std::int64_t>>, int>
      by_meaning_;
  std::map<std::vector<std::int64_t>, int> table_starts_;
  int stages_ = 0;
};

}  // namespace

Pipeline::Pipeline(const Kernel& kernel) {
  PipelineMaker maker(*this);
  int last = 0;
  for (const Result& result : kernel.results) {
    results.push_back(maker.step_of(*result.value.node()));
    last = std::max(last, steps[results.back()].pass);
  }
  passes = Table<Pass>(last + 1, {});
  for (const auto& [step, plane] : planes) {
    if (steps[step].pass >= 0) passes[steps[step].pass].planes.push_back(step);
  }
  for (int pass = 0; pass <= last; ++pass) {
    for (const int step : pass == last ? results : passes[pass].planes) maker.count_use(pass, step);
    for (const int step : passes[pass].planes) planes.at(step).lag = passes[pass].lag;
  }
  for (int pass = 0; pass <= last; ++pass) maker.keep_histories(pass);
}

}  // namespace twistor::kernel
