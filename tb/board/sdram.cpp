#include "board/sdram.hpp"

#include <string>
#include <utility>

namespace twistor::test {
namespace {

constexpr double kPeriod = 1000.0 / 60;
constexpr double kRefreshInterval = 64e6 / 8192;
constexpr std::size_t kBurstWords = 4;
constexpr std::uint32_t kAllBanks = 1 << 10;

void demand(bool holds, const char* rule) {
  if (!holds) throw std::runtime_error(std::string("SDRAM: ") + rule);
}

}  // namespace

// Its state at power-up is unknown, so every row counts as open and every word is noise.
Sdram::Sdram() : words_(1 << 24) {
  for (std::size_t n = 0; n < words_.size(); ++n) words_[n] = static_cast<std::uint16_t>(n * 40503 >> 3);
  for (Bank& bank : banks_) bank.row = 0;
}

void Sdram::require_since(double time, double nanoseconds, const char* limit) const {
  demand(now_ - time >= nanoseconds, limit);
}

void Sdram::require_closed() const {
  for (const Bank& bank : banks_) {
    demand(!bank.row, "a row is open");
    require_since(bank.precharged, 21, "tRP");
  }
}

void Sdram::precharge(Bank& bank) {
  require_since(bank.activated, 42, "tRAS");
  require_since(bank.written, 1.5 * kPeriod, "tWR");
  bank.row.reset();
  bank.precharged = now_;
}

void Sdram::access(const SdramPins& pins) {
  const Bank& bank = banks_.at(pins.bank);
  demand(bank.row.has_value() && mode_set_ != kNever, "no row is open");
  demand(pins.address < 512, "a column is out of range, or asks for a precharge");
  require_since(bank.activated, 21, "tRCD");
  burst_start_ = (pins.bank << 13 | bank.row.value_or(0)) << 9 | pins.address;
  burst_words_ = 0;
  burst_bank_ = pins.bank;
  burst_writes_ = pins.command == SdramCommand::kWrite;
}

void Sdram::obey(const SdramPins& pins) {
  require_since(0, 200e3, "a command during power-up");
  require_since(refreshed_, 63, "tRFC");
  require_since(mode_set_, 1.5 * kPeriod, "tMRD");
  demand(burst_words_ == kBurstWords, "a burst is cut short");
  Bank& bank = banks_.at(pins.bank);
  switch (pins.command) {
    case SdramCommand::kSetMode:
      require_closed();
      demand(refreshes_ >= 2 && pins.address == 0x022 && pins.bank == 0, "an unknown mode, or too early");
      refresh_due_ = mode_set_ = now_;
      break;
    case SdramCommand::kRefresh:
      require_closed();
      refreshed_ = now_;
      refresh_due_ = std::min(refresh_due_, now_) + kRefreshInterval;
      ++refreshes_;
      break;
    case SdramCommand::kPrecharge:
      for (Bank& each : banks_) {
        if (&each == &bank || (pins.address & kAllBanks) != 0) precharge(each);
      }
      break;
    case SdramCommand::kActivate:
      demand(!bank.row && mode_set_ != kNever, "a row is open, or the mode is not set");
      require_since(bank.precharged, 21, "tRP");
      require_since(bank.activated, 63, "tRC");
      require_since(activated_, 14, "tRRD");
      bank.row = pins.address;
      activated_ = bank.activated = now_;
      break;
    default:
      access(pins);
  }
}

std::optional<std::uint16_t> Sdram::clock(const SdramPins& pins) {
  now_ += kPeriod;
  if (pins.command != SdramCommand::kNothing) obey(pins);
  demand(mode_set_ == kNever || now_ < refresh_due_ + 2 * kRefreshInterval, "refresh has fallen behind");
  demand(!pins.data || (!output_ && !next_output_), "both sides drive the data");

  output_ = std::exchange(next_output_, std::nullopt);
  if (burst_words_ == kBurstWords) return output_;
  std::uint16_t& word =
      words_[burst_start_ / kBurstWords * kBurstWords + (burst_start_ + burst_words_++) % kBurstWords];
  if (burst_writes_) {
    demand(pins.data.has_value(), "nothing drives a write's data");
    const std::uint32_t kept = (pins.mask & 1) * 0xff | (pins.mask >> 1) * 0xff00;
    word = static_cast<std::uint16_t>((word & kept) | (pins.data.value_or(0) & ~kept));
    banks_.at(burst_bank_).written = now_;
  } else if (pins.mask == 0) {
    next_output_ = word;
  }
  return output_;
}

}  // namespace twistor::test
