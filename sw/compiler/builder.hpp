// How a front end writes a procedure.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir.hpp"

namespace twistor::compiler {

// On signed 32-bit numbers, which wrap. A divisor is positive, and division rounds down. The last two are unsigned.
// clang-format off
enum class Arithmetic : std::uint8_t {
  kAdd, kSubtract, kMultiply, kDivide, kModulo, kAnd, kOr, kXor, kShiftLeft, kShiftRight, kLess, kMin, kMax,
  kBelow, kDivideUnsigned,
};
// clang-format on

// Each is beside its opposite.
enum class Comparison : std::uint8_t { kEqual, kUnequal, kLess, kGreaterEqual, kGreater, kLessEqual };
constexpr Comparison opposite(Comparison comparison) {
  return static_cast<Comparison>(static_cast<int>(comparison) ^ 1);
}

// The one or two instructions of `li`.
std::vector<Op> constant_ops(Reg scalar, std::int32_t constant);

class Builder {
 public:
  // Starts the body of this procedure of the module anew.
  Builder(Module& module, int procedure);

  // For all that follows.
  void set_origin(int origin) { origin_ = origin; }

  Reg temporary(File file = File::kScalar);
  void emit(Op op);
  void declare(Reg value);
  Table<Op>& ops() { return blocks().back().ops; }  // since the last change of flow

  void assign(Reg scalar, Source source);
  void assign_any(Reg result, Source source);  // a vector may take a scalar
  Reg in_register(Source source);
  Source compute(Arithmetic operation, Source left, Source right);
  Source count_steps(Source from, Source to, Source step);  // of a positive size, that start before `to`; unsigned
  Source load(ScalarOp op, Reg base, int offset);

  Label new_label() { return ++module_->labels; }
  void place(Label label);
  void jump(Label label);
  void branch(Comparison comparison, Source left, Source right, Label label);
  void call(int procedure, std::vector<Source> arguments, std::vector<Reg> results);
  void call_plain(int offset);
  void leave(Exit exit = Exit::kReturn);
  void halt(const Op& instruction = scalar_op(ScalarOp::kBreak, kNoReg, kNoReg));

  // A counted loop, which is the hardware's unless its body changes the flow. Jumps may go to `after`.
  struct Repeat {
    int header;
    Label after;
  };
  Repeat begin_repeat(Trips trips);
  void end_repeat(const Repeat& repeat);

  // What is written between these lies behind the procedure's end, and then goes on at `resume`.
  int begin_aside();
  void end_aside(int first_block, Label resume);

  // Takes over a whole block, with its label and its exit.
  void append(Block block);

  // Ends the body, with a return.
  void finish();

 private:
  Table<Block>& blocks() { return module_->procedures[procedure_].blocks; }
  Block& end_block(Exit exit, Op last, int target = 0);
  Source result_of(ScalarOp op, Reg rs, Reg rt, std::uint32_t low_bits = 0);
  std::optional<Source> compute_with_constant(Arithmetic operation, Reg left, std::int32_t right);
  Source divide(Arithmetic operation, Reg left, Reg right);
  Source through_hi_lo(ScalarOp op, ScalarOp fetch, Reg left, Reg right);

  Module* module_;
  int procedure_;
  int origin_ = 0;
  std::vector<Block> aside_;
};

}  // namespace twistor::compiler
