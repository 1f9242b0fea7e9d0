#include "kernel/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace twistor::kernel {
namespace {

using enum Operation;

constexpr int kBinsInGroup = 16;

// Between the pair of passes that ends with `second`, and their planes.
void share_lag(Sweep& sweep, int second) {
  const int lag = std::max(sweep.passes[second - 1].lag, sweep.passes[second].lag);
  sweep.passes[second - 1].lag = sweep.passes[second].lag = lag;
  for (auto& [step, plane] : sweep.planes) {
    if ((plane.pass | 1) == second) plane.lag = lag;
  }
}

}  // namespace

bool Setting::is_given(int step) const {
  return (homes.contains(step) && !graph->steps[step].is(kConstant)) || graph->steps[step].is(kView);
}

bool Setting::is_table_read(int number) const {
  const Step& step = graph->steps[number];
  if (!step.is(kGather)) return step.is(kLookup);
  const Shape& source = graph->steps[step.arguments[kSource]].shape();
  return source.height == 1 && source.width * step.range().words() <= geometry.table_words;
}

std::vector<int> Setting::operands(int number) const {
  const Step& step = graph->steps[number];
  if (is_given(number)) return {};
  if (step.is(kLoop)) return {step.arguments.begin() + 2, step.arguments.end()};
  if (!step.is(kGather)) return step.arguments;
  return {step.arguments.begin() + (is_table_read(number) ? kPlaceX : kAnchorY), step.arguments.end()};
}

std::set<int> Setting::needed_by(const std::vector<Sink>& sinks) const {
  std::set<int> needed;
  for (const Sink& sink : sinks) needed.insert(sink.values.begin(), sink.values.end());
  for (auto step = needed.end(); step != needed.begin();) {
    for (const int operand : operands(*--step)) needed.insert(operand);
  }
  return needed;
}

std::string Plane::digit_name(int digit, int counter) const {
  return name + (words == 1 ? "" : fmt::format("_word{}", digit)) + (counter < 0 ? "" : fmt::format("_at{}", counter));
}

Sweep::Sweep(Setting setting, Shape domain, const std::vector<Sink>& ends)
    : shape(domain), sinks(ends.begin(), ends.end()), setting_(std::move(setting)) {
  Needs needs;
  for (const Sink& sink : sinks) {
    for (const int step : sink.values) needs[step] = {};
  }
  setting_.graph->spread(needs, -1, [this](int step) { return operands(step); });
  has_loops = std::ranges::any_of(needs, [this](const auto& need) { return steps()[need.first].is(kLoop); });
  for (const auto& [step, need] : needs) {
    reach.include(need);
    if (is_given(step)) add_leaf(step, has_loops ? need : Reach{});
    if (!is_given(step) && setting_.is_table_read(step)) add_table(step);
  }
  arrange_passes(*this, needs);
  for (int pass = 0; pass < passes.count(); ++pass) {
    count_uses(pass);
    if (pass % 2 == 1 && !has_loops) share_lag(*this, pass);
  }
  for (int number = 0; auto& [step, plane] : planes) {
    if (plane.name.empty()) plane.name = fmt::format("stage{}", ++number);
    if (plane.is_input()) continue;
    plane.lag = passes[plane.pass].lag;
    plane.redone = passes[plane.pass].redone;
  }
  drop_needless_planes();
  for (int pass = 0; pass < passes.count(); ++pass) settle_reads(pass);
  find_lives();
}

int Sweep::table_length(int number) const {
  const Step& step = steps()[number];
  return step.is(kLookup) ? static_cast<int>(step.node->table.size()) : steps()[step.arguments[kSource]].shape().width;
}

int Sweep::column_words(const Sink& sink) const {
  return static_cast<int>(sink.values.size()) * steps()[sink.values.front()].range().words();
}

int Sweep::bins(const Sink& sink) const {
  return (steps()[sink.step].shape().width + kBinsInGroup - 1) / kBinsInGroup * kBinsInGroup;
}

bool Sweep::is_fetched(int step) const {
  return steps()[step].is(kGather) && !is_given(step) && !setting_.is_table_read(step);
}

// Its operands but for anchors, which the pass before needs.
std::vector<int> Sweep::read_in_pass(int step) const {
  const std::vector<int>& of = steps()[step].arguments;
  return is_fetched(step) ? std::vector{of[kPlaceY], of[kPlaceX]} : setting_.operands(step);
}

std::optional<Access> Sweep::access(int pass, int step) const {
  if (planes.contains(step) && planes.at(step).pass < pass) return Access{step};
  if (is_given(step)) return {};
  const Step& read = steps()[step];
  const Node& node = *read.node;
  if (read.is(kOffset)) return Access{read.arguments[0], -1, node.dy, node.dx};
  if (read.is(kAfterLoop))
    return Access{steps()[read.arguments[0]].parts().states[static_cast<std::size_t>(node.part)]};
  if (!read.is(kEntry)) return {};
  const Step& index = steps()[read.arguments[1]];
  return Access{first_entries.at(read.arguments[0]) + node.part, index.is(kState) ? read.arguments[1] : -1,
                static_cast<int>(index.range().low + node.number)};
}

int Sweep::loop_around(int pass) const {
  const auto found = std::ranges::find_if(loops, [&](const auto& loop) { return loop.second.contains(pass); });
  return found == loops.end() ? -1 : found->first;
}

bool Sweep::uses_coordinate(int pass, int axis) const {
  return std::ranges::any_of(passes[pass].uses, [&](const auto& use) {
    return steps()[use.first].is(kCoordinate) && steps()[use.first].node->number == axis && !is_given(use.first);
  });
}

