// The steps between a front end and the schedulers.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/passes.hpp"

namespace twistor::compiler {
namespace {

// Ordering a block takes time in proportion to its stores times its accesses, and to the square of its length.
constexpr int kStoresBetweenCuts = 128;
constexpr int kOpsBetweenCuts = 2048;

void check_call(const Module& module, const Block& call) {
  const Procedure& callee = module.procedures[call.target];
  if (call.arguments.size() != callee.parameters.size() || call.results.size() != callee.results.size()) {
    throw CompileError(call.last.origin, fmt::format("`{}` takes {} and gives {} values, but this call has {} and {}",
                                                     callee.name, callee.parameters.size(), callee.results.size(),
                                                     call.arguments.size(), call.results.size()));
  }
  const auto check = [&](Reg to, Reg from, Reg named) {
    if (to != kNoReg && module.file_of(to) == File::kScalar && module.file_of(from) == File::kVector) {
      throw CompileError(call.last.origin, fmt::format("a scalar cannot hold a vector: see `{}` of `{}`",
                                                       module.values[named].name, callee.name));
    }
  };
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Reg parameter = callee.parameters[i];
    const std::int32_t constant = call.arguments[i].constant;
    check(parameter, call.arguments[i].reg, parameter);
    if (module.file_of(parameter) == File::kVector && (constant < -0x8000 || constant > 0xffff)) {
      throw CompileError(call.last.origin,
                         fmt::format("{} does not fit the 16 bits of `{}`", constant, module.values[parameter].name));
    }
  }
  for (std::size_t i = 0; i < call.results.size(); ++i) check(call.results[i], callee.results[i], callee.results[i]);
}

// For each procedure, the `main`s that may be the last one started when it runs.
Table<std::set<int>> running_mains(const Module& module) {
  Table<std::set<int>> mains(module.procedures.size());
  for (const int procedure : CallOrders(module).callers_first) {
    const Procedure& code = module.procedures[procedure];
    if (procedure == module.entry || code.is_linked_main) mains[procedure] = {procedure};
    for (const Block& block : code.blocks) {
      if (block.exit == Exit::kCall) mains[block.target].insert(mains[procedure].begin(), mains[procedure].end());
    }
  }
  return mains;
}

// The procedure that a `return` or a `halt` leaves.
int procedure_left(const Module& module, int procedure, const Block& block, const std::set<int>& mains) {
  if (block.exit == Exit::kReturn) return procedure;
  if (mains.size() == 1) return *mains.begin();
  throw CompileError(block.last.origin,
                     fmt::format("`halt` ends the `main` that is running, but that may be `{}` or `{}`: use `return`",
                                 module.procedures[*mains.begin()].name, module.procedures[*mains.rbegin()].name));
}

void spell_out_call(const Module& module, const Block& call, Builder& out) {
  check_call(module, call);
  const Procedure& callee = module.procedures[call.target];
  for (std::size_t i = 0; i < call.arguments.size(); ++i) out.assign_any(callee.parameters[i], call.arguments[i]);
  out.call(call.target, {}, {});
  for (std::size_t i = 0; i < call.results.size(); ++i) {
    if (call.results[i] != kNoReg) out.assign_any(call.results[i], {callee.results[i]});
  }
}

// Nothing recurses, so a parameter is one value for all calls, and a return address has a fixed place.
void spell_out_calls(Module& module, int procedure, const std::set<int>& mains) {
  const Procedure source = module.procedures[procedure];
  Builder out(module, procedure);
  out.set_origin(source.origin);
  if (source.makes_calls() && procedure != module.entry) {
    out.emit(scalar_op(ScalarOp::kSw, kNoReg, kNoReg, kLinkRegister, kImmediateField.put(source.link_address)));
  }
  for (const Block& block : source.blocks) {
    out.set_origin(block.last.origin);
    if (block.exit != Exit::kCall && block.exit != Exit::kReturn && block.exit != Exit::kHalt) {
      module.procedures[procedure].blocks.push_back(block);
      continue;
    }
    out.append({.label = block.label, .ops = block.ops});
    if (block.exit == Exit::kCall) {
      spell_out_call(module, block, out);
    } else if (const int left = procedure_left(module, procedure, block, mains); left == module.entry) {
      out.halt();
    } else {
      const Procedure& ended = left == procedure ? source : module.procedures[left];
      if (ended.makes_calls()) {
        out.emit(scalar_op(ScalarOp::kLw, kLinkRegister, kNoReg, kNoReg, kImmediateField.put(ended.link_address)));
      }
      if (ended.is_linked_main) out.emit(scalar_op(ScalarOp::kDmawait, kNoReg, kNoReg));  // as the end of a run does
      out.leave(left == procedure ? Exit::kReturn : Exit::kUnwind);
    }
  }
  out.place(out.new_label());
  out.finish();
}

// Finds the procedure's own named values that some path has written.
class WrittenValues {
 public:
  WrittenValues(Module& module, int procedure) : module_(module), code_(module.procedures[procedure]) {
    for (Reg reg = kFirstValue; reg < module.values.count(); ++reg) {
      if (module.values[reg].procedure == procedure && !module.values[reg].name.empty())
        numbers_.emplace(reg, numbers_.size());
    }
    on_entry_ = Table<Table<bool>>(code_.blocks.count(), Table<bool>(numbers_.size()));
    for (const Reg parameter : code_.parameters) on_entry_[0][numbers_.at(parameter)] = true;
    const Table<std::vector<int>> successors = code_.successors();
    for (bool changed = true; std::exchange(changed, false);) {
      for (int index = 0; index < code_.blocks.count(); ++index) {
        Table<bool> written = on_entry_[index];
        for (const Op& op : code_.blocks[index].ops) pass(written, op);
        for (const int next : successors[index]) changed |= merge(on_entry_[next], written);
      }
    }
  }

