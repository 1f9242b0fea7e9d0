#pragma once

#include <cstdint>
#include <deque>
#include <stdexcept>
#include <string_view>

#include "axi_signals.hpp"

namespace twistor {

class AxiProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Watches both sides of a 64-bit AXI4 port that carries INCR bursts of full-width beats under one ID.
class AxiChecker {
 public:
  // Takes the signals of one cycle, as they stand before the rising edge. Throws AxiProtocolError, with the cycle and
  // the rule, at the first breach.
  void check(const AxiMasterSignals& master, const AxiSlaveSignals& slave);
  // Forgets the open bursts, as a reset of the bus does.
  void reset();
  // No burst is open or on offer.
  [[nodiscard]] bool quiet() const;

 private:
  void check_stable(const AxiMasterSignals& master, const AxiSlaveSignals& slave) const;
  void check_address(const AxiAddress& address, std::string_view channel) const;
  void check_reads(const AxiMasterSignals& master, const AxiSlaveSignals& slave);
  void check_writes(const AxiMasterSignals& master, const AxiSlaveSignals& slave);
  void require(bool holds, std::string_view channel, std::string_view breach) const;

  uint64_t cycle_ = 0;
  AxiMasterSignals last_master_;
  AxiSlaveSignals last_slave_;
  std::deque<AxiAddress> reads_;
  std::deque<AxiAddress> writes_;
  std::deque<AxiWriteData> early_beats_;  // write data may come before its address
  int beats_read_ = 0;                    // of the oldest burst
  int beats_written_ = 0;
  int responses_owed_ = 0;
};

}  // namespace twistor
