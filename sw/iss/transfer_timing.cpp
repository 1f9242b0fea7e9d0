#include "iss/transfer_timing.hpp"

#include <algorithm>

#include "isa/timing.hpp"

namespace twistor::iss {
namespace {

constexpr std::uint64_t kBeatBytes = 8;
constexpr std::uint64_t kMemoryLatency = 30;
constexpr std::uint32_t kLanes = kTransferLanes;

// Depths of the I/O controller's pipelines.
constexpr std::uint64_t kStartCycles = 6;
constexpr std::uint64_t kLoadCycles = 6;
constexpr std::uint64_t kStoreCycles = 10;

// Bounds the memory that a program which never waits can cost.
constexpr std::size_t kMaxIntervals = 1 << 16;

// The words of one row on its busiest lane.
std::uint64_t lane_cycles(const Transfer& transfer) {
  if (transfer.mode == TransferMode::kControl) return transfer.length;
  const std::uint32_t run = transfer.elements_per_pe();
  const std::uint32_t round = run * kLanes;
  return transfer.length / round * run + std::min(transfer.length % round, run);
}

}  // namespace

void TransferTiming::queue(const Transfer& transfer, std::uint64_t released_at) {
  untimed_.push_back({transfer, released_at});
}

void TransferTiming::array_takes_port(std::uint64_t cycle) {
  if (untimed_.empty()) return;
  if (!port_taken_.empty() && port_taken_.back().end == cycle) {
    ++port_taken_.back().end;
    return;
  }
  port_taken_.push_back({cycle, cycle + 1});
  if (port_taken_.size() > kMaxIntervals) time_oldest();
}

std::uint64_t TransferTiming::cycle_with_at_most(std::size_t unfinished) {
  while (untimed_.size() > unfinished) time_oldest();
  const std::uint64_t queued = timed_ + untimed_.size();
  return queued > unfinished ? finishes_[(queued - unfinished - 1) % kHistory] : 0;
}

void TransferTiming::time_oldest() {
  const auto [transfer, released_at] = untimed_.front();
  untimed_.pop_front();

  // Loads and stores do not overlap, since one may read what the other writes.
  const std::uint64_t drained = transfer.is_store != storing_ ? last_finish_ : 0;
  storing_ = transfer.is_store;
  next_request_ = std::max(next_request_, std::max(released_at, drained) + kStartCycles);
  last_finish_ = std::max(last_finish_ + 1, next_request_);

  if (!transfer.is_empty()) {
    const std::uint64_t cycles = lane_cycles(transfer);
    const bool uses_port = transfer.mode != TransferMode::kControl;
    for (std::uint32_t row = 0; row < transfer.rows; ++row) {
      const std::uint64_t bytes = transfer.row_offset(row) % kBeatBytes + transfer.row_bytes();
      const std::uint64_t beats = (bytes + kBeatBytes - 1) / kBeatBytes;
      const std::uint64_t end = storing_ ? store_burst(beats, cycles, uses_port) : load_burst(beats, cycles, uses_port);
      last_finish_ = std::max(last_finish_, end);
      ++bursts_;
    }
  }
  finishes_[timed_++ % kHistory] = last_finish_;
  if (untimed_.empty()) port_taken_.clear();
}

std::uint64_t TransferTiming::load_burst(std::uint64_t beats, std::uint64_t lane_cycles, bool uses_port) {
  const std::uint64_t request = std::max(next_request_, oldest_burst_end());
  next_request_ = request + 1;
  const std::uint64_t first_beat = std::max(request + kMemoryLatency, next_beat_);
  work_lanes(first_beat, lane_cycles, uses_port);
  next_beat_ = std::max(first_beat + beats, next_lane_cycle_);
  oldest_burst_end() = next_beat_;
  read_beats_ += beats;
  return next_beat_ + kLoadCycles;
}

std::uint64_t TransferTiming::store_burst(std::uint64_t beats, std::uint64_t lane_cycles, bool uses_port) {
  const std::uint64_t request = std::max({next_request_, oldest_burst_end(), next_beat_});
  work_lanes(request, lane_cycles, uses_port);
  next_beat_ = std::max(request + beats, next_lane_cycle_);
  oldest_burst_end() = next_beat_ + kMemoryLatency;
  write_beats_ += beats;
  return oldest_burst_end() + kStoreCycles;
}

void TransferTiming::work_lanes(std::uint64_t from, std::uint64_t cycles, bool uses_port) {
  std::uint64_t now = std::max(from, next_lane_cycle_);
  while (uses_port && !port_taken_.empty() && port_taken_.front().begin < now + cycles) {
    const auto [begin, end] = port_taken_.front();
    port_taken_.pop_front();
    if (begin > now) cycles -= begin - now;
    now = std::max(now, end);
  }
  next_lane_cycle_ = now + cycles;
}

}  // namespace twistor::iss
