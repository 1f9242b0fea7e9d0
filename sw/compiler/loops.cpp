// Modulo scheduling: the passes of a hardware loop overlap, so that one's waits are filled by its neighbours' work.
#include <limits>
#include <map>
#include <memory>
#include <utility>

#include "compiler/passes.hpp"

namespace twistor::compiler {
namespace {

constexpr int kAssumedTrips = 32;
constexpr int kMostUnrolledNodes = 80;
constexpr int kMostCopies = 8;
constexpr unsigned kMostSeeds = 24;
constexpr int kNearMissPercent = 8;

// One way to write the loop.
struct Form {
  std::shared_ptr<const Graph> graph;  // of `copies` passes of the source
  int copies = 1;
  Plan plan;
  Cost cost = {};
  int half_cycles_alone = 0;  // of a pass that overlaps no other

  [[nodiscard]] int passes_outside() const { return (plan.stages() - 1) * copies; }  // in the prologue and epilogue
  [[nodiscard]] double half_cycles_a_pass() const { return static_cast<double>(cost.half_cycles) / copies; }
};

// The places in an order that no range spans.
std::vector<int> clean_cuts(const Graph& graph, const Plan& plan) {
  std::map<std::pair<std::size_t, int>, int> ends;
  const auto for_ranges = [&](int place, auto visit) {
    const Node& node = graph.nodes[plan.order[place]];
    for (std::size_t state = 0; state < kStates; ++state) {
      if (node.range[state] != kNoRange) visit(ends[{state, node.range[state]}]);
    }
  };
  for (int place = 0; place < plan.order.count(); ++place) for_ranges(place, [&](int& end) { end = place; });
  std::vector<int> cuts;
  for (int place = 0, open_until = 0; place < plan.order.count(); ++place) {
    if (place > open_until) cuts.push_back(place);
    for_ranges(place, [&](int end) { open_until = std::max(open_until, end); });
  }
  return cuts;
}

// The end of each pass goes beside the start of the next.
Plan two_stages(const Graph& graph, const Plan& plain, int bound) {
  Plan best = plain;
  int least = cost_of(graph, best).score();
  for (const Plan& whole : {plain, Plan::source_order(graph)}) {
    const std::vector<int> cuts = clean_cuts(graph, whole);
    for (int last_cut = 0; const int eighths : {1, 2, 3, 4, 5, 6, 7}) {
      const auto cut = std::ranges::lower_bound(cuts, whole.order.count() * eighths / 8);
      if (cut == cuts.end() || std::exchange(last_cut, *cut) == *cut) continue;
      Plan plan = whole;
      for (int place = *cut; place < plan.order.count(); ++place) plan.stage[plan.order[place]] = 1;
      std::rotate(plan.order.begin(), plan.order.begin() + *cut, plan.order.end());
      plan = list_schedule(graph, plan, bound);
      const Cost cost = cost_of(graph, plan);
      if (cost.score() >= least) continue;
      best = plan;
      least = cost.score();
      if (cost.excess == 0 && cost.half_cycles <= 2 * bound) return best;
    }
  }
  return best;
}

class LoopWriter {
 public:
  LoopWriter(Module& module, int procedure, const Trips& trips, const Table<Op>& body, const Surroundings& surroundings)
      : module_(module), procedure_(procedure), trips_(trips), body_(body), around_(surroundings) {
    plain_.graph = unrolled(1);
    plain_.plan = Plan::source_order(*plain_.graph);
    plain_.cost = cost_of(*plain_.graph, plain_.plan);
    best_ = plain_;
    bound_ = lower_bound(*plain_.graph);
  }

  void search() {
    has_searched_ = true;
    best_ = plain_ = without_overlap(plain_.graph, 1);
    if (is_cut()) return;
    if (trips_.effort == Effort::kPlain) return try_other_seeds();
    int half_cycles = try_overlap(plain_);
    for (int copies = 2; trips_.effort == Effort::kFull && copies <= kMostCopies && can_gain(12); copies *= 2) {
      if (copies * body_.count() > kMostUnrolledNodes) return;
      const Form form = without_overlap(unrolled(copies), copies);
      consider(form);
      const int of_two_before = 2 * std::exchange(half_cycles, try_overlap(form));
      if (half_cycles >= of_two_before) return;
    }
  }