  // A conditional write of an undefined value has nothing to keep, so the value starts there.
  void check_and_drop_declarations() {
    for (int index = 0; index < code_.blocks.count(); ++index) {
      Block& block = code_.blocks[index];
      Table<bool>& written = on_entry_[index];
      for (Op& op : block.ops) {
        if (op.keeps_some && is_undefined(written, op.regs[kSlotD])) op.keeps_some = false;
        check(written, op.reads(), op.origin, "is read here");
        pass(written, op);
      }
      check(written, block.last.reads(), block.last.origin, "is read here");
      if (block.exit == Exit::kReturn) check(written, code_.results, block.last.origin, "is returned here");
      std::erase_if(block.ops, [](const Op& op) { return op.form == Op::Form::kDeclare; });
    }
  }

 private:
  void pass(Table<bool>& written, const Op& op) const {
    const auto found = numbers_.find(op.regs[kSlotD]);
    if (found != numbers_.end()) written[found->second] = op.form != Op::Form::kDeclare;
  }

  static bool merge(Table<bool>& into, const Table<bool>& from) {
    bool changed = false;
    for (int number = 0; number < from.count(); ++number) {
      if (from[number] && !into[number]) into[number] = changed = true;
    }
    return changed;
  }

  [[nodiscard]] bool is_undefined(const Table<bool>& written, Reg reg) const {
    return numbers_.contains(reg) && !written[numbers_.at(reg)];
  }

  void check(const Table<bool>& written, const std::vector<Reg>& regs, int origin, std::string_view use) const {
    for (const Reg reg : regs) {
      if (!is_undefined(written, reg)) continue;
      throw CompileError(origin, fmt::format("`{}` {}, but nothing has written it", module_.values[reg].name, use));
    }
  }

  const Module& module_;
  Procedure& code_;
  std::map<Reg, int> numbers_;
  Table<Table<bool>> on_entry_;
};

void check_hi_lo(const Module& module) {
  const Liveness liveness(module);
  for (const int procedure : liveness.procedures().callers_first) {
    for (const Block& block : module.procedures[procedure].blocks) {
      RegSet live = liveness.at(block).out;
      for (auto op = block.ops.rbegin(); op != block.ops.rend(); step_back(live, *op++)) {
        if (op->borrows_hi_lo && live.contains(kHiLo)) {
          throw CompileError(op->origin, "this multiplies or divides scalars, but `hi` or `lo` is still to be read");
        }
      }
    }
  }
}

// Before any time goes into what can never fit. A word holds two instructions.
void check_size(const Procedure& procedure) {
  std::ptrdiff_t instructions = 0;
  for (const Block& block : procedure.blocks) {
    instructions += block.ops.count() - std::ranges::count(block.ops, Op::Form::kDeclare, &Op::form);
  }
  if (instructions / 2 > kMaxProcedureWords) refuse_as_too_long(procedure);
}

void remove_unreached(Procedure& procedure) {
  const Table<std::vector<int>> successors = procedure.successors();
  std::set<Label> reached;
  for (std::vector<int> waiting = {0}; !waiting.empty();) {
    const int index = waiting.back();
    waiting.pop_back();
    if (reached.insert(procedure.blocks[index].label).second) {
      waiting.insert(waiting.end(), successors[index].begin(), successors[index].end());
    }
  }
  std::erase_if(procedure.blocks, [&](const Block& block) { return !reached.contains(block.label); });
}

Op inverted(const Op& branch) {
  using enum ScalarOp;
  const std::map<ScalarOp, ScalarOp> opposites = {{kBeq, kBne},   {kBne, kBeq},   {kBltz, kBgez},
                                                  {kBgez, kBltz}, {kBgtz, kBlez}, {kBlez, kBgtz}};
  Op result = scalar_op(opposites.at(branch.scalar), kNoReg, branch.regs[kSlotA], branch.regs[kSlotB]);
  result.origin = branch.origin;
  return result;
}

// Whether falling into block `index` comes to `label` with no instruction between.
bool falls_to(const Table<Block>& blocks, int index, Label label) {
  for (; index < blocks.count(); ++index) {
    if (blocks[index].label == label) return true;
    if (!blocks[index].ops.empty() || blocks[index].exit != Exit::kFall) break;
  }
  return false;
}

}  // namespace

