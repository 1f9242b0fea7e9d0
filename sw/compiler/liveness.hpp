// Which values are still to be read, at each place of a whole program.
#pragma once

#include <set>
#include <vector>

#include "compiler/ir.hpp"

namespace twistor::compiler {

using RegSet = std::set<Reg>;

// The procedures that the entry reaches, in three orders. Throws CompileError for recursion.
struct CallOrders {
  explicit CallOrders(const Module& module) { visit(module, module.entry); }
  void visit(const Module& module, int procedure);

  std::vector<int> as_met;  // each is followed by those that it is the first to call
  std::vector<int> callees_first;
  std::vector<int> callers_first;
};

// Turns what is live after `op` into what is live before it.
void step_back(RegSet& live, const Op& op);

class Liveness {
 public:
  explicit Liveness(const Module& module);

  struct OfBlock {
    RegSet in = {};
    RegSet out = {};         // after its instructions, with what its exit reads
    RegSet after_exit = {};  // for a call, once it has returned
  };

  [[nodiscard]] const CallOrders& procedures() const { return orders_; }
  [[nodiscard]] const OfBlock& at(const Block& block) const { return blocks_[block.label]; }
  [[nodiscard]] const RegSet& on_entry(int procedure) const { return at(module_->procedures[procedure].blocks[0]).in; }

  // All that a procedure and its callees may write.
  [[nodiscard]] const RegSet& written_by(int procedure) const { return summaries_[procedure].may_write; }
  [[nodiscard]] bool reaches_plain_code(int procedure) const { return summaries_[procedure].calls_plain; }

  // The values that wait in the caller during the call that ends this block.
  [[nodiscard]] RegSet held_across(const Block& call) const;

  // The named registers that are still to be read after it.
  [[nodiscard]] RegSet registers_after(const Block& call) const;

 private:
  struct Summary {
    RegSet reads;  // before writing them
    RegSet may_write;
    RegSet must_write;  // of what its callers can see
    RegSet wanted;      // by some caller, after the return
    bool calls_plain = false;
    bool unwinds = false;  // so a call of it may be its caller's end too
  };

  void summarise(int procedure);
  void drop_unwritten(RegSet& live, const Block& call) const;
  void walk_back(const Block& block, OfBlock& live) const;
  void solve(int procedure, const RegSet& at_return);

  const Module* module_;
  CallOrders orders_;
  Table<Summary> summaries_;
  Table<OfBlock> blocks_;  // by label
};

}  // namespace twistor::compiler
