#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "isa/geometry.hpp"
#include "isa/timing.hpp"
#include "iss/decoded_word.hpp"
#include "iss/profile.hpp"
#include "iss/transfer_timing.hpp"

namespace twistor::iss {

// Estimates a run's cycles from "Timing" in docs/program/instructions.md. It follows the words in program order, and
// works out when each leaves the CU and when the array issues it. Every cycle of the array is charged to a word and a
// cause.
class Timing {
 public:
  Timing(const Geometry& geometry, std::size_t text_words);

  // For each word, in this order. A nop needs no execute().
  void load_page(std::uint32_t pc, std::uint32_t words);
  void begin_word(std::uint32_t pc, const DecodedWord& word) {
    charged_word_ = &profile_[pc / kWordBytes];
    count(Counter::kWords, 1);
    const auto [rs, rt] = word.scalar.sources;
    hold_cu_until(std::max(scalar_ready_[rs], scalar_ready_[rt]), Counter::kStallScalar);
  }
  void issue(const ArrayPart& op, const ScalarRegisters& scalars);
  void execute(const ScalarPart& scalar, const Transfer& transfer);
  void end_word(bool ends_taken_branch) {
    hold_cu_until(cu_cycle_ + (ends_taken_branch ? 1 + kBranchPenalty : 1), Counter::kStallScalar);
  }

  // The cycles up to the end of the last word.
  [[nodiscard]] std::uint64_t cycles() const { return array_cycle_; }
  [[nodiscard]] Counts totals() const;
  [[nodiscard]] std::uint64_t stage_cycles(std::size_t stage) const { return stage_cycles_.at(stage); }
  [[nodiscard]] std::span<const Counts> profile() const { return profile_; }

 private:
  void count(Counter counter, std::uint64_t amount) {
    (*charged_word_)[counter] += amount;
    totals_[counter] += amount;
  }
  void charge(std::uint64_t cycles, Counter cause) {
    count(cause, cycles);
    (*charged_word_)[Counter::kCycles] += cycles;
    stage_cycles_[stage_] += cycles;
    array_cycle_ += cycles;
  }
  void stall_until(std::uint64_t cycle, Counter cause) {
    if (cycle > array_cycle_) charge(cycle - array_cycle_, cause);
  }
  // Costs nothing while the array still has queued work.
  void hold_cu_until(std::uint64_t cycle, Counter cause) {
    cu_cycle_ = std::max(cu_cycle_, cycle);
    stall_until(cu_cycle_, cause);
  }

  [[nodiscard]] std::uint64_t registers_ready(const ArrayPart& op) const;
  [[nodiscard]] std::uint64_t word_ready(int index, std::uint32_t address) const;
  std::uint64_t& port_slot(std::uint64_t cycle) { return store_has_port_[cycle % store_has_port_.size()]; }
  void record_store(int index, std::uint32_t address);
  void expect_results(const ArrayPart& op, std::uint64_t issued_at);

  int side_;
  std::uint32_t last_local_word_;
  std::vector<Counts> profile_;
  Counts totals_;
  Counts* charged_word_ = nullptr;
  std::array<std::uint64_t, kStages> stage_cycles_{};
  std::size_t stage_ = 0;
  std::size_t next_stage_ = 0;

  // The CU's time is counted as the array sees it: the cycle in which the current word could issue.
  std::uint64_t cu_cycle_;
  std::array<std::uint64_t, kRegisters> scalar_ready_{};
  std::uint64_t hi_lo_ready_ = 0;
  std::array<std::uint64_t, kResultQueueDepth> result_ready_{};
  std::size_t results_asked_ = 0;
  std::size_t results_popped_ = 0;

  std::uint64_t array_cycle_ = 0;  // the first that has not been charged
  std::array<std::uint64_t, kArrayQueueDepth> recent_issues_{};
  std::array<std::uint64_t, kRegisters> written_at_{};  // 0 for never
  // A ring of the cycles to come. One in which a store has the port holds its own number.
  std::array<std::uint64_t, std::bit_ceil(kStorePortDelay + 1U)> store_has_port_{};
  // The cycles from which stores can be read: the last to each address, the last of all, and the last whose index
  // was not `last_index_`.
  std::vector<std::uint64_t> address_ready_;
  std::uint64_t last_store_ready_ = 0;
  std::uint64_t other_index_ready_ = 0;
  int last_index_ = 0;
  std::uint64_t table_ready_ = 0;
  std::uint64_t tree_ready_ = 0;
  std::uint64_t drained_at_ = 0;

  TransferTiming transfers_;
};

}  // namespace twistor::iss
