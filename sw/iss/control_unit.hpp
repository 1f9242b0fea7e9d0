#pragma once

#include <cstdint>

#include "iss/decoded_word.hpp"
#include "iss/garbage.hpp"
#include "iss/memories.hpp"
#include "iss/result_queue.hpp"
#include "iss/transfer.hpp"

namespace twistor::iss {

// What scalar instructions do, and which word comes next: "Scalar instructions" in docs/program/instructions.md.
class ControlUnit {
 public:
  ControlUnit(Memories& memories, ResultQueue& results, const Garbage& garbage);

  // Executes the scalar half of the word at pc(), and moves on. A fault leaves pc() where it was.
  void execute(const ScalarPart& scalar);
  // All that a nop does.
  void move_on() {
    pc_ = branch_taken_ ? branch_target_ : pc_ + kWordBytes;
    in_delay_slot_ = branch_taken_ = false;
    if (pc_ == loop_end_ && passes_left_ != 0 && --passes_left_ != 0) pc_ = loop_begin_;
  }

  [[nodiscard]] std::uint32_t pc() const { return pc_; }
  [[nodiscard]] bool may_change_flow() const { return !in_delay_slot_ && passes_left_ == 0; }
  [[nodiscard]] const ScalarRegisters& registers() const { return registers_; }
  [[nodiscard]] std::uint32_t hi() const { return hi_; }
  [[nodiscard]] std::uint32_t lo() const { return lo_; }

  // True from a taken branch until its delay slot has been executed.
  [[nodiscard]] bool branch_taken() const { return branch_taken_; }
  // The transfer registers, and the mode and addresses of the transfer that was queued last.
  [[nodiscard]] const Transfer& transfer() const { return transfer_; }

 private:
  // These return the value for the instruction's destination.
  std::uint32_t calculate(const ScalarPart& scalar, std::uint32_t s, std::uint32_t t);
  std::uint32_t access_data(ScalarOp op, std::uint32_t address, std::uint32_t value);
  std::uint32_t change_flow(const ScalarPart& scalar, std::uint32_t s, std::uint32_t t);

  void multiply_or_divide(ScalarOp op, std::uint32_t s, std::uint32_t t);
  void dmaset(std::uint32_t number, std::uint32_t value);
  void set_transfer_register(std::size_t index, std::uint32_t value);
  void start_transfer(const ScalarPart& scalar, std::uint32_t external, std::uint32_t internal);

  Memories* memories_;
  ResultQueue* results_;
  ScalarRegisters registers_{};
  std::uint32_t hi_ = 0;
  std::uint32_t lo_ = 0;
  Transfer transfer_;

  std::uint32_t pc_ = 0;
  bool in_delay_slot_ = false;
  bool branch_taken_ = false;
  std::uint32_t branch_target_ = 0;
  std::uint32_t passes_left_ = 0;  // of the loop, this one included
  std::uint32_t loop_begin_ = 0;
  std::uint32_t loop_end_ = 0;
};

}  // namespace twistor::iss
