// Inside a procedure, arithmetic on scalars becomes instructions where it is written.
#pragma once

#include <string_view>
#include <vector>

#include "assembler/syntax.hpp"
#include "compiler/builder.hpp"

namespace twistor::assembly {

// `lw` and the like, which a procedure may use as functions.
bool is_load(std::string_view name);

// Fails unless it is a scalar or a 32-bit number.
compiler::Source source_of(const Operand& operand);

// As an argument or a result, a group stands for its members.
std::vector<Operand> spread(const Operand& operand);

class Lowering {
 public:
  Lowering(compiler::Module& module, int procedure)
      : module_(&module), procedure_(procedure), builder_(module, procedure) {}

  compiler::Builder& builder() { return builder_; }
  [[nodiscard]] int procedure() const { return procedure_; }

  // Whether a call could change this scalar or vector, or the base of this address.
  [[nodiscard]] bool is_shared(const Value& value) const;
  Value copy(Value value);  // with a new value in place of that one

  Value unary(Operator op, const Operand& operand);
  Value binary(Operator op, const Operand& left, const Operand& right);
  Value function(const Expr& call, const std::vector<Operand>& arguments);
  Value call(int procedure, const std::vector<Operand>& arguments);  // of one that takes scalars and gives one

  // The latest result has one use, so its instruction can be changed to suit that. These say that it may have more.
  void keep(const Value& value, std::string_view name);
  void keep_all() { latest_ = -1; }

  [[nodiscard]] bool is_unnamed(const Value& value) const {
    return value.type == Type::kScalar && value.reg == latest_;
  }

  void assign(compiler::Reg result, const Operand& value);

  // With a constant that was added last as its offset.
  Operand as_address(const Operand& operand);

 private:
  Value result(compiler::Source source);
  compiler::Op* maker_of(const Value& value);

  compiler::Module* module_;
  int procedure_;
  compiler::Builder builder_;
  compiler::Reg latest_ = -1;
};

}  // namespace twistor::assembly
