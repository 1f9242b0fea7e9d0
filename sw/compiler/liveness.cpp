#include "compiler/liveness.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace twistor::compiler {

void CallOrders::visit(const Module& module, int procedure) {
  as_met.push_back(procedure);
  for (const Block& block : module.procedures[procedure].blocks) {
    if (block.exit != Exit::kCall || std::ranges::count(callees_first, block.target) != 0) continue;
    if (std::ranges::count(as_met, block.target) != 0) {
      throw CompileError(block.last.origin, fmt::format("this call of `{}` is recursive, and procedures have no stack",
                                                        module.procedures[block.target].name));
    }
    visit(module, block.target);
  }
  callees_first.push_back(procedure);
  callers_first.insert(callers_first.begin(), procedure);
}

void step_back(RegSet& live, const Op& op) {
  for (const Reg reg : op.writes()) live.erase(reg);
  for (const Reg reg : op.reads()) live.insert(reg);
}

Liveness::Liveness(const Module& module)
    : module_(&module), orders_(module), summaries_(module.procedures.size()), blocks_(module.labels + 1, {}) {
  for (const int procedure : orders_.callees_first) summarise(procedure);
  for (const int procedure : orders_.callers_first) {
    solve(procedure, summaries_[procedure].wanted);
    for (const Block& block : module.procedures[procedure].blocks) {
      if (block.exit != Exit::kCall) continue;
      Summary& callee = summaries_[block.target];
      for (const Reg reg : at(block).after_exit) {
        if (callee.may_write.contains(reg)) callee.wanted.insert(reg);
      }
    }
  }
}

void Liveness::summarise(int procedure) {
  const Procedure& code = module_->procedures[procedure];
  Summary& summary = summaries_[procedure];
  for (const Block& block : code.blocks) {
    for (const Op& op : block.ops)
      std::ranges::copy(op.writes(), std::inserter(summary.may_write, summary.may_write.end()));
    summary.calls_plain |= block.exit == Exit::kCallPlain;
    summary.unwinds |= block.exit == Exit::kUnwind;
    if (block.exit != Exit::kCall) continue;
    const Summary& callee = summaries_[block.target];
    summary.may_write.insert(callee.may_write.begin(), callee.may_write.end());
    summary.calls_plain |= callee.calls_plain;
    summary.unwinds |= callee.unwinds && !code.is_linked_main;
  }
  const auto is_shared = [&](Reg reg) { return module_->values[reg].procedure == kShared; };

  solve(procedure, {});
  for (const Reg reg : on_entry(procedure)) {
    if (is_shared(reg) || std::ranges::count(code.parameters, reg) != 0) summary.reads.insert(reg);
  }
  std::ranges::copy_if(summary.may_write, std::inserter(summary.must_write, summary.must_write.end()), is_shared);
  solve(procedure, summary.must_write);
  for (const Reg reg : on_entry(procedure)) summary.must_write.erase(reg);
  summary.must_write.insert(code.results.begin(), code.results.end());
}

void Liveness::walk_back(const Block& block, OfBlock& live) const {
  live.out = live.after_exit;
  if (block.exit == Exit::kCall) {
    const Summary& callee = summaries_[block.target];
    for (const Reg reg : callee.must_write) live.out.erase(reg);
    live.out.insert(callee.reads.begin(), callee.reads.end());
  }
  if (block.exit == Exit::kCallPlain) live.out.insert({kAcc, kFlags, kRouting});  // it might read them
  step_back(live.out, block.last);
  live.in = live.out;
  for (int index = block.ops.count() - 1; index >= 0; --index) step_back(live.in, block.ops[index]);
}

void Liveness::solve(int procedure, const RegSet& at_return) {
  const Procedure& code = module_->procedures[procedure];
  const Table<std::vector<int>> successors = code.successors();
  for (const Block& block : code.blocks) blocks_[block.label] = {};
  for (bool first = true, changed = true; changed; first = false) {
    changed = first;
    for (int index = code.blocks.count() - 1; index >= 0; --index) {
      const Block& block = code.blocks[index];
      const bool may_return = block.exit == Exit::kReturn || block.exit == Exit::kUnwind ||
                              (block.exit == Exit::kCall && summaries_[block.target].unwinds);
      RegSet now = may_return ? at_return : RegSet{};
      for (const int next : successors[index])
        std::ranges::copy(at(code.blocks[next]).in, std::inserter(now, now.end()));
      if (!first && now == at(block).after_exit) continue;
      changed = true;
      walk_back(block, blocks_[block.label] = {.after_exit = std::move(now)});
    }
  }
}

RegSet Liveness::held_across(const Block& call) const {
  RegSet held = at(call).after_exit;
  std::erase_if(held, [&](Reg reg) {
    return !is_value(reg) || (call.exit == Exit::kCall && written_by(call.target).contains(reg));
  });
  drop_unwritten(held, call);
  return held;
}

RegSet Liveness::registers_after(const Block& call) const {
  RegSet registers = at(call).after_exit;
  registers.erase(registers.lower_bound(kAcc), registers.end());
  drop_unwritten(registers, call);
  return registers;
}

// A value that only some paths or some PEs write is live from the start of the run. But it has nothing to keep while
// the linked programs before its own are running.
void Liveness::drop_unwritten(RegSet& live, const Block& call) const {
  const Procedure& code = module_->procedures[module_->entry];
  const auto place = std::ranges::find(code.blocks, call.label, &Block::label);
  if (place == code.blocks.end() || call.exit != Exit::kCall || !module_->procedures[call.target].is_linked_main)
    return;
  const Table<std::vector<int>> successors = code.successors();
  int last = static_cast<int>(place - code.blocks.begin());  // that may have run by then
  for (int index = last + 1; index < code.blocks.count(); ++index) {
    if (std::ranges::any_of(successors[index], [&](int next) { return next <= last; })) last = index;
  }
  const auto writes = [&](const Block& earlier, Reg reg) {
    const bool calls = earlier.exit == Exit::kCall;
    const bool calls_plain = calls ? reaches_plain_code(earlier.target) : earlier.exit == Exit::kCallPlain;
    return (calls && written_by(earlier.target).contains(reg)) || (calls_plain && !is_value(reg)) ||
           std::ranges::any_of(earlier.ops, [&](const Op& op) { return op.regs[kSlotD] == reg; });
  };
  std::erase_if(live, [&](Reg reg) {
    return std::none_of(code.blocks.begin(), code.blocks.begin() + last + 1,
                        [&](const Block& earlier) { return writes(earlier, reg); });
  });
}

}  // namespace twistor::compiler