  void write(Builder& out) {
    const Arrangement code = arrange(*best_.graph, best_.plan);
    const Source count = trips_.count;
    const auto constant = [](int number) { return Source{kNoReg, number}; };
    const int filled = best_.plan.stages() - 1;
    const int least = std::max(0, trips_.least / best_.copies - filled);
    const Label after = out.new_label();
    Source passes = constant(least);
    Source rest = constant(count.constant % best_.copies);
    if (!count.is_constant()) {
      if (has_rest()) out.assign(rest.reg = out.temporary(), count);
      if (trips_.least < best_.passes_outside()) {
        has_rest() ? out.branch(Comparison::kUnequal,
                                out.compute(Arithmetic::kBelow, count, constant(best_.passes_outside())), {}, after)
                   : out.branch(Comparison::kEqual, count, {}, after);
      }
      if (has_rest())
        out.emit(scalar_op(ScalarOp::kAndi, rest.reg, rest.reg, kNoReg, kImmediateField.put(best_.copies - 1)));
      passes = best_.copies == 1 ? count : out.compute(Arithmetic::kDivideUnsigned, count, constant(best_.copies));
      if (filled > 0) passes = out.compute(Arithmetic::kSubtract, passes, constant(filled));
    }
    append(out, code.prologue);
    hardware_loop(out, passes, least, code.kernel);
    append(out, code.epilogue);
    out.place(after);
    if (!rest.is_constant()) hardware_loop(out, rest, 0, arrange(*unrolled(1), plain_.plan).kernel);
    for (int pass = 0; pass < rest.constant; ++pass) append(out, body_);
  }

  [[nodiscard]] LoopReport report() const {
    const Settled settled = settle(*best_.graph, best_.plan);
    return {.cycles = std::max(settled.cycles / best_.copies, bound_.over_passes.value_or(0)),
            .bound = bound_,
            .stages = best_.plan.stages(),
            .copies = best_.copies,
            .longest_wait = settled.longest_wait,
            .limit = limit(),
            .doubt = plain_.graph->doubt.value_or(std::array{0, 0})};
  }

 private:
  [[nodiscard]] bool is_cut() const { return std::ranges::count(body_, Op::Form::kCut, &Op::form) != 0; }

  [[nodiscard]] std::string_view limit() const {
    const auto is_barrier = [](const Op& op) { return op.is_barrier() || op.is(ScalarOp::kStage); };
    if (!has_searched_) return "the loop is not scheduled";
    if (trips_.effort == Effort::kPlain) return "`.plain` allows no overlap";
    if (is_cut()) return "the body is too long to overlap";
    if (fastest_ < best_.half_cycles_a_pass()) return "a faster form would not repay its start and its words";
    if (std::ranges::any_of(body_, is_barrier)) return "nothing moves across its `.barrier` or `stage`";
    if (plain_.graph->doubt) return "{} and {} may use the same word: regions could tell them apart";
    if (lacking_registers(*best_.graph, best_.plan, 1) > 0) return "registers are short";
    return trips_.effort == Effort::kCompact ? "`.compact` allows only two stages" : "the search found no better order";
  }

  std::shared_ptr<const Graph> unrolled(int copies) {
    Table<Op> ops;
    for (int copy = 0; copy < copies; ++copy) ops.insert(ops.end(), body_.begin(), body_.end());
    rename_temporaries(module_, procedure_, ops, around_.live.out);
    return std::make_shared<Graph>(std::move(ops), around_);
  }

  [[nodiscard]] Form without_overlap(std::shared_ptr<const Graph> graph, int copies) const {
    const int bound = copies * bound_.cycles;
    const Plan plan = anneal(*graph, list_schedule(*graph, Plan::source_order(*graph), bound), 1, bound);
    const Cost cost = cost_of(*graph, plan);
    return {std::move(graph), copies, plan, cost, cost.half_cycles};
  }

