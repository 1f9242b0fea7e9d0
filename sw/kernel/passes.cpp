// Decides which values of a sweep get planes, and in which pass each is computed.
#include <algorithm>

#include "kernel/sweep.hpp"

namespace twistor::kernel {
namespace {

using enum Operation;

// A value of more steps than this is kept for later passes, rather than computed again.
constexpr int kMostRepeated = 6;

// A level can read at offsets what those before it have stored. They come in pairs, of which the first finds the
// anchors for the second.
int second_of_pair(int level) { return level | 1; }

// A pass, before they are counted. With loops, a level has one for each number of further rows that it computes.
struct Slot {
  int level = 0;
  int order = 0;
  Reach rows = {};

  auto operator<=>(const Slot&) const = default;
};

class Arranger {
 public:
  Arranger(Sweep& sweep, const Needs& needs) : sweep_(sweep), steps_(sweep.steps()), needs_(needs) {}

  void run() {
    const int last = number_levels(-1, 0);
    find_costs();
    for (int level = 0; level <= last; ++level) stores_[{level}];
    for (const Sink& sink : sweep_.sinks) {
      for (const int step : sink.values) wanted_[step].insert({last});
    }
    for (auto need = needs_.end(); need != needs_.begin();) {
      const int step = (--need)->first;
      want_as_anchor(step);
      steps_[step].is(kLoop) ? place_loop(step) : place(step);
    }
    count_passes();
  }

 private:
  // A loop's states get their first values on the level before it, and their next ones on its last.
  struct Levels {
    int before = 0;
    int last = 0;
  };

  [[nodiscard]] bool is_last_of_loop(int level) const {
    return std::ranges::any_of(loops_, [&](const auto& loop) { return loop.second.last == level; });
  }

  // What has more rows can serve what has fewer. So it goes first, unless it overwrites a state.
  [[nodiscard]] Slot slot(int level, const Reach& need) const {
    if (!sweep_.has_loops) return {level};
    return {level, is_last_of_loop(level) ? need.rows() : -need.rows(), {need.above, need.below}};
  }

  // Whether it can be read wherever it is needed.
  [[nodiscard]] bool is_at_hand(int step) const {
    return sweep_.operands(step).empty() || sweep_.is_offset(step) || steps_[step].is_local;
  }

  // Finds the earliest level of each step of a loop's body, or of those outside all. Returns the last.
  int number_levels(int loop, int start) {
    int last = second_of_pair(start);
    for (const auto& [step, need] : needs_) {
      if (steps_[step].loop != loop) continue;
      int level = start;
      for (const int operand : sweep_.operands(step)) level = std::max(level, earliest_[operand]);
      if (sweep_.is_fetched(step)) level = second_of_pair(level + 1);
      if (sweep_.is_offset(step)) {
        const int image = steps_[step].arguments.front();
        if (!sweep_.planes.contains(image) && !is_state(image)) shifted_.insert(image);
        if (shifted_.contains(image)) level = second_of_pair(level) + 1;
      }
      if (steps_[step].is(kLoop)) {
        loops_[step] = {last, number_levels(step, last + 1) + 2};
        level = loops_[step].last + 1;
      }
      earliest_[step] = level;
      last = std::max(last, second_of_pair(level));
    }
    return last;
  }

  [[nodiscard]] bool is_state(int step) const { return steps_[step].is(kState) && steps_[step].is_local; }

  // Of computing each again, in steps, up to the most that matters.
  void find_costs() {
    for (const auto& [step, need] : needs_) {
      int cost = sweep_.is_fetched(step) ? kMostRepeated : 0;
      for (const int operand : sweep_.operands(step)) cost += costs_[operand];
      costs_[step] = is_at_hand(step) || shifted_.contains(step) ? 0 : std::min(cost, kMostRepeated) + 1;
    }
  }

  // The level, or the one before all loops around it that are inside `scope`.
  [[nodiscard]] int lifted(int level, int scope) const {
    int outside = level;
    for (const auto& [loop, levels] : loops_) {
      const bool is_inner = scope < 0 || levels.before > loops_.at(scope).before;
      if (is_inner && levels.before < level && level <= levels.last) outside = std::min(outside, levels.before);
    }
    return outside;
  }

  // A state is overwritten in its place, from right to left.
  [[nodiscard]] bool reads_overwritten(int step) const {
    const Node& node = *steps_[step].node;
    return sweep_.is_offset(step) && is_state(steps_[step].arguments.front()) && (node.dy != 0 || node.dx > 0);
  }

  // What is read at an offset is computed as early as it can be, and all else when it is first needed. Returns -1 if
  // each pass computes it for itself.
  [[nodiscard]] int level_of_plane(int step, const std::set<Slot>& in) const {
    if (shifted_.contains(step)) return second_of_pair(earliest_.at(step));
    if (in.empty()) return -1;
    const int scope = steps_[step].loop;
    int level = lifted(in.begin()->level, scope);
    if (sweep_.is_fetched(step)) level = second_of_pair(level - 1);
    if (reads_overwritten(step) && in.rbegin()->level == loops_.at(scope).last)
      return std::min(level, loops_.at(scope).last - 2);
    const auto is_lifted = [&](const Slot& each) { return lifted(each.level, scope) != each.level; };
    const bool is_invariant = !is_at_hand(step) && std::ranges::any_of(in, is_lifted);
    const bool is_shared = costs_.at(step) > kMostRepeated && (in.size() > 1 || level != in.begin()->level);
    if (!is_invariant && !is_shared) return -1;
    return is_last_of_loop(level) ? level - 2 : level;
  }

