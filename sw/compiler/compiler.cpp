#include "compiler/compiler.hpp"

#include <map>

#include "compiler/allocator.hpp"
#include "compiler/annealer.hpp"
#include "compiler/emitter.hpp"
#include "compiler/list_scheduler.hpp"
#include "compiler/loops.hpp"
#include "compiler/prepare.hpp"

namespace twistor::compiler {
namespace {

// The schedulers count registers, but the allocator can still fail to fit them together. The procedures concerned are
// then scheduled again with a margin of unused ones, and at last not reordered at all.
constexpr std::array kMargins = {0, 1, 2, 4, 8};

class Compiler {
 public:
  Compiler(Module module, const Options& options) : module_(std::move(module)), options_(options) {
    prepare(module_, options.geometry.control_words);
    for (const int procedure : callees_first(module_)) caution_[procedure] = options.schedules ? 0 : kMargins.size();
    source_ = module_.procedures;
  }

  Compiled run() {
    std::set<int> waiting;
    for (const auto& [procedure, caution] : caution_) waiting.insert(procedure);
    for (;;) {
      schedule(waiting);
      const Liveness liveness(module_);
      const Allocation allocation = allocate(module_, liveness);
      if (!allocation.failure) {
        Compiled compiled = emit_words(module_, liveness, allocation.registers, options_.schedules);
        for (const auto& [procedure, loops] : loops_)
          compiled.loops.insert(compiled.loops.end(), loops.begin(), loops.end());
        return compiled;
      }
      waiting = allocation.crowded;
      std::erase_if(waiting, [&](int procedure) { return !caution_.contains(procedure) || !reorders(procedure); });
      if (waiting.empty()) throw CompileError(*allocation.failure);
      for (const int procedure : waiting) ++caution_[procedure];
    }
  }

 private:
  [[nodiscard]] bool reorders(int procedure) const { return caution_.at(procedure) < kMargins.size(); }

  void schedule(const std::set<int>& procedures) {
    for (const int procedure : procedures) module_.procedures[procedure] = source_[procedure];
    rename(procedures, true);
    Liveness liveness(module_);
    find_rooms(liveness);
    for (const int procedure : procedures) write_loops(procedure, liveness);
    rename(procedures, false);
    liveness = Liveness(module_);
    for (const int procedure : procedures) {
      Table<Block>& blocks = module_.procedures[procedure].blocks;
      for (int index = 0; index < blocks.count() && reorders(procedure); ++index) {
        if (blocks[index].exit == Exit::kRepeat) continue;
        const Graph graph(blocks[index].ops, surroundings(procedure, blocks[index], liveness.at(procedure, index)));
        const int bound = lower_bound(graph).cycles;
        const Plan plan = anneal(graph, list_schedule(graph, Plan::source_order(graph), bound), 1, bound);
        blocks[index].ops = arrange(graph, plan).kernel;
      }
    }
  }

  void rename(const std::set<int>& procedures, bool in_loops) {
    const Liveness liveness(module_);
    for (const int procedure : procedures) {
      Table<Block>& blocks = module_.procedures[procedure].blocks;
      for (int index = 0; index < blocks.count(); ++index) {
        if (in_loops || blocks[index].exit != Exit::kRepeat) {
          rename_temporaries(module_, procedure, blocks[index].ops, liveness.at(procedure, index).out);
        }
      }
    }
    mark_restricted(module_);
  }

  // A procedure has the registers that none of its callers holds.
  void find_rooms(const Liveness& liveness) {
    rooms_ = Table<Counts>(module_.procedures.count(), free_registers(module_));
    for (const int caller : liveness.procedures()) {
      const Table<Block>& blocks = module_.procedures[caller].blocks;
      for (int index = 0; index < blocks.count(); ++index) {
        if (blocks[index].exit != Exit::kCall) continue;
        const int callee = blocks[index].target;
        Counts left = rooms_[caller];
        for (const Reg held : liveness.held_across(caller, index)) {
          if (!liveness.at(callee, 0).in.contains(held)) count_value(left, module_.values[held], -1);
        }
        std::ranges::transform(left, rooms_[callee], rooms_[callee].begin(), std::ranges::min);
      }
    }
  }

  [[nodiscard]] Surroundings surroundings(int procedure, const Block& block, const Liveness::OfBlock& live) const {
    Counts room = rooms_[procedure];
    for (int& count : room) count -= reorders(procedure) ? kMargins.at(caution_.at(procedure)) : 0;
    return {&module_, options_.geometry, live, room, block.last, block.exit == Exit::kRepeat};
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
                                   surroundings(procedure, body, liveness.at(procedure, index)), reorders(procedure)));
      reports.back().origin = block.last.origin;
    }
    out.finish();
    join_blocks(module_.procedures[procedure]);
  }

  Module module_;
  Options options_;
  Table<Procedure> source_;
  std::map<int, std::size_t> caution_;  // an index into kMargins
  Table<Counts> rooms_;
  std::map<int, std::vector<LoopReport>> loops_;
};

}  // namespace

Compiled compile(Module module, const Options& options) { return Compiler(std::move(module), options).run(); }

}  // namespace twistor::compiler
