#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "isa/geometry.hpp"
#include "iss/aligned.hpp"
#include "iss/decoded_word.hpp"
#include "iss/memories.hpp"
#include "iss/result_queue.hpp"

namespace twistor::iss {

// What array instructions do: "Array instructions" in docs/program/instructions.md.
// Each step is one plain loop over the PEs, which the compiler vectorises.
class PeArray {
 public:
  using Words = std::span<const std::uint16_t>;  // one for each PE

  PeArray(const Geometry& geometry, Memories& memories, ResultQueue& results, const Garbage& garbage);

  void execute(const ArrayPart& op, const ScalarRegisters& scalars);

  [[nodiscard]] Words reg(int number) const { return {&registers_[static_cast<std::size_t>(number) * pes_], pes_}; }
  [[nodiscard]] Words rr() const { return Words(rr_).first(pes_); }
  [[nodiscard]] bool less(std::size_t pe) const { return less_[pe] != 0; }
  [[nodiscard]] bool greater(std::size_t pe) const { return greater_[pe] != 0; }
  [[nodiscard]] std::int64_t acc(std::size_t pe) const;

  // Of the last computing instruction, if it had a destination other than `acc`.
  [[nodiscard]] Words d() const { return d_; }
  [[nodiscard]] bool wrote(std::size_t pe) const { return !predicated_ || holds_[pe] != 0; }
  [[nodiscard]] std::size_t store_address(std::size_t pe) const { return stored_line_.value_or(addresses_[pe]); }

 private:
  using Lanes = AlignedVector<std::uint16_t>;
  using WideLanes = AlignedVector<std::int32_t>;

  void compute_or_compare(const ArrayPart& op, const ScalarRegisters& scalars);
  void vote(const ArrayPart& op);

  const std::uint16_t* operand_a(const ArrayPart& op, const ScalarRegisters& scalars);
  const std::uint16_t* operand_b(const ArrayPart& op, const ScalarRegisters& scalars);
  const std::uint16_t* read_line(std::uint32_t address);
  const std::uint16_t* read_indexed(std::uint32_t address, int index);
  [[nodiscard]] const std::uint16_t* neighbours(Direction direction) const;
  void modify_address(std::uint32_t address, int index);
  void check_addresses(Access access) const;

  void evaluate(Cond cond);
  template <class Operand>
  void run_alu(const ArrayPart& op, const std::uint16_t* a, const std::uint16_t* b);
  void accumulate(const ArrayPart& op, const ScalarRegisters& scalars);
  void narrow(const ArrayPart& op);
  void compare(const ArrayPart& op, const std::uint16_t* a, const std::uint16_t* b);
  void route(const ArrayPart& op, const ScalarRegisters& scalars, const std::uint16_t* b);
  void store(std::uint32_t address, int index);
  void write_d(std::uint16_t* destination) const;
  void add_up(const ArrayPart& op);

  std::size_t side_;
  std::size_t pes_;
  Memories* memories_;
  ResultQueue* results_;

  Lanes registers_ = Lanes(kRegisters * pes_);  // register-major
  // Bits 39..8 and 7..0. Split here, every product and sum fits 32-bit lanes, and the top wraps as a word does.
  WideLanes acc_high_ = WideLanes(pes_);
  WideLanes acc_low_ = WideLanes(pes_);
  Lanes less_ = Lanes(pes_);  // flags are masks: all ones or zero
  Lanes greater_ = Lanes(pes_);
  Lanes rr_ = Lanes(2 * pes_);  // twice over, so that the neighbours in a direction lie in one piece
  Lanes table_;                 // every row's is written alike, so one stands for all
  Lanes ids_ = Lanes(pes_);

  // Values within one instruction.
  Lanes b_ = Lanes(pes_);
  WideLanes x_ = WideLanes(pes_);
  Lanes d_ = Lanes(pes_);
  Lanes holds_ = Lanes(pes_);
  bool predicated_ = false;
  Lanes addresses_ = Lanes(pes_);
  std::optional<std::size_t> stored_line_;  // in place of `addresses_`, after a store without an index
};

}  // namespace twistor::iss