Load Sweep::load_of(int number) const {
  const Step& step = steps()[number];
  if (setting_.homes.contains(number)) return {home(number), {0, shape.width, 1}};
  return {home(step.arguments[0]), step.node->view};
}

void Sweep::add_leaf(int step, const Reach& need) {
  if (steps()[step].shape().is_scalar()) {
    scalars[step] = scalar_words;
    scalar_words += steps()[step].range().words();
  } else if (Load load = load_of(step); load.column_words() == 1) {
    loads.push_back({load.place, load.view, need.above, need.rows(), step});
    planes[step] = {.name = fmt::format("input{}", loads.count()), .lag = need.above, .redone = need.rows()};
  }
}

void Sweep::add_table(int number) {
  const Step& step = steps()[number];
  const auto same = std::ranges::find_if(tables, [&](int known) {
    const Step& other = steps()[known];
    return other.node->table == step.node->table && (step.is(kLookup) || other.arguments[0] == step.arguments[0]);
  });
  table_starts[number] = same == tables.end() ? table_words : table_starts.at(*same);
  if (same != tables.end()) return;
  tables.push_back(number);
  table_words += table_length(number) * step.range().words();
}

void Sweep::count_uses(int pass) {
  for (const Store& store : passes[pass].stores) {
    passes[pass].touched.emplace(store.to.plane, store.to.counter);
    count_use(pass, store.value);
  }
  for (const Sink& sink : sinks) {
    for (const int step : pass + 1 == passes.count() ? sink.values : std::vector<int>{}) count_use(pass, step);
  }
}

// Also learns what the pass needs of each plane, apart from its history.
void Sweep::count_use(int pass, int step) {
  Pass& reader = passes[pass];
  if (reader.uses[step]++ > 0) return;
  if (const std::optional<Access> from = access(pass, step)) {
    Plane& plane = planes.at(from->plane);
    const Reach near = is_offset(step) && from->plane != step ? steps()[step].node->reach : Reach{};
    plane.reach.include(near);
    if (!has_loops) reader.lag = std::max(reader.lag, plane.lag + near.below);
    return;
  }
  for (const int operand : read_in_pass(step)) count_use(pass, operand);
}

// An input that is read on the same rows throughout, and at no offset, needs neither halos nor history.
void Sweep::drop_needless_planes() {
  std::erase_if(loads, [&](const Load& load) {
    std::set<std::pair<int, int>> rows;
    for (const Pass& pass : passes) {
      if (pass.uses.contains(load.plane)) rows.emplace(pass.lag, pass.redone);
    }
    return planes.at(load.plane).reach == Reach{} && rows.size() == 1 && planes.erase(load.plane) > 0;
  });
}

void Sweep::settle_reads(int pass) {
  Pass& reader = passes[pass];
  for (const auto& [step, uses] : reader.uses) {
    if (const std::optional<Access> from = access(pass, step)) {
      reader.touched.emplace(from->plane, from->counter);
      Plane& plane = planes.at(from->plane);
      const int back = plane.border.mode == Border::kEdge ? -from->dy : std::abs(from->dy);
      // One row at least, from which the last row of the image can be repeated.
      if (!has_loops)
        plane.history = std::max({plane.history, reader.lag - plane.lag + back, std::min(plane.reach.rows(), 1)});
    } else if (is_fetched(step)) {
      reader.touched.emplace(windows[window_of.at(step)].plane, -1);
    } else if (is_given(step) && !scalars.contains(step)) {
      land(reader, step);
    }
  }
}

// Views that differ only within a column share their load.
void Sweep::land(Pass& reader, int step) {
  Load load = load_of(step);
  auto& [start, row_step, column_step] = load.view;
  const int phase = row_step >= 0 ? static_cast<int>(start % column_step) : 0;
  const int word = phase * load.place.pixel_words() + load.place.first_word();
  start -= phase;
  load.lag = reader.lag;
  load.redone = reader.redone;
  const std::int64_t size = steps()[setting_.homes.contains(step) ? step : steps()[step].arguments[0]].shape().size();
  if (load.place.bytes == 1 && (start | row_step | column_step | size) * load.place.channels % 2 == 0) load.packing = 2;
  const auto found = std::ranges::find_if(loads, [&](const Load& other) {
    return other.plane < 0 && std::tie(other.place.name, other.view, other.lag, other.redone) ==
                                  std::tie(load.place.name, load.view, load.lag, load.redone);
  });
  const int number = static_cast<int>(found - loads.begin());
  if (number == loads.count()) loads.push_back(load);
  const int end = (word + steps()[step].range().words() - 1) / load.packing + 1;
  loads[number].last_words = std::max(loads[number].last_words, end);
  reader.landed[step] = {number, word};
}

// With loops, planes that are not needed at the same time share their memory.
void Sweep::find_lives() {
  for (auto& [step, plane] : planes) plane.live = has_loops ? Span{plane.pass, plane.pass} : Span{};
  if (!has_loops) return;
  for (const auto& [loop, first] : first_entries) {
    for (int n = 0; n < std::ssize(steps()[loop].parts().entries); ++n) planes.at(first + n).live = loops.at(loop);
  }
  for (const Window& window : windows) {
    if (const int loop = loop_around(pass_of(window)); loop >= 0) planes.at(window.plane).live = loops.at(loop);
  }
  for (int pass = 0; pass < passes.count(); ++pass) {
    for (const auto& [touched, counter] : passes[pass].touched) {
      Plane& plane = planes.at(touched);
      plane.live.last = std::max(plane.live.last, pass);
      for (const auto& [loop, span] : loops) {
        if (span.contains(pass) && !span.contains(plane.pass)) plane.live.last = std::max(plane.live.last, span.last);
      }
    }
  }
}

}  // namespace twistor::kernel
