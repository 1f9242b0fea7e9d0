#include "compiler/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/builder.hpp"

namespace twistor::compiler {
namespace {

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

// Nothing recurses, so a parameter is one value for all calls, and a return address has a fixed place.
void spell_out_calls(Module& module, int procedure) {
  const Procedure source = module.procedures[procedure];
  const bool saves_link = source.makes_calls() && procedure != module.entry;
  const std::uint32_t link_address = kImmediateField.put(source.link_address);
  Builder out(module, procedure);
  out.set_origin(source.origin);
  if (saves_link) out.emit(scalar_op(ScalarOp::kSw, kNoReg, kNoReg, kLinkRegister, link_address));
  for (const Block& block : source.blocks) {
    out.set_origin(block.last.origin);
    if (block.exit != Exit::kCall && block.exit != Exit::kReturn) {
      module.procedures[procedure].blocks.push_back(block);
      continue;
    }
    out.append({.label = block.label, .ops = block.ops});
    if (block.exit == Exit::kCall) {
      check_call(module, block);
      const Procedure& callee = module.procedures[block.target];
      for (std::size_t i = 0; i < block.arguments.size(); ++i) out.assign_any(callee.parameters[i], block.arguments[i]);
      out.call(block.target, {}, {});
      for (std::size_t i = 0; i < block.results.size(); ++i) {
        if (block.results[i] != kNoReg) out.assign_any(block.results[i], {callee.results[i]});
      }
    } else if (procedure == module.entry) {
      out.halt();
    } else {
      if (saves_link) out.emit(scalar_op(ScalarOp::kLw, kLinkRegister, kNoReg, kNoReg, link_address));
      out.leave();
    }
  }
  out.place(out.new_label());
  out.finish();
}

// Finds the procedure's own values that some path has written.
class WrittenValues {
 public:
  WrittenValues(Module& module, int procedure)
      : module_(module), procedure_(procedure), code_(module.procedures[procedure]) {
    Table<bool> none(module.values.count(), false);
    on_entry_ = Table<Table<bool>>(code_.blocks.count(), none);
    for (const Reg parameter : code_.parameters) on_entry_[0][parameter] = true;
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
  static void pass(Table<bool>& written, const Op& op) { written[op.regs[kSlotD]] = op.form != Op::Form::kDeclare; }

  static bool merge(Table<bool>& into, const Table<bool>& from) {
    bool changed = false;
    for (Reg reg = kFirstValue; reg < from.count(); ++reg) {
      if (from[reg] && !into[reg]) into[reg] = changed = true;
    }
    return changed;
  }

  [[nodiscard]] bool is_undefined(const Table<bool>& written, Reg reg) const {
    return module_.values[reg].procedure == procedure_ && !written[reg];
  }

  void check(const Table<bool>& written, const std::vector<Reg>& regs, int origin, std::string_view use) const {
    for (const Reg reg : regs) {
      if (!is_undefined(written, reg)) continue;
      const std::string& name = module_.values[reg].name;
      throw CompileError(origin,
                         fmt::format("`{}` {}, but nothing has written it", name.empty() ? "a value" : name, use));
    }
  }

  const Module& module_;
  int procedure_;
  Procedure& code_;
  Table<Table<bool>> on_entry_;
};

void check_hi_lo(const Module& module) {
  const Liveness liveness(module);
  for (const int procedure : liveness.procedures()) {
    const Table<Block>& blocks = module.procedures[procedure].blocks;
    for (int index = 0; index < blocks.count(); ++index) {
      RegSet live = liveness.at(procedure, index).out;
      for (auto op = blocks[index].ops.rbegin(); op != blocks[index].ops.rend(); step_back(live, *op++)) {
        if (op->borrows_hi_lo && live.contains(kHiLo)) {
          throw CompileError(op->origin, "this multiplies or divides scalars, but `hi` or `lo` is still to be read");
        }
      }
    }
  }
}

// Before any time goes into what can never fit.
void check_size(const Module& module, const std::vector<int>& procedures, int control_words) {
  int instructions = 0;
  for (const int procedure : procedures) {
    for (const Block& block : module.procedures[procedure].blocks) {
      const auto declarations = std::ranges::count(block.ops, Op::Form::kDeclare, &Op::form);
      instructions += block.ops.count() - static_cast<int>(declarations) + (block.exit == Exit::kFall ? 0 : 1);
    }
    if (instructions > 2 * control_words) {
      throw CompileError(module.procedures[procedure].origin,
                         fmt::format("control memory is full here: it holds {} words", control_words));
    }
  }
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

void prepare(Module& module, int control_words) {
  for (Procedure& procedure : module.procedures) remove_unreached(procedure);
  const std::vector<int> used = callees_first(module);
  check_size(module, used, control_words);
  if (const Procedure& entry = module.procedures[module.entry]; !entry.parameters.empty()) {
    throw CompileError(entry.origin,
                       fmt::format("nothing calls `{}`, so it cannot take arguments: use `.parameters`", entry.name));
  }
  for (int procedure = 0; procedure < module.procedures.count(); ++procedure) {
    if (std::ranges::count(used, procedure) == 0) {
      module.procedures[procedure].blocks.clear();
      continue;
    }
    spell_out_calls(module, procedure);
    join_blocks(module.procedures[procedure]);
    WrittenValues(module, procedure).check_and_drop_declarations();
  }
  check_hi_lo(module);
}

}  // namespace twistor::compiler