  // Whether a search finds the last few cycles is a matter of luck. A plain loop spends on this what others do on
  // overlap.
  void try_other_seeds() {
    const auto is_near_miss = [&] { return can_gain(0) && !can_gain(kNearMissPercent); };
    if (!is_near_miss()) return;
    const Graph& graph = *plain_.graph;
    const Plan start = list_schedule(graph, Plan::source_order(graph), bound_.cycles);
    for (unsigned seed = 2; seed <= kMostSeeds && is_near_miss(); ++seed) {
      const Plan plan = anneal(graph, start, 1, bound_.cycles, seed);
      const Cost cost = cost_of(graph, plan);
      if (cost.score() < best_.cost.score()) best_ = plain_ = {plain_.graph, 1, plan, cost, cost.half_cycles};
    }
  }

  // Returns the half cycles of the fastest form.
  int try_overlap(Form form) {
    const Graph& graph = *form.graph;
    const int bound = form.copies * bound_.cycles;
    const bool goes_deep = trips_.effort == Effort::kFull && graph.nodes.count() <= kMostUnrolledNodes;
    for (const int stages : {2, 3, kMaxStages}) {
      if (!can_gain(stages == 2 ? 2 : 5)) break;
      form.plan = anneal(graph, stages == 2 ? two_stages(graph, form.plan, bound) : form.plan, stages, bound);
      form.cost = cost_of(graph, form.plan);
      consider(form);
      if (!goes_deep || form.plan.stages() < stages) break;
    }
    return form.cost.half_cycles;
  }

  [[nodiscard]] bool can_gain(int percent) const {
    return 100 * best_.cost.half_cycles > (100 + percent) * 2 * bound_.cycles * best_.copies;
  }

  // Whether a second, plain loop takes the passes that `form` leaves.
  [[nodiscard]] bool has_rest(const Form& form) const {
    return !trips_.count.is_constant() && (form.copies > 1 || form.passes_outside() > std::max(trips_.least, 1));
  }
  [[nodiscard]] bool has_rest() const { return has_rest(best_); }

  // An estimate for the whole loop. A word of control memory is scarce, and counts as a little time.
  [[nodiscard]] std::int64_t half_cycles_of(const Form& form) const {
    const std::int64_t trips = trips_.count.is_constant() ? trips_.least : std::max(trips_.least, kAssumedTrips);
    const std::int64_t rest = trips_.count.is_constant() ? trips % form.copies : form.copies / 2;
    const int filling =
        form.plan.stages() > 1 ? form.half_cycles_alone - form.cost.half_cycles + 2 * kRegisterLatency : 0;
    const int words =
        form.cost.words * form.plan.stages() + (has_rest(form) ? plain_.cost.words + 2 * kLoopPenalty : 0);
    return (trips - rest) * form.cost.half_cycles / form.copies + rest * plain_.cost.half_cycles + filling + words / 4 +
           (has_rest(form) ? 4 * kLoopPenalty : 0);
  }

  void consider(const Form& form) {
    if (form.cost.excess > plain_.cost.excess) return;
    fastest_ = std::min(fastest_, form.half_cycles_a_pass());
    if (trips_.count.is_constant() && trips_.least < form.passes_outside() + form.copies) return;
    if (100 * half_cycles_of(form) < 99 * half_cycles_of(best_)) best_ = form;
  }

  static void append(Builder& out, const Table<Op>& ops) { out.ops().insert(out.ops().end(), ops.begin(), ops.end()); }

  static void hardware_loop(Builder& out, Source count, int least, const Table<Op>& body) {
    if (count == Source{}) return;
    const Builder::Repeat repeat = out.begin_repeat({{out.in_register(count)}, least});
    append(out, body);
    out.end_repeat(repeat);
  }

  Module& module_;
  int procedure_;
  Trips trips_;
  const Table<Op>& body_;
  const Surroundings& around_;
  Bound bound_;
  Form plain_;
  Form best_;
  bool has_searched_ = false;
  double fastest_ = std::numeric_limits<double>::max();  // half cycles a pass, of all forms that were considered
};

}  // namespace

LoopReport write_loop(Builder& out, Module& module, int procedure, const Trips& trips, const Table<Op>& body,
                      const Surroundings& surroundings, bool reorders) {
  LoopWriter writer(module, procedure, trips, body, surroundings);
  if (reorders) writer.search();
  writer.write(out);
  return writer.report();
}

}  // namespace twistor::compiler
