#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <vector>

namespace twistor::test {

// Values of RAS, CAS and WE.
enum class SdramCommand { kSetMode, kRefresh, kPrecharge, kActivate, kWrite, kRead, kStopBurst, kNothing };

struct SdramPins {
  SdramCommand command = SdramCommand::kNothing;
  std::uint32_t bank = 0;
  std::uint32_t address = 0;
  std::uint32_t mask = 0;
  std::optional<std::uint16_t> data = {};  // if the controller drives it
};

// 32 MiB of SDRAM with the limits of the AS4C16M16SA-7's data sheet, clocked at 60 MHz.
// It knows one mode: a CAS latency of 2, and sequential bursts of 4. A breach throws std::runtime_error.
class Sdram {
 public:
  Sdram();

  // A rising edge. Returns what the memory drives until the next one.
  std::optional<std::uint16_t> clock(const SdramPins& pins);

 private:
  static constexpr double kNever = -1e9;

  struct Bank {
    std::optional<std::uint32_t> row;
    double activated = kNever;
    double precharged = kNever;
    double written = kNever;
  };

  void obey(const SdramPins& pins);
  void access(const SdramPins& pins);
  void precharge(Bank& bank);
  void require_closed() const;
  void require_since(double time, double nanoseconds, const char* limit) const;

  std::vector<std::uint16_t> words_;
  std::array<Bank, 4> banks_;
  double now_ = 0;  // ns
  double activated_ = kNever;
  double refreshed_ = kNever;
  double mode_set_ = kNever;
  double refresh_due_ = 0;
  int refreshes_ = 0;

  std::size_t burst_start_ = 0;
  std::size_t burst_words_ = 4;  // done
  std::uint32_t burst_bank_ = 0;
  bool burst_writes_ = false;
  std::optional<std::uint16_t> next_output_;
  std::optional<std::uint16_t> output_;
};

}  // namespace twistor::test
