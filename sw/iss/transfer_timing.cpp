#include "iss/transfer_timing.hpp"

#include <algorithm>
#include <utility>

#include "isa/host_registers.hpp"

namespace twistor::iss {
namespace {

constexpr std::uint64_t kBeatBytes = 8;
constexpr std::uint64_t kBurstBeats = 16;
constexpr std::uint64_t kMemoryLatency = 30;
constexpr std::uint32_t kLanes = kTransferLanes;

// Depths of the I/O controller's pipelines.
constexpr std::uint64_t kPlanningCycles = 12;
constexpr std::uint64_t kLoadCycles = 10;
constexpr std::uint64_t kStoreCycles = 10;
constexpr std::uint64_t kPageCycles = 20;

// Control memory takes one part of a word in each cycle.
constexpr std::uint64_t kPageBytesPerCycle = 4;

}  // namespace

std::uint64_t TransferTiming::claim_entry() {
  const std::uint64_t queued = timed_ + untimed_.size();
  return cycle_with_at_most(queued - std::exchange(transfers_before_[entries_++ % kTransferQueueDepth], queued));
}

void TransferTiming::queue(const Transfer& transfer, std::uint64_t released_at) {
  untimed_.push_back({transfer, released_at});
}

std::uint64_t TransferTiming::cycle_with_at_most(std::size_t unfinished) {
  while (untimed_.size() > unfinished) time_oldest();
  const std::uint64_t queued = timed_ + untimed_.size();
  return queued > unfinished ? finishes_[(queued - unfinished - 1) % kHistory] : 0;
}

std::uint64_t TransferTiming::load_page(std::uint32_t words, std::uint64_t missed_at) {
  const std::uint64_t bytes = std::uint64_t{words} * kTextWordBytes;
  read_beats_ += bytes / kBeatBytes;
  return std::max(missed_at, cycle_with_at_most(0)) + kPageCycles + kMemoryLatency + bytes / kPageBytesPerCycle;
}

void TransferTiming::time_oldest() {
  const auto [transfer, released_at] = untimed_.front();
  untimed_.pop_front();

  // Transfers overlap only while they go the same way to the same memory.
  const bool in_data_memory = transfer.mode == TransferMode::kControl;
  const bool drains = transfer.is_empty() || transfer.is_store != storing_ || in_data_memory != in_data_memory_;
  storing_ = transfer.is_store;
  in_data_memory_ = in_data_memory;
  next_request_ = std::max(next_request_, std::max(released_at, drains ? last_finish_ : 0) + kPlanningCycles);
  last_finish_ = std::max(last_finish_ + 1, next_request_);
  port_.forget_before(next_request_);

  for (std::uint32_t row = 0; row < transfer.rows && !transfer.is_empty(); ++row, ++bursts_) {
    const std::uint64_t bytes = transfer.row_offset(row) % kBeatBytes + transfer.row_bytes();
    const std::uint64_t beats = (bytes + kBeatBytes - 1) / kBeatBytes;
    last_finish_ = std::max(last_finish_, storing_ ? store_row(transfer, row, beats) : load_row(transfer, row, beats));
  }
  finishes_[timed_++ % kHistory] = last_finish_;
}

std::uint64_t TransferTiming::load_row(const Transfer& transfer, std::uint32_t row, std::uint64_t beats) {
  const std::uint64_t request = std::max(next_request_, oldest_burst_end());
  next_request_ = request + 1;
  const std::uint64_t first_beat = std::max(request + kMemoryLatency, next_beat_);
  next_beat_ = first_beat + beats;
  oldest_burst_end() = next_beat_;
  read_beats_ += beats;
  return std::max(next_beat_, work_lanes(transfer, row, first_beat)) + kLoadCycles;
}

std::uint64_t TransferTiming::store_row(const Transfer& transfer, std::uint32_t row, std::uint64_t beats) {
  const std::uint64_t gathered = work_lanes(transfer, row, next_request_);
  next_beat_ = std::max(std::max(oldest_burst_end(), next_beat_) + beats, gathered + std::min(beats, kBurstBeats));
  oldest_burst_end() = next_beat_ + kMemoryLatency;
  write_beats_ += beats;
  return oldest_burst_end() + kStoreCycles;
}

std::uint64_t TransferTiming::work_lanes(const Transfer& transfer, std::uint32_t row, std::uint64_t from) {
  if (in_data_memory_) return lane_ends_[0] = std::max(from, lane_ends_[0]) + transfer.length;
  const std::uint32_t run = transfer.elements_per_pe();
  const std::uint32_t rounds = transfer.length / (run * kLanes);
  std::uint32_t rest = transfer.length % (run * kLanes);
  std::uint64_t end = from;
  for (std::uint32_t turn = 0; turn < kLanes && (rounds != 0 || rest != 0); ++turn) {
    const std::uint32_t last_run = std::min(rest, run);
    rest -= last_run;
    std::uint64_t& lane_end = lane_ends_[(transfer.first_pe(row) + turn) % kLanes];
    lane_end = port_.after_words(std::max(from, lane_end), rounds * run + last_run);
    end = std::max(end, lane_end);
  }
  return end;
}

}  // namespace twistor::iss
