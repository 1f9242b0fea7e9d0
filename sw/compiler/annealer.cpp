#include <random>

#include "compiler/plan.hpp"

namespace twistor::compiler {
namespace {

// A try takes time in proportion to the nodes, so large graphs get fewer.
constexpr int kLoopTriesPerNode = 500;
constexpr int kLoopWork = 2'000'000;
constexpr int kBlockShare = 10;  // a block runs less often than a loop, and gets so much less
constexpr int kPatience = 4;     // it gives up after this share of the tries without a gain
constexpr int kFurthestSlide = 32;
constexpr int kAroundStall = 9;
constexpr int kOddsAgainstWorse = 48;

class Annealer {
 public:
  Annealer(const Graph& graph, Plan plan, int most_stages, unsigned seed)
      : graph_(graph),
        plan_(std::move(plan)),
        most_stages_(most_stages),
        size_(graph.nodes.count()),
        clock_(graph),
        places_(size_, 0),
        random_(seed) {
    cost_ = cost_of(graph, plan_);
    settle();
  }

  Plan run(int bound) {
    Plan best = plan_;
    Cost least = cost_;
    const int tries = std::min(kLoopTriesPerNode * size_, kLoopWork / size_) / (graph_.is_loop ? 1 : kBlockShare);
    for (int done = 0, last_gain = 0; done < std::min(tries, last_gain + tries / kPatience); ++done) {
      if (least.excess == 0 && least.half_cycles <= 2 * bound) break;
      trial_ = plan_;
      if (!(most_stages_ > 1 && below(8) == 0 ? turn() : slide()) || !keeps_ranges_apart(graph_, trial_)) continue;
      Cost cost = time_plan(graph_, trial_, clock_);
      const int limit = cost_.score() + (below(kOddsAgainstWorse) == 0 ? 2 * Cost::kPerHalfCycle : 0);
      if (cost.score() > limit) continue;
      cost.excess = lacking_registers(graph_, trial_);
      if (cost.score() > limit) continue;
      std::swap(plan_, trial_);
      cost_ = cost;
      settle();
      if (cost.score() < least.score()) {
        last_gain = done;
        best = plan_;
        least = cost;
      }
    }
    return best;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  [[nodiscard]] const Node& node_at(int place) const { return graph_.nodes[plan_.order[place]]; }

  void settle() {
    for (int place = 0; place < size_; ++place) places_[plan_.order[place]] = place;
    if (below(8) != 0 && !stalled_.empty()) return;  // stalls move slowly, and finding them takes as long as a try
    stalled_.clear();
    time_plan(graph_, plan_, clock_, &stalled_);
  }

  // Whether the gap before this place is inside a chain of `.mac`.
  [[nodiscard]] bool is_in_chain(int place) const {
    for (; place < size_; ++place) {
      if (node_at(place).range[0] != kNoRange) return !node_at(place).opens[0];
    }
    return false;
  }

  // Moves the place where the pass begins, which changes no order.
  bool turn() {
    const int count = 1 + below(std::min(size_, kFurthestSlide));
    const bool forward = below(2) == 0;
    const int cut = forward ? count : size_ - count;
    for (int place = cut; place < size_; ++place) ++trial_.stage[trial_.order[place]];
    std::rotate(trial_.order.begin(), trial_.order.begin() + cut, trial_.order.end());
    const int lowest = *std::ranges::min_element(trial_.stage);
    for (int& stage : trial_.stage) stage -= lowest;
    return trial_.stages() <= most_stages_;
  }

  // The furthest gap that the run [from, to) can move to.
  [[nodiscard]] int furthest_gap(int from, int to, bool forward) const {
    int gap = forward ? std::min(size_, to + kFurthestSlide) : std::max(0, from - kFurthestSlide);
    for (int place = from; place < to; ++place) {
      const int index = plan_.order[place];
      for (const Edge& edge : forward ? node_at(place).after : node_at(place).before) {
        const int other = places_[edge.node];
        if (forward && other >= to && plan_.binds(index, edge)) gap = std::min(gap, other);
        if (!forward && other < from && plan_.binds(edge.node, {index, edge.distance})) gap = std::max(gap, other + 1);
      }
    }
    return gap;
  }

  bool slide() {
    int from = below(size_);
    if (!stalled_.empty() && below(2) == 0) {
      const int stall = stalled_[static_cast<std::size_t>(below(static_cast<int>(stalled_.size())))];
      from = ((stall + below(2 * kAroundStall) - kAroundStall) % size_ + size_) % size_;
    }
    int to = std::min(size_, from + (below(3) == 0 ? 2 + below(4) : 1));
    const bool is_term = node_at(from).range[0] == kNoRange || (!node_at(from).opens[0] && below(2) == 0);
    const bool whole_chains = to > from + 1 || !is_term;
    while (whole_chains && from > 0 && is_in_chain(from)) --from;
    while (whole_chains && is_in_chain(to)) ++to;

    const bool forward = below(2) == 0;
    const int edge = forward ? to : from;
    const int room = std::abs(furthest_gap(from, to, forward) - edge);
    if (room == 0) return false;
    const int step = forward ? 1 : -1;
    int gap = edge + step * (1 + below(room));
    while (whole_chains && gap != edge && is_in_chain(gap)) gap -= step;
    const auto at = [&](int place) { return trial_.order.begin() + place; };
    forward ? std::rotate(at(from), at(to), at(gap)) : std::rotate(at(gap), at(from), at(to));
    return gap != edge;
  }

  const Graph& graph_;
  Plan plan_;
  Plan trial_;
  Cost cost_;
  int most_stages_;
  int size_;
  Clock clock_;
  Table<int> places_;
  std::vector<int> stalled_;
  std::minstd_rand random_;
};

}  // namespace

Plan anneal(const Graph& graph, Plan plan, int most_stages, int bound, unsigned seed) {
  return graph.nodes.count() < 2 ? plan : Annealer(graph, std::move(plan), most_stages, seed).run(bound);
}

}  // namespace twistor::compiler
