#pragma once

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "assembler/symbols.hpp"
#include "assembler/syntax.hpp"

namespace twistor::assembly {

// Evaluates expressions during one pass.
class Evaluator {
 public:
  Evaluator(Symbols& symbols, Budget& budget) : symbols_(symbols), budget_(budget) {}

  // Within the definition of the name `defining`, that name means the outer one which it is about to hide.
  Operand evaluate(const Expr& expr, const Scope& scope, std::string_view defining = {});

  // After an error: the function calls that led to it, outermost first. Makes the evaluator ready again.
  std::vector<const Expr*> unwind();

 private:
  // An argument of a function, or the variable of a series.
  struct Local {
    std::string_view name;
    Value value;
    const Local* outer;
  };

  struct Names {
    const Scope* scope;
    const Local* locals;
    std::string_view defining;
  };

  struct AddressSum {
    Value value{.type = Type::kMemory};
    bool has_memory = false;
  };

  Operand operand(const Expr& expr, const Names& names);
  Value value(const Expr& expr, const Names& names);
  Value named(const Expr& expr, const Names& names);
  Value binary(const Expr& expr, const Names& names);
  Value call(const Expr& expr, const Names& names);
  Value call_defined(const Expr& expr, const Symbol& function, const std::vector<Operand>& arguments);
  Value series(const Expr& expr, const Names& names);
  Value memory(const Expr& expr, const Names& names);
  void add_terms(const Expr& expr, const Names& names, AddressSum& sum);
  Value both(const Expr& expr, const Names& names);
  Value displaced(const Expr& expr, const Names& names);
  void deepen(Location where);

  Symbols& symbols_;
  Budget& budget_;
  int depth_ = 0;
  std::vector<const Expr*> calls_;

  // Functions are pure, and tables call the same normalising sum for every entry.
  std::map<std::pair<const Symbol*, std::vector<Value>>, Value> results_;
};

bool is_predefined_function(std::string_view name);

}  // namespace twistor::assembly
