#include "compiler/liveness.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace twistor::compiler {
namespace {

void visit_callees(const Module& module, int procedure, std::vector<int>& path, std::vector<int>& order) {
  if (std::ranges::count(order, procedure) != 0) return;
  path.push_back(procedure);
  for (const Block& block : module.procedures[procedure].blocks) {
    if (block.exit != Exit::kCall) continue;
    if (std::ranges::count(path, block.target) != 0) {
      throw CompileError(block.last.origin, fmt::format("this call of `{}` is recursive, and procedures have no stack",
                                                        module.procedures[block.target].name));
    }
    visit_callees(module, block.target, path, order);
  }
  path.pop_back();
  order.push_back(procedure);
}

}  // namespace

std::vector<int> callees_first(const Module& module) {
  std::vector<int> path;
  std::vector<int> order;
  visit_callees(module, module.entry, path, order);
  return order;
}

void step_back(RegSet& live, const Op& op) {
  for (const Reg reg : op.writes()) live.erase(reg);
  for (const Reg reg : op.reads()) live.insert(reg);
}

Liveness::Liveness(const Module& module)
    : module_(&module),
      order_(callees_first(module)),
      summaries_(module.procedures.size()),
      blocks_(module.procedures.size()) {
  for (const int procedure : order_) summarise(procedure);
  std::ranges::reverse(order_);
  for (const int procedure : order_) {
    solve(procedure, summaries_[procedure].wanted);
    const Table<Block>& blocks = module.procedures[procedure].blocks;
    for (int index = 0; index < blocks.count(); ++index) {
      if (blocks[index].exit != Exit::kCall) continue;
      Summary& callee = summaries_[blocks[index].target];
      for (const Reg reg : at(procedure, index).after_exit) {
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
  for (const Reg reg : at(procedure, 0).in) {
    if (is_shared(reg) || std::ranges::count(code.parameters, reg) != 0) summary.reads.insert(reg);
  }
  std::ranges::copy_if(summary.may_write, std::inserter(summary.must_write, summary.must_write.end()), is_shared);
  solve(procedure, summary.must_write);
  for (const Reg reg : at(procedure, 0).in) summary.must_write.erase(reg);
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
  Table<OfBlock>& live = blocks_[procedure] = Table<OfBlock>(code.blocks.size());
  for (bool first = true, changed = true; changed; first = false) {
    changed = first;
    for (int index = code.blocks.count() - 1; index >= 0; --index) {
      const Block& block = code.blocks[index];
      const bool may_return = block.exit == Exit::kReturn || block.exit == Exit::kUnwind ||
                              (block.exit == Exit::kCall && summaries_[block.target].unwinds);
      RegSet now = may_return ? at_return : RegSet{};
      for (const int next : successors[index]) now.insert(live[next].in.begin(), live[next].in.end());
      if (!first && now == live[index].after_exit) continue;
      changed = true;
      live[index].after_exit = std::move(now);
      walk_back(block, live[index]);
    }
  }
}

RegSet Liveness::held_across(int procedure, int block) const {
  const Block& call = module_->procedures[procedure].blocks[block];
  RegSet held = at(procedure, block).after_exit;
  std::erase_if(held, [&](Reg reg) {
    return !is_value(reg) || (call.exit == Exit::kCall && written_by(call.target).contains(reg));
  });
  drop_unwritten(held, procedure, block);
  return held;
}

RegSet Liveness::registers_after(int procedure, int block) const {
  RegSet registers = at(procedure, block).after_exit;
  registers.erase(registers.lower_bound(kAcc), registers.end());
  drop_unwritten(registers, procedure, block);
  return registers;
}

// A value that only some paths or some PEs write is live from the start of the run. But it has nothing to keep while
// the linked programs before its own are running.
void Liveness::drop_unwritten(RegSet& live, int procedure, int block) const {
  const Procedure& code = module_->procedures[procedure];
  const Block& call = code.blocks[block];
  if (procedure != module_->entry || call.exit != Exit::kCall || !module_->procedures[call.target].is_linked_main)
    return;
  const Table<std::vector<int>> successors = code.successors();
  int last = block;  // that may have run by then
  for (int index = block + 1; index < code.blocks.count(); ++index) {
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
