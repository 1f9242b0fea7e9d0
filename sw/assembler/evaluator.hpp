#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "assembler/lowering.hpp"
#include "assembler/symbols.hpp"
#include "assembler/syntax.hpp"

namespace twistor::assembly {

// Evaluates expressions during one pass.
class Evaluator {
 public:
  using Defines = std::map<std::string, double, std::less<>>;
  Evaluator(Symbols& symbols, Budget& budget, const Defines& defines)
      : symbols_(symbols), budget_(budget), defines_(defines) {}

  // Inside a procedure, where arithmetic on scalars becomes instructions. Otherwise null.
  void lower_with(Lowering* lowering) { lowering_ = lowering; }
  [[nodiscard]] Lowering* lowering() const { return lowering_; }

  // What the command line gives this name.
  std::optional<Value> define_of(std::string_view name);
  [[nodiscard]] bool has_used_define(const std::string& name) const { return used_defines_.contains(name); }

  // Within the definition of the name `defining`, that name means the outer one which it is about to hide.
  Operand evaluate(const Expr& expr, const Scope& scope, std::string_view defining = {});

  // A condition for the assembler, in which `==` asks whether two scalars are the same one.
  bool holds(const Expr& condition, const Scope& scope);

  // Operands count from left to right, so a scalar that a call could change is copied if one follows.
  [[nodiscard]] bool reads_shared_scalar(const Value& value) const {
    return lowering_ != nullptr && !is_static_ && value.type != Type::kVector && lowering_->is_shared(value);
  }
  bool calls_procedure(std::span<const Expr> exprs, const Scope& scope);
  Operand operand_of(const Expr& whole, std::size_t index, const Scope& scope) {
    return operand_of(whole, index, {&scope, nullptr, {}});
  }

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
  Value conditional(const Expr& expr, const Names& names);
  bool reaches_procedure(const Expr& expr, const Scope& scope, std::set<const Symbol*>& functions);
  void shield(Value& value, std::span<const Expr> following, const Names& names);
  Operand operand_of(const Expr& whole, std::size_t index, const Names& names);
  Value unary(const Expr& expr, const Names& names);
  Value binary(const Expr& expr, const Names& names);
  Value call(const Expr& expr, const Names& names);
  std::vector<Operand> arguments_of(const Expr& call, const Names& names);
  std::optional<Value> callable(std::string_view name, const Scope& scope);
  Value call_defined(const Expr& expr, const Symbol& function, const std::vector<Operand>& arguments);
  Value series(const Expr& expr, const Names& names);
  Value memory(const Expr& expr, const Names& names);
  void add_terms(const Expr& expr, const Names& names, AddressSum& sum);
  void add_term(Operand term, AddressSum& sum);
  Value both(const Expr& expr, const Names& names);
  Value displaced(const Expr& expr, const Names& names);
  Lowering& lower() { return ++scalar_uses_, *lowering_; }
  void deepen(Location where);
  [[nodiscard]] bool lowers(const Operand& operand) const {
    return lowering_ != nullptr && !is_static_ && operand.is(Type::kScalar);
  }

  Symbols& symbols_;
  Budget& budget_;
  const Defines& defines_;
  std::set<std::string> used_defines_;
  Lowering* lowering_ = nullptr;
  bool is_static_ = false;
  int scalar_uses_ = 0;  // a function that has one is not pure
  int depth_ = 0;
  std::vector<const Expr*> calls_;
  std::set<const Symbol*> without_calls_;  // functions that reach no procedure

  // Functions are pure, and tables call the same normalising sum for every entry.
  std::map<std::pair<const Symbol*, std::vector<Value>>, Value> results_;
};

bool is_predefined_function(std::string_view name);

}  // namespace twistor::assembly
