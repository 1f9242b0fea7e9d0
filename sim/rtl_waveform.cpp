#include "rtl_waveform.hpp"

#include <Vtw_core.h>
#include <fmt/format.h>
#include <verilated_fst_c.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "assembler/assembler.hpp"
#include "isa/host_registers.hpp"
#include "isa/program.hpp"
#include "isa/scalar_op.hpp"
#include "rtl_probe.hpp"

namespace twistor {
namespace {

constexpr std::uint64_t kHalfCycle = 5;  // nanoseconds
constexpr int kAllLevels = 99;

template <typename T>
std::span<T> monitor(Vtw_core& core, const std::string& name) {
  return probe<T>(*core.contextp(), "u_monitor", name);
}

// A viewer shows the most significant byte first.
void show_text(std::span<std::uint32_t> signal, std::string text) {
  text.resize(signal.size_bytes(), ' ');
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::uint32_t& word = signal[signal.size() - 1 - i / 4];
    word = word << 8U | static_cast<std::uint8_t>(text[i]);
  }
}

bool has_array_instruction(const Word& word) {
  constexpr std::uint32_t kKindMask = 7;
  return (word[1] & kKindMask) != 0;
}

}  // namespace

Waveform::Waveform(Vtw_core& core, TraceOptions options)
    : options_(std::move(options)),
      file_(std::make_unique<VerilatedFstC>()),
      counting_(monitor<std::uint8_t>(core, "counting").data()),
      cycle_(monitor<std::uint32_t>(core, "cycle").data()),
      stage_(monitor<std::uint8_t>(core, "stage").data()),
      address_(monitor<std::uint32_t>(core, "address").data()),
      retired_(monitor<std::uint8_t>(core, "retired").data()),
      queued_(monitor<std::uint8_t>(core, "queued").data()),
      issued_(monitor<std::uint8_t>(core, "issued").data()),
      cu_text_(monitor<std::uint32_t>(core, "scalar_instruction")),
      array_text_(monitor<std::uint32_t>(core, "array_instruction")) {
  // Verilator's writer does not report a file that it cannot open.
  if (!std::ofstream(options_.file, std::ios::app)) {
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot write {}", options_.file.string()));
  }
  core.trace(file_.get(), kAllLevels);
  file_->set_time_unit("1ns");
  file_->set_time_resolution("1ns");
  file_->open(options_.file.c_str());
}

Waveform::~Waveform() {
  if (state_ == State::kWaiting) {
    std::cerr << "warning: " << options_.file.string() << " is empty, as no run reached the start of its window\n";
  }
}

void Waveform::note_write(std::uint32_t address, std::uint32_t value, const AxiMemory& memory) {
  if (address >= kRegControlMemory) {
    const std::uint32_t offset = address - kRegControlMemory;
    program_[offset / kControlWordStride * kWordBytes].at(offset % kControlWordStride / 4) = value;
    registers_[kRegTextWords] = 0;
  } else if (address == kRegCommand) {
    read_text(memory);
  } else if (address < kRegDataMemory) {
    registers_[address] = value;
  }
}

void Waveform::read_text(const AxiMemory& memory) {
  const std::uint64_t first = std::uint64_t{registers_[kRegWindowBase]} + registers_[kRegTextAddress];
  const std::uint64_t words = std::min<std::uint64_t>(
      registers_[kRegTextWords], (UINT32_MAX - std::min<std::uint64_t>(first, UINT32_MAX)) / kTextWordBytes);
  for (std::uint32_t number = 0; number < words; ++number) {
    std::array<std::uint8_t, kTextWordBytes> bytes{};
    memory.read(static_cast<std::uint32_t>(first) + number * kTextWordBytes, bytes);
    program_[number * kWordBytes] = std::bit_cast<Word>(bytes);
  }
}

bool Waveform::window_begins() const {
  return *counting_ != 0 && *cycle_ >= options_.first_cycle && (!options_.stage || *stage_ == *options_.stage) &&
         (!options_.address || (*retired_ != 0 && *address_ == *options_.address));
}

void Waveform::before_edge() {
  if (state_ == State::kOpen) {
    file_->dump(time_ + kHalfCycle);
    time_ += 2 * kHalfCycle;
    if (++cycles_written_ >= options_.cycles || *counting_ == 0) {
      file_->close();
      state_ = State::kClosed;
    }
  }
}

void Waveform::after_edge() {
  if (state_ == State::kClosed) {
    return;
  }
  if (*counting_ == 0) {
    array_queue_.clear();
  } else if (*queued_ != 0 && has_array_instruction(program_[*address_])) {
    array_queue_.push_back(*address_);
  }
  if (state_ == State::kWaiting && window_begins()) {
    state_ = State::kOpen;
    time_ = 2 * kHalfCycle * *cycle_;
  }

  const bool issued = *issued_ != 0 && !array_queue_.empty();
  if (state_ == State::kOpen) {
    Word array_half = issued ? program_[array_queue_.front()] : Word{};
    array_half[0] = 0;
    show_text(array_text_, issued ? disassemble(array_half) : "");
    show_text(cu_text_, *retired_ != 0 ? disassemble({program_[*address_][0]}, *address_) : "");
    file_->dump(time_);
  }
  if (issued) {
    array_queue_.pop_front();
  }
}

}  // namespace twistor