  void add_plane(int plane, int value, const Slot& in, int counter = -1) {
    const Node& node = *steps_[value].node;
    sweep_.planes[plane] = {.words = node.range.words(),
                            .border = plane == value && node.operation == kBorder ? node.border : Border{}};
    stores_[in].push_back({{.plane = plane, .counter = counter}, value});
    wanted_[value].insert(in);
  }

  void place(int step) {
    if (sweep_.planes.contains(step)) return;
    std::set<Slot>& in = wanted_[step];
    if (const int level = level_of_plane(step, in); level >= 0) {
      const Slot own = slot(level, needs_.at(step));
      add_plane(step, step, own);
      in.erase(in.upper_bound(own), in.end());
    }
    if (is_at_hand(step)) return;
    for (const int operand : sweep_.read_in_pass(step)) wanted_[operand].insert(in.begin(), in.end());
    if (sweep_.is_fetched(step)) add_to_window(step, in.begin()->level - 1);
  }

  void place_loop(int loop) {
    const auto [counter, goes_on, states, firsts, nexts, entries] = steps_[loop].parts();
    const auto [before, last] = loops_.at(loop);
    for (std::size_t n = 0; n < states.size(); ++n) {
      const Reach& need = needs_.at(states[n]);
      add_plane(states[n], firsts[n], slot(before, need));
      stores_[slot(last, need)].push_back({{states[n]}, nexts[n]});
      wanted_[nexts[n]].insert(slot(last, need));
    }
    if (entries.empty()) return;
    Range rounds = steps_[counter].range();
    for (const int user : steps_[loop].users) {
      const auto [low, high] = steps_[steps_[user].arguments.back()].range();
      const std::int64_t step = steps_[user].node->number;
      rounds = {std::min(rounds.low, low + step), std::max(rounds.high, high + step)};
    }
    sweep_.first_entries[loop] = next_plane_;
    for (const int value : entries) {
      add_plane(next_plane_, value, slot(last, needs_.at(loop)), counter);
      sweep_.planes.at(next_plane_++).entries = rounds;
    }
  }

  // With loops, a window is fetched once for all that read it, and outside of those that keep its anchors.
  void add_to_window(int step, int level) {
    const std::vector<int>& of = steps_[step].arguments;
    const auto [inner, outer] = std::minmax(steps_[of[kAnchorY]].loop, steps_[of[kAnchorX]].loop);
    level = lifted(level, inner < 0 ? outer : inner);
    int number = 0;
    for (; number < sweep_.windows.count(); ++number) {
      const Window& window = sweep_.windows[number];
      if (sweep_.home(window.source).name == sweep_.home(of[kSource]).name && window.anchor_y == of[kAnchorY] &&
          window.anchor_x == of[kAnchorX] && (sweep_.has_loops || window_slots_[number].level == level)) {
        break;
      }
    }
    if (number == sweep_.windows.count()) {
      sweep_.windows.push_back({of[kSource], of[kAnchorY], of[kAnchorX], next_plane_});
      sweep_.planes[next_plane_++] = {"window" + std::to_string(number + 1), sweep_.has_loops ? 3 : 2};
      window_slots_.push_back({level});
    }
    sweep_.window_of[step] = number;
    sweep_.windows[number].reach.include(steps_[step].node->reach);
    Reach rows = needs_.at(step);
    rows.include(window_slots_[number].rows);
    window_slots_[number] = slot(std::min(level, window_slots_[number].level), rows);
  }

  // All reads of a window come after its anchors, so they have been placed by now.
  void want_as_anchor(int step) {
    for (int number = 0; number < sweep_.windows.count(); ++number) {
      const Window& window = sweep_.windows[number];
      if (step != window.anchor_y && step != window.anchor_x) continue;
      wanted_[step].insert(window_slots_[number]);
      for (int word = 0; word < 2; ++word) {
        if (step == (word == 0 ? window.anchor_y : window.anchor_x))
          stores_[window_slots_[number]].push_back({{window.plane}, step, word});
      }
    }
  }

  void count_passes() {
    for (const auto& [in, stores] : stores_) {
      Pass& pass = sweep_.passes.emplace_back(Pass{{stores.rbegin(), stores.rend()}, in.rows.above, in.rows.rows()});
      for (const Store& store : pass.stores) {
        Plane& plane = sweep_.planes.at(store.to.plane);
        if (plane.pass < 0) plane.pass = sweep_.passes.count() - 1;
      }
    }
    const auto passes_up_to = [&](int level) {
      return static_cast<int>(
          std::ranges::count_if(stores_, [&](const auto& each) { return each.first.level <= level; }));
    };
    for (const auto& [loop, levels] : loops_)
      sweep_.loops[loop] = {passes_up_to(levels.before), passes_up_to(levels.last) - 1};
  }

  Sweep& sweep_;
  const Table<Step>& steps_;
  const Needs& needs_;
  std::map<int, int> earliest_;
  std::map<int, int> costs_;
  std::map<int, Levels> loops_;
  std::set<int> shifted_;                 // what needs a plane, as it is read at an offset
  std::map<int, std::set<Slot>> wanted_;  // where each step is needed
  std::map<Slot, std::vector<Store>> stores_;
  Table<Slot> window_slots_;
  int next_plane_ = steps_.count();  // of those that hold no one step
};

}  // namespace

void arrange_passes(Sweep& sweep, const Needs& needs) { Arranger(sweep, needs).run(); }

}  // namespace twistor::kernel
