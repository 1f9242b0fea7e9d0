#include "kernel/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace twistor::kernel {
namespace {

using enum Operation;

constexpr int kBinsInGroup = 16;

// A value of more steps than this is kept for later passes, rather than computed again.
constexpr int kMostRepeated = 6;

int second_of_pair(int pass) { return pass | 1; }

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

void Reach::include(const Reach& other) {
  *this = {std::max(above, other.above), std::max(below, other.below), std::max(left, other.left),
           std::max(right, other.right)};
}

std::string Plane::digit_name(int digit) const { return words == 1 ? name : fmt::format("{}_word{}", name, digit); }

Sweep::Sweep(Setting setting, Shape domain, const std::vector<Sink>& ends)
    : shape(domain), sinks(ends.begin(), ends.end()), setting_(std::move(setting)) {
  const std::set<int> needed = setting_.needed_by(sinks);
  for (const int step : needed) {
    if (is_given(step)) add_leaf(step);
    if (!is_given(step) && setting_.is_table_read(step)) add_table(step);
  }
  assign_passes(needed);
  for (int number = 0; auto& [step, plane] : planes) {
    if (plane.name.empty()) plane.name = fmt::format("stage{}", ++number);
  }
  for (int pass = 0; pass < passes.count(); ++pass) {
    count_uses(pass);
    if (pass != second_of_pair(pass)) continue;
    const int lag = passes[pass].lag = passes[pass - 1].lag = std::max(passes[pass].lag, passes[pass - 1].lag);
    for (auto& [step, plane] : planes) {
      if (second_of_pair(plane.pass) == pass) plane.lag = lag;
    }
  }
  drop_needless_planes();
  for (int pass = 0; pass < passes.count(); ++pass) settle_reads(pass);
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

// A mirror turns a step round.
Reach Sweep::reach_of_read(int number) const {
  const Node& node = *steps()[number].node;
  const Node& bordered = node.operation == kGather ? node : *steps()[steps()[number].arguments[0]].node;
  Reach near;
  near.include({-node.dy, node.dy, -node.dx, node.dx});
  if (bordered.border.mode != Border::kEdge) near.include({node.dy, -node.dy, node.dx, -node.dx});
  return near;
}

Load Sweep::load_of(int number) const {
  const Step& step = steps()[number];
  if (setting_.homes.contains(number)) return {home(number), {0, shape.width, 1}};
  return {home(step.arguments[0]), step.node->view};
}

void Sweep::add_leaf(int step) {
  if (steps()[step].shape().is_scalar()) {
    scalars[step] = scalar_words;
    scalar_words += steps()[step].range().words();
  } else if (Load load = load_of(step); load.column_words() == 1) {
    load.plane = step;
    loads.push_back(load);
    planes[step].name = fmt::format("input{}", loads.count());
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

void Sweep::add_plane(int step, int pass) {
  const Node& node = *steps()[step].node;
  planes[step] = {"", node.range.words(), pass, node.operation == kBorder ? node.border : Border{}};
  passes[pass].planes.push_back(step);
}

void Sweep::add_to_window(int step, int pass) {
  const std::vector<int>& of = steps()[step].arguments;
  const auto found = std::ranges::find_if(windows, [&](const Window& window) {
    return home(window.source).name == home(of[kSource]).name && window.anchor_y == of[kAnchorY] &&
           window.anchor_x == of[kAnchorX] && window.pass == pass;
  });
  const int number = window_of[step] = static_cast<int>(found - windows.begin());
  if (number == windows.count()) {
    windows.push_back({of[kSource], of[kAnchorY], of[kAnchorX], pass, steps().count() + number});
    planes[windows.back().plane] = {fmt::format("window{}", number + 1), 2, pass};
  }
  windows[number].reach.include(reach_of_read(step));
}

// Also finds the reach.
std::map<int, int> Sweep::find_earliest_passes(const std::set<int>& needed) {
  std::map<int, int> earliest;
  std::map<int, Reach> reaches;
  for (const int step : needed) {
    int& pass = earliest[step];
    Reach& far = reaches[step];
    for (const int operand : setting_.operands(step)) {
      pass = std::max(pass, earliest[operand]);
      far.include(reaches[operand]);
    }
    if (is_fetched(step)) pass = second_of_pair(pass + 1);
    if (is_offset(step)) {
      if (!planes.contains(steps()[step].arguments[0])) pass = second_of_pair(pass) + 1;
      far.left += reach_of_read(step).left;
      far.right += reach_of_read(step).right;
    }
    reach.include(far);
  }
  return earliest;
}

// Of computing each again, in steps, up to the most that matters.
std::map<int, int> Sweep::costs_of(const std::set<int>& needed, const std::set<int>& shifted) const {
  std::map<int, int> costs;
  for (const int step : needed) {
    int cost = is_fetched(step) ? kMostRepeated : 0;
    for (const int operand : setting_.operands(step)) cost += costs[operand];
    const bool is_free = setting_.operands(step).empty() || is_offset(step) || shifted.contains(step);
    costs[step] = is_free ? 0 : std::min(cost, kMostRepeated) + 1;
  }
  return costs;
}

// In the passes that compute this step.
void Sweep::want_operands(int step, std::map<int, std::set<int>>& wanted) {
  std::set<int>& in = wanted[step];
  if (planes.contains(step)) in.erase(std::next(in.insert(planes[step].pass).first), in.end());
  if (is_offset(step)) return;
  for (const int operand : read_in_pass(step)) wanted[operand].insert(in.begin(), in.end());
  if (!is_fetched(step)) return;
  for (const int anchor : {kAnchorY, kAnchorX}) wanted[steps()[step].arguments.begin()[anchor]].insert(*in.begin() - 1);
  add_to_window(step, *in.begin() - 1);
}

// What is read at an offset is computed as early as it can be, and all else when it is first needed.
void Sweep::assign_passes(const std::set<int>& needed) {
  const std::map<int, int> earliest = find_earliest_passes(needed);
  int last = 0;
  for (const auto& [step, pass] : earliest) last = std::max(last, second_of_pair(pass));
  passes = Table<Pass>(last + 1, {});
  std::set<int> shifted;
  for (const int step : needed) {
    if (is_offset(step)) shifted.insert(steps()[step].arguments[0]);
  }
  const std::map<int, int> costs = costs_of(needed, shifted);

  std::map<int, std::set<int>> wanted;  // in which passes
  for (const Sink& sink : sinks) {
    for (const int step : sink.values) wanted[step].insert(last);
  }
  for (const int step : std::vector(needed.rbegin(), needed.rend())) {
    if (planes.contains(step)) continue;
    const std::set<int>& in = wanted[step];
    if (shifted.contains(step)) {
      add_plane(step, second_of_pair(earliest.at(step)));
    } else if (!in.empty()) {
      const int first = is_fetched(step) ? second_of_pair(*in.begin() - 1) : *in.begin();
      if (*in.rbegin() != first && costs.at(step) > kMostRepeated) add_plane(step, first);
    }
    want_operands(step, wanted);
  }
  for (Pass& pass : passes) std::ranges::sort(pass.planes);
}

void Sweep::count_uses(int pass) {
  for (const int step : passes[pass].planes) count_use(pass, step);
  for (const Window& window : windows) {
    if (window.pass != pass) continue;
    count_use(pass, window.anchor_y);
    count_use(pass, window.anchor_x);
  }
  for (const Sink& sink : sinks) {
    for (const int step : pass + 1 == passes.count() ? sink.values : std::vector<int>{}) count_use(pass, step);
  }
}

// Also learns what the pass needs of each plane, apart from its history.
void Sweep::count_use(int pass, int step) {
  Pass& reader = passes[pass];
  if (reader.uses[step]++ > 0) return;
  if (reads(pass, step)) {
    Plane& plane = planes.at(plane_read(pass, step));
    const Reach near = is_stored_before(pass, step) ? Reach{} : reach_of_read(step);
    plane.reach.include(near);
    reader.lag = std::max(reader.lag, plane.lag + near.below);
    return;
  }
  for (const int operand : read_in_pass(step)) count_use(pass, operand);
}

// An input that is read at one lag and no offset needs neither halos nor history.
void Sweep::drop_needless_planes() {
  std::erase_if(loads, [&](const Load& load) {
    std::set<int> lags;
    for (const Pass& pass : passes) {
      if (pass.uses.contains(load.plane)) lags.insert(pass.lag);
    }
    const auto [above, below, left, right] = planes.at(load.plane).reach;
    return above + below + left + right == 0 && lags.size() == 1 && planes.erase(load.plane) > 0;
  });
}

void Sweep::settle_reads(int pass) {
  Pass& reader = passes[pass];
  for (const auto& [step, uses] : reader.uses) {
    if (reads(pass, step)) {
      Plane& plane = planes.at(plane_read(pass, step));
      const int dy = steps()[step].node->dy;
      const int back = is_stored_before(pass, step) ? 0 : plane.border.mode == Border::kEdge ? -dy : std::abs(dy);
      // One row at least, from which the last row of the image can be repeated.
      plane.history = std::max({plane.history, reader.lag - plane.lag + back, int{plane.is_read_across_rows()}});
    } else if (is_given(step) && !scalars.contains(step)) {
      // Views that differ only within a column share their load.
      Load load = load_of(step);
      const int phase = static_cast<int>(load.view.start % load.view.column_step);
      const bool can_start_early = load.view.row_step >= 0;
      const int word = (can_start_early ? phase * load.place.pixel_words() : 0) + load.place.first_word();
      load.view.start -= can_start_early ? phase : 0;
      load.lag = reader.lag;
      const auto found = std::ranges::find_if(loads, [&](const Load& other) {
        return other.place.name == load.place.name && other.view == load.view && other.lag == load.lag;
      });
      const int number = static_cast<int>(found - loads.begin());
      if (number == loads.count()) loads.push_back(load);
      loads[number].last_words = std::max(loads[number].last_words, word + steps()[step].range().words());
      reader.landed[step] = {number, word};
    }
  }
}

}  // namespace twistor::kernel
