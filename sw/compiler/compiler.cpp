#include "compiler/compiler.hpp"

#include <map>
#include <span>

#include "compiler/passes.hpp"
#include "isa/transformed.hpp"

namespace twistor::compiler {
namespace {

// The schedulers count registers, but the allocator can still fail to fit them together. The procedures concerned are
// then scheduled again with a margin of unused ones in that file, and at last not reordered at all.
constexpr std::array kMargins = {0, 1, 2, 4, 8};

class Compiler {
 public:
  struct Pass {
    std::string_view name;
    void (*run)(Compiler& compiler);
  };

  // docs/internals/compiler.md says what each does. If registers are short, all from "rename" on run again.
  static constexpr auto passes() {
    return std::to_array<Pass>({
        {"source", [](Compiler& it) { drop_unreached(it.module_); }},
        {"calls", [](Compiler& it) { spell_out_calls(it.module_); }},
        {"values", [](Compiler& it) { check_values(it.module_); }},
        {"cuts", [](Compiler& it) { cut_long_blocks(it.module_); }},
        {"rename", [](Compiler& it) { it.start_schedules(); }},
        {"loops", [](Compiler& it) { it.schedule_loops(); }},
        {"blocks", [](Compiler& it) { it.schedule_blocks(); }},
        {"registers", [](Compiler& it) { it.allocate_registers(); }},
    });
  }

  Compiler(Module module, Options options) : module_(std::move(module)), options_(std::move(options)) {}

  Compiled run() {
    constexpr auto kPasses = passes();
    const auto* first = kPasses.begin();
    do {
      for (const Pass& pass : std::span(first, kPasses.end())) {
        pass.run(*this);
        if (options_.after_pass) options_.after_pass(pass.name, module_);
      }
      first = std::ranges::find(kPasses, "rename", &Pass::name);
    } while (!waiting_.empty());
    Compiled compiled = emit_words(module_, options_.schedules);
    for (const auto& [procedure, loops] : loops_)
      compiled.loops.insert(compiled.loops.end(), loops.begin(), loops.end());
    return compiled;
  }

 private:
  [[nodiscard]] bool reorders(int procedure) const {
    return std::ranges::max(caution_.at(procedure)) < kMargins.size();
  }

  void start_schedules() {
    if (source_.empty()) {
      source_ = module_.procedures;
      for (const int procedure : CallOrders(module_).as_met) {
        caution_[procedure].fill(options_.schedules ? 0 : kMargins.size());
        waiting_.insert(procedure);
      }
    }
    for (const int procedure : waiting_) module_.procedures[procedure] = source_[procedure];
    rename(true);
  }

  void schedule_loops() {
    const Liveness liveness(module_);
    find_rooms(liveness);
    for (const int procedure : waiting_) write_loops(procedure, liveness);
  }

  void schedule_blocks() {
    rename(false);
    const Liveness liveness(module_);
    for (const int procedure : waiting_) {
      for (Block& block : module_.procedures[procedure].blocks) {
        if (!reorders(procedure) || block.exit == Exit::kRepeat) continue;
        const Graph graph(block.ops, surroundings(procedure, block, liveness));
        const int bound = lower_bound(graph).cycles;
        const Plan plan = anneal(graph, list_schedule(graph, Plan::source_order(graph), bound), 1, bound);
        block.ops = arrange(graph, plan).kernel;
      }
    }
  }

  void allocate_registers() {
    const std::optional<Shortage> shortage = allocate(module_, Liveness(module_));
    waiting_.clear();
    if (!shortage) return;
    for (const int procedure : shortage->crowded) {
      if (!caution_.contains(procedure) || !reorders(procedure)) continue;
      waiting_.insert(procedure);
      ++caution_[procedure].at(shortage->file == File::kScalar ? 0 : 1);
    }
    if (waiting_.empty()) throw CompileError(shortage->error);
  }

  void rename(bool in_loops) {
    const Liveness liveness(module_);
    for (const int procedure : waiting_) {
      for (Block& block : module_.procedures[procedure].blocks) {
        if (in_loops || block.exit != Exit::kRepeat) {
          rename_temporaries(module_, procedure, block.ops, liveness.at(block).out);
        }
      }
    }
    mark_restricted(module_);
  }

  // A procedure has the registers that none of its callers holds.
  void find_rooms(const Liveness& liveness) {
    rooms_ = free_registers(module_, liveness);
    for (const int caller : liveness.procedures().callers_first) {
      for (const Block& call : module_.procedures[caller].blocks) {
        if (call.exit != Exit::kCall) continue;
        Counts left = rooms_[caller];
        for (const Reg held : liveness.held_across(call)) {
          if (!liveness.on_entry(call.target).contains(held)) count_value(left, module_.values[held], -1);
        }
        std::ranges::transform(left, rooms_[call.target], rooms_[call.target].begin(), std::ranges::min);
      }
    }
  }

  [[nodiscard]] Surroundings surroundings(int procedure, const Block& block, const Liveness& liveness) const {
    Counts room = rooms_[procedure];
    for (std::size_t kind = 0; kind < room.size() && reorders(procedure); ++kind)
      room.at(kind) -= kMargins.at(caution_.at(procedure).at(kind / 2));
    return {&module_, options_.geometry, liveness.at(block), room, block.last, block.exit == Exit::kRepeat};
  }

  void write_loops(int procedure, const Liveness& liveness) {
    const Table<Block> blocks = module_.procedures[procedure].blocks;
    std::vector<LoopReport>& reports = loops_[procedure] = {};
    Builder out(module_, procedure);
    for (int index = 0; index < blocks.count(); ++index) {
      const Block& block = blocks[index];
      out.append(block.exit == Exit::kLoop ? Block{.label = block.label, .ops = block.ops} : block);
      if (block.exit != Exit::kLoop) continue;
      const Block& body = blocks[++index];
      if (body.ops.empty()) continue;
      out.set_origin(block.last.origin);
      reports.push_back(write_loop(out, module_, procedure, block.trips, body.ops,
                                   surroundings(procedure, body, liveness), reorders(procedure)));
      reports.back().origin = block.last.origin;
    }
    out.finish();
    join_blocks(module_.procedures[procedure]);
  }

  Module module_;
  Options options_;
  Table<Procedure> source_;
  std::set<int> waiting_;                              // the procedures to be scheduled
  std::map<int, std::array<std::size_t, 2>> caution_;  // indices into kMargins, for scalars and for vectors
  Table<Counts> rooms_;
  std::map<int, std::vector<LoopReport>> loops_;
};

}  // namespace

std::vector<std::string_view> pass_names() { return transformed(Compiler::passes(), &Compiler::Pass::name); }

Compiled compile(Module module, const Options& options) { return Compiler(std::move(module), options).run(); }

}  // namespace twistor::compiler
