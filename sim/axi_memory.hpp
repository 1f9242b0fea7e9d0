#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "axi_signals.hpp"
#include "device/rtl_options.hpp"

namespace twistor {

// A memory behind a 64-bit AXI4 slave port. It spans all 32-bit addresses, starts as zeros, and takes up space only
// where it was written. A write takes effect with its response, the latest that AXI allows.
//
// In each cycle, before the rising edge:
//   drive_axi_slave(top, memory.outputs());
//   const AxiMasterSignals master = sample_axi_master(top);
//   checker.check(master, memory.outputs());
//   memory.tick(master);
class AxiMemory {
 public:
  // Throws std::invalid_argument for options out of range.
  explicit AxiMemory(const AxiMemoryOptions& options = {});

  // Makes this a second port of another memory.
  void share_contents(const AxiMemory& other) { pages_ = other.pages_; }

  // They depend on earlier cycles only.
  [[nodiscard]] const AxiSlaveSignals& outputs() const { return outputs_; }
  void tick(const AxiMasterSignals& master);
  // Forgets the open bursts and keeps the contents.
  void reset();
  [[nodiscard]] bool idle() const { return open_bursts() == 0; }

  // The host's access, which takes no cycles. Throws std::out_of_range past the last address.
  void write(uint32_t address, std::span<const uint8_t> bytes);
  void read(uint32_t address, std::span<uint8_t> bytes) const;

 private:
  static constexpr uint32_t kPageBytes = 1U << 16;
  using Page = std::array<uint8_t, kPageBytes>;
  using Pages = std::vector<std::unique_ptr<Page>>;

  struct ReadBurst {
    uint32_t address;
    int beats;
    uint64_t due;
  };
  struct WriteBurst {
    uint32_t address;
    size_t beats;
    std::vector<AxiWriteData> data;
    uint64_t due;
  };

  void take_handshakes(const AxiMasterSignals& master);
  void offer_addresses(const AxiMasterSignals& master);
  void offer_beat();
  void offer_response();
  [[nodiscard]] size_t open_bursts() const;
  [[nodiscard]] bool is_error(uint32_t beat_address) const;
  bool stalls();
  uint64_t due_cycle();

  AxiMemoryOptions options_;
  std::minstd_rand random_;
  std::shared_ptr<Pages> pages_;
  AxiSlaveSignals outputs_;
  std::deque<ReadBurst> reads_;
  std::deque<WriteBurst> filling_;  // writes that wait for data
  std::deque<WriteBurst> filled_;   // writes that wait for their response
  uint64_t cycle_ = 0;
  uint64_t next_beat_cycle_ = 0;
  bool write_has_turn_ = false;   // for the next beat
  bool took_write_last_ = false;  // of the two address channels
};

}  // namespace twistor
