#include "iss/timing.hpp"

#include <utility>

namespace twistor::iss {
namespace {

using enum Counter;

// From the start command to the first issue. Longer than any latency, so that cycle 0 can stand for "never".
constexpr std::uint64_t kStartCycles = 10;
// From a word's turn in the CU to the earliest issue of its array instruction.
constexpr std::uint64_t kDispatchCycles = 4;

std::uint64_t after(std::uint64_t cycle, int cycles) { return cycle + static_cast<std::uint64_t>(cycles); }

}  // namespace

Timing::Timing(const Geometry& geometry, std::size_t text_words)
    : side_(geometry.side),
      last_local_word_(static_cast<std::uint32_t>(geometry.local_words - 1)),
      profile_(text_words),
      cu_cycle_(kStartCycles),
      address_ready_(last_local_word_ + 1) {}

Counts Timing::totals() const {
  Counts totals = totals_;
  totals[kCycles] = array_cycle_;
  totals[kReadBeats] = transfers_.read_beats();
  totals[kWriteBeats] = transfers_.write_beats();
  return totals;
}

void Timing::load_page(std::uint32_t pc, std::uint32_t words) {
  charged_word_ = &profile_[pc / kWordBytes];
  hold_cu_until(transfers_.load_page(words, cu_cycle_), kStallPage);
}

[[gnu::flatten]] void Timing::issue(const ArrayPart& op, const ScalarRegisters& scalars) {
  std::uint64_t& queue_entry = recent_issues_[totals_[kArrayInstructions] % recent_issues_.size()];
  cu_cycle_ = std::max(cu_cycle_, queue_entry + kDispatchCycles);
  stage_ = next_stage_;

  stall_until(registers_ready(op), kStallRegister);
  if (op.reads_second_port) stall_until(word_ready(0, op.a_address.with(scalars)), kStallMemory);
  if (op.reads_first_port) stall_until(word_ready(op.b_index, op.b_address.with(scalars)), kStallMemory);
  if (op.uses_rr_or_table) stall_until(table_ready_, kStallTable);
  if (op.queues_result) stall_until(tree_ready_, kStallTable);
  while (op.reads_first_port && port_slot(array_cycle_) == array_cycle_) charge(1, kStallMemory);

  const std::uint64_t now = queue_entry = array_cycle_;
  drained_at_ = after(now, kStoreLatency);
  if (op.d_reg != 0) written_at_[static_cast<std::size_t>(op.d_reg)] = now;
  if (op.store) record_store(op.d_index, op.d_address.with(scalars));
  if (op.looks_up) table_ready_ = after(now, lookup_latency(side_));
  if (op.queues_result) expect_results(op, now);
  charge(1, kArrayInstructions);
  count(kMultiplies, op.multiplies ? 1 : 0);
  if (op.reads_second_port) transfers_.array_takes_port(now);
}

void Timing::execute(const ScalarPart& scalar, const Transfer& transfer) {
  using enum ScalarOp;
  const ScalarEffects& effects = effects_of(scalar.op);
  if (effects.reads_hi_lo || effects.writes_hi_lo) hold_cu_until(hi_lo_ready_, kStallScalar);
  if (effects.writes_hi_lo) hi_lo_ready_ = after(cu_cycle_, effects.latency);
  switch (scalar.op) {
    case kMfc2:
      hold_cu_until(result_ready_[results_popped_++ % result_ready_.size()], kStallResult);
      break;
    case kLoop:
      cu_cycle_ += kLoopPenalty;
      break;
    case kMtc2:
      hold_cu_until(transfers_.claim_entry(), kStallTransfer);
      break;
    case kDmaload:
    case kDmastore:
      hold_cu_until(transfers_.claim_entry(), kStallTransfer);
      transfers_.queue(transfer, std::max(cu_cycle_, drained_at_));
      break;
    case kDmawait:
      hold_cu_until(transfers_.cycle_with_at_most(kWaitField.get(scalar.bits)), kStallTransfer);
      break;
    case kStage:
      next_stage_ = kStageField.get(scalar.bits);
      break;
    case kBreak:
      hold_cu_until(transfers_.cycle_with_at_most(0), kStallTransfer);
      hold_cu_until(drained_at_, kStallScalar);
      break;
    default:
      break;
  }
  if (scalar.destination != 0) scalar_ready_[scalar.destination] = after(cu_cycle_, effects.latency);
}

std::uint64_t Timing::registers_ready(const ArrayPart& op) const {
  const auto written = [&](auto number) { return written_at_[static_cast<std::size_t>(number)]; };
  const auto [a, b, c] = op.sources;
  return std::max({after(std::max({written(a), written(b), written(c)}), kRegisterLatency),
                   after(written(op.b_index), kReadIndexLatency), after(written(op.d_index), kWriteIndexLatency)});
}

// A read waits for a store unless both have the same index and different addresses.
std::uint64_t Timing::word_ready(int index, std::uint32_t address) const {
  return index == last_index_ ? std::max(address_ready_[address & last_local_word_], other_index_ready_)
                              : last_store_ready_;
}

void Timing::record_store(int index, std::uint32_t address) {
  if (std::exchange(last_index_, index) != index) other_index_ready_ = last_store_ready_;
  address_ready_[address & last_local_word_] = last_store_ready_ = after(array_cycle_, kStoreLatency);
  port_slot(after(array_cycle_, kStorePortDelay)) = after(array_cycle_, kStorePortDelay);
}

void Timing::expect_results(const ArrayPart& op, std::uint64_t issued_at) {
  if (op.by_columns) tree_ready_ = after(issued_at, columns_latency(side_));
  for (int result = 0; result < (op.by_columns ? side_ : 1); ++result) {
    result_ready_[results_asked_++ % result_ready_.size()] = after(issued_at, result_latency(side_) + result);
  }
}

}  // namespace twistor::iss
