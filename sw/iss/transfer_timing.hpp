#pragma once

#include <array>
#include <cstdint>
#include <deque>

#include "isa/timing.hpp"
#include "iss/port_schedule.hpp"
#include "iss/transfer.hpp"

namespace twistor::iss {

// Estimates when transfers finish on the benchmark memory.
//
// A transfer competes for the second port of local memory with array instructions that come after it in the
// program. So it is timed only once the CU waits for it, when all of those are known.
class TransferTiming {
 public:
  // For each dmaset and transfer: the cycle from which the queue has room for it.
  std::uint64_t claim_entry();
  void queue(const Transfer& transfer, std::uint64_t released_at);
  // Cycles must not decrease from call to call.
  void array_takes_port(std::uint64_t cycle) {
    if (untimed_.empty()) return;
    port_.take(cycle);
    if (port_.size() > kMaxIntervals) time_oldest();
  }
  // The cycle from which at most this many of the queued transfers are unfinished.
  std::uint64_t cycle_with_at_most(std::size_t unfinished);
  // The cycle from which the CU goes on, after missing a page of this many words.
  std::uint64_t load_page(std::uint32_t words, std::uint64_t missed_at);

  // Both count the pages, and the transfers that have been waited for.
  [[nodiscard]] std::uint64_t read_beats() const { return read_beats_; }
  [[nodiscard]] std::uint64_t write_beats() const { return write_beats_; }

 private:
  static constexpr std::size_t kBurstsInFlight = 8;
  static constexpr std::size_t kHistory = 1024;          // more than any dmawait looks back
  static constexpr std::size_t kMaxIntervals = 1 << 16;  // bounds the memory of a program that never waits

  struct Queued {
    Transfer transfer;
    std::uint64_t released_at;
  };

  void time_oldest();
  std::uint64_t load_row(const Transfer& transfer, std::uint32_t row, std::uint64_t beats);
  std::uint64_t store_row(const Transfer& transfer, std::uint32_t row, std::uint64_t beats);
  // Returns the cycle after the row's last word has passed its lane.
  std::uint64_t work_lanes(const Transfer& transfer, std::uint32_t row, std::uint64_t from);
  std::uint64_t& oldest_burst_end() { return burst_ends_[bursts_ % kBurstsInFlight]; }

  // For each recent entry of the queue, how many transfers came before it.
  std::array<std::uint64_t, kTransferQueueDepth> transfers_before_{};
  std::uint64_t entries_ = 0;

  std::deque<Queued> untimed_;
  PortSchedule port_;
  std::uint64_t timed_ = 0;
  std::array<std::uint64_t, kHistory> finishes_{};
  std::uint64_t last_finish_ = 0;
  bool storing_ = false;
  bool in_data_memory_ = false;

  // Each is the first cycle in which that resource is free.
  std::uint64_t next_request_ = 0;
  std::uint64_t next_beat_ = 0;
  std::array<std::uint64_t, kTransferLanes> lane_ends_{};
  std::array<std::uint64_t, kBurstsInFlight> burst_ends_{};

  std::uint64_t bursts_ = 0;
  std::uint64_t read_beats_ = 0;
  std::uint64_t write_beats_ = 0;
};

}  // namespace twistor::iss
