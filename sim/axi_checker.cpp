#include "axi_checker.hpp"

#include <fmt/format.h>

namespace twistor {
namespace {

constexpr uint32_t kBoundaryBytes = 4096;
constexpr uint8_t kIncrementingBurst = 1;
constexpr uint8_t kExclusiveOkay = 1;

template <typename Channel>
bool is_stable(const Channel& before, bool was_ready, const Channel& now) {
  return !before.valid || was_ready || now == before;
}

}  // namespace

void AxiChecker::check(const AxiMasterSignals& master, const AxiSlaveSignals& slave) {
  check_stable(master, slave);
  check_reads(master, slave);
  check_writes(master, slave);
  last_master_ = master;
  last_slave_ = slave;
  ++cycle_;
}

void AxiChecker::reset() { *this = AxiChecker(); }

bool AxiChecker::quiet() const {
  return reads_.empty() && writes_.empty() && early_beats_.empty() && responses_owed_ == 0 && !last_master_.ar.valid &&
         !last_master_.aw.valid && !last_master_.w.valid;
}

void AxiChecker::check_stable(const AxiMasterSignals& master, const AxiSlaveSignals& slave) const {
  constexpr std::string_view kBreach = "valid or the payload changed before ready";
  require(is_stable(last_master_.aw, last_slave_.awready, master.aw), "AW", kBreach);
  require(is_stable(last_master_.w, last_slave_.wready, master.w), "W", kBreach);
  require(is_stable(last_slave_.b, last_master_.bready, slave.b), "B", kBreach);
  require(is_stable(last_master_.ar, last_slave_.arready, master.ar), "AR", kBreach);
  require(is_stable(last_slave_.r, last_master_.rready, slave.r), "R", kBreach);
}

void AxiChecker::check_address(const AxiAddress& address, std::string_view channel) const {
  require(address.burst == kIncrementingBurst, channel, "the burst is not INCR");
  require(address.size < 8 && 1U << address.size == kAxiBeatBytes, channel, "the beats are not as wide as the bus");
  const uint32_t first_beat = address.addr % kBoundaryBytes / kAxiBeatBytes;
  require(first_beat + address.len < kBoundaryBytes / kAxiBeatBytes, channel, "the burst crosses a 4 KiB boundary");
}

// Answers are checked before requests are noted, as they may not come in the same cycle.
void AxiChecker::check_reads(const AxiMasterSignals& master, const AxiSlaveSignals& slave) {
  if (slave.r.valid) {
    require(!reads_.empty(), "R", "data without a request");
    require(slave.r.last == (beats_read_ == reads_.front().len), "R", "last does not match the burst's length");
    require(slave.r.resp != kExclusiveOkay, "R", "EXOKAY for a normal access");
    if (master.rready) {
      beats_read_ = slave.r.last ? 0 : beats_read_ + 1;
      if (slave.r.last) reads_.pop_front();
    }
  }
  if (master.ar.valid) {
    check_address(master.ar, "AR");
    if (slave.arready) reads_.push_back(master.ar);
  }
}

void AxiChecker::check_writes(const AxiMasterSignals& master, const AxiSlaveSignals& slave) {
  if (slave.b.valid) {
    require(responses_owed_ > 0, "B", "a response before the burst's address and last beat");
    require(slave.b.resp != kExclusiveOkay, "B", "EXOKAY for a normal access");
    if (master.bready) --responses_owed_;
  }
  if (master.aw.valid) {
    check_address(master.aw, "AW");
    if (slave.awready) writes_.push_back(master.aw);
  }
  if (master.w.valid && slave.wready) early_beats_.push_back(master.w);

  for (; !writes_.empty() && !early_beats_.empty(); early_beats_.pop_front()) {
    const AxiAddress& burst = writes_.front();
    const AxiWriteData& beat = early_beats_.front();
    require(beat.last == (beats_written_ == burst.len), "W", "last does not match the burst's length");
    const uint32_t below_start = beats_written_ == 0 ? (1U << burst.addr % kAxiBeatBytes) - 1 : 0;
    require((beat.strb & below_start) == 0, "W", "a strobe below the burst's address");
    beats_written_ = beat.last ? 0 : beats_written_ + 1;
    if (beat.last) {
      writes_.pop_front();
      ++responses_owed_;
    }
  }
}

void AxiChecker::require(bool holds, std::string_view channel, std::string_view breach) const {
  if (holds) return;
  throw AxiProtocolError(fmt::format("AXI protocol error in cycle {}, channel {}: {}", cycle_, channel, breach));
}

}  // namespace twistor