void join_blocks(Procedure& procedure) {
  remove_unreached(procedure);
  std::set<Label> targets;
  for (int index = 0; index < procedure.blocks.count(); ++index) {
    Block& block = procedure.blocks[index];
    if (block.exit == Exit::kJump && falls_to(procedure.blocks, index + 1, block.target)) block.exit = Exit::kFall;
    if (block.exit == Exit::kFall) block.last = {};
    if (block.exit == Exit::kJump || block.exit == Exit::kBranch) targets.insert(block.target);
  }
  Table<Block> joined;
  for (int index = 0; index < procedure.blocks.count(); ++index) {
    Block& block = procedure.blocks[index];
    Block* before = joined.empty() || targets.contains(block.label) ? nullptr : &joined.back();
    if (before != nullptr && before->exit == Exit::kFall) {
      block.label = before->label;
      block.ops.insert(block.ops.begin(), before->ops.begin(), before->ops.end());
      *before = std::move(block);
    } else if (before != nullptr && before->exit == Exit::kBranch && block.exit == Exit::kJump && block.ops.empty() &&
               falls_to(procedure.blocks, index + 1, before->target)) {
      before->last = inverted(before->last);
      before->target = block.target;
    } else {
      joined.push_back(std::move(block));
    }
  }
  procedure.blocks = std::move(joined);
}

void rename_temporaries(Module& module, int procedure, Table<Op>& ops, const RegSet& live_out) {
  const auto starts_value = [](const Op& op) { return is_value(op.regs[kSlotD]) && !op.keeps_some && !op.is_step(); };
  std::map<Reg, const Op*> last_start;
  for (const Op& op : ops) {
    if (starts_value(op)) last_start[op.regs[kSlotD]] = &op;
  }
  std::map<Reg, Reg> names;
  const auto rename = [&](Reg& reg) {
    if (const auto found = names.find(reg); found != names.end()) reg = found->second;
  };
  for (Op& op : ops) {
    const bool starts = starts_value(op);
    Reg& result = op.regs[kSlotD];
    for (const Slot slot : kReadSlots) rename(op.regs[slot]);
    if (starts && live_out.contains(result) && last_start[result] == &op) {
      names.erase(result);
    } else if (starts) {
      ValueInfo info = module.values[result];
      info.procedure = procedure;
      info.origin = op.origin;
      names[result] = module.add_value(info);
    }
    rename(result);
  }
}

void mark_restricted(Module& module) {
  for (ValueInfo& value : module.values) value.restricted = false;
  for (const Procedure& procedure : module.procedures) {
    for (const Block& block : procedure.blocks) {
      for (const Op& op : block.ops) {
        if (!op.is_array()) continue;
        for (const Slot slot : {kBaseA, kBaseB, kBaseD, kIndexB, kIndexD})
          module.values[op.regs[slot]].restricted = true;
        if (op.array.c_kind != CKind::kScalar) module.values[op.regs[kSlotC]].restricted = true;
      }
    }
  }
}

void refuse_as_too_long(const Procedure& procedure) {
  throw CompileError(procedure.origin, fmt::format("`{}` is longer than the {} words that a branch reaches: split it",
                                                   procedure.name, kMaxProcedureWords));
}

void drop_unreached(Module& module) {
  for (Procedure& procedure : module.procedures) remove_unreached(procedure);
  const std::vector<int> used = CallOrders(module).as_met;
  for (int procedure = 0; procedure < module.procedures.count(); ++procedure) {
    if (std::ranges::count(used, procedure) == 0) module.procedures[procedure].blocks.clear();
    check_size(module.procedures[procedure]);
  }
  if (const Procedure& entry = module.procedures[module.entry]; !entry.parameters.empty()) {
    throw CompileError(entry.origin,
                       fmt::format("nothing calls `{}`, so it cannot take arguments: use `.parameters`", entry.name));
  }
}

void spell_out_calls(Module& module) {
  const Table<std::set<int>> mains = running_mains(module);
  for (int procedure = 0; procedure < module.procedures.count(); ++procedure) {
    if (mains[procedure].empty()) continue;
    spell_out_calls(module, procedure, mains[procedure]);
    join_blocks(module.procedures[procedure]);
  }
}

void check_values(Module& module) {
  for (int procedure = 0; procedure < module.procedures.count(); ++procedure) {
    if (!module.procedures[procedure].blocks.empty()) WrittenValues(module, procedure).check_and_drop_declarations();
  }
  check_hi_lo(module);
}

void cut_long_blocks(Module& module) {
  for (Procedure& procedure : module.procedures) {
    for (Block& block : procedure.blocks) {
      for (int index = 0, start = 0, stores = 0; index < block.ops.count(); ++index) {
        const Op& op = block.ops[index];
        stores += (op.is_array() ? op.array.store : effects_of(op.scalar).stores) ? 1 : 0;
        if (stores <= kStoresBetweenCuts && index - start < kOpsBetweenCuts) continue;
        block.ops.insert(block.ops.begin() + index, {.form = Op::Form::kCut, .origin = op.origin});
        start = index;
        stores = 0;
      }
    }
  }
}

}  // namespace twistor::compiler
