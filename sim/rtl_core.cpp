#include "rtl_core.hpp"

#include <Vtw_core.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "coverage.hpp"
#include "isa/host_registers.hpp"
#include "rtl_waveform.hpp"

namespace twistor {
namespace {

constexpr int kResetCycles = 8;
constexpr int kHostPortPatience = 100;  // cycles
constexpr std::uint32_t kCyclesBetweenPolls = 200;
constexpr std::uint32_t kHostAddresses = 2 * kRegControlMemory;

std::unique_ptr<VerilatedContext> make_context(const RtlOptions& options) {
  constexpr int kZeros = 0;
  constexpr int kNoise = 2;
  auto context = std::make_unique<VerilatedContext>();
  context->threads(1);
  context->traceEverOn(!options.trace.file.empty());
  context->randReset(options.seed == 0 ? kZeros : kNoise);
  context->randSeed(static_cast<int>(options.seed % std::numeric_limits<int>::max()) + 1);
  return context;
}

AxiMemoryOptions seeded_memory(const RtlOptions& options) {
  AxiMemoryOptions memory = options.memory;
  memory.seed += options.seed;
  return memory;
}

[[noreturn]] void refuse(std::string_view access, std::uint32_t address) {
  throw std::runtime_error(fmt::format("the core refused a {} of its address {:#x}", access, address));
}

}  // namespace

RtlCore::RtlCore(const RtlOptions& options)
    : seed_(options.seed),
      context_(make_context(options)),
      core_(std::make_unique<Vtw_core>(context_.get())),
      memory_(seeded_memory(options)) {
  if (!options.trace.file.empty()) {
    waveform_ = std::make_unique<Waveform>(*core_, options.trace);
  }
  reset();
}

RtlCore::~RtlCore() {
  // Verilator finds its context through this, and another core may have had it since.
  Verilated::threadContextp(context_.get());
  core_->final();
  save_coverage(*context_);
}

void RtlCore::clock() {
  core_->aclk = 0;
  core_->eval();
  if (waveform_ && core_->aresetn != 0) {
    waveform_->before_edge();
  }
  core_->aclk = 1;
  core_->eval();
}

void RtlCore::reset() {
  Verilated::threadContextp(context_.get());
  memory_.reset();
  checker_.reset();
  drive_axi_slave(*core_, AxiSlaveSignals{});
  core_->s_axil_awvalid = 0;
  core_->s_axil_wvalid = 0;
  core_->s_axil_arvalid = 0;
  core_->s_axil_bready = 1;
  core_->s_axil_rready = 1;
  core_->aresetn = 0;
  context_->assertOn(false);  // Registers start at random, so the RTL's rules hold only after a reset.
  for (int i = 0; i < kResetCycles; ++i) {
    clock();
  }
  core_->aresetn = 1;
  context_->assertOn(true);
}

// The core's outputs come from registers, so they are settled before this cycle's inputs are.
void RtlCore::tick(std::uint32_t cycles) {
  Verilated::threadContextp(context_.get());
  for (std::uint32_t i = 0; i < cycles; ++i) {
    drive_axi_slave(*core_, memory_.outputs());
    const AxiMasterSignals master = sample_axi_master(*core_);
    checker_.check(master, memory_.outputs());
    memory_.tick(master);
    clock();
    if (waveform_) {
      waveform_->after_edge();
    }
    if (observer_) {
      observer_();
    }
  }
}

void RtlCore::observe(std::function<void()> observer) { observer_ = std::move(observer); }

void RtlCore::tick_until(const std::uint8_t& signal) {
  for (int waited = 0; signal == 0; ++waited) {
    if (waited == kHostPortPatience) {
      throw AxiProtocolError("the core's AXI4-Lite port does not answer");
    }
    tick();
  }
}

std::uint32_t RtlCore::read_register(std::uint32_t address) {
  if (address >= kHostAddresses) {
    refuse("read", address);
  }
  core_->s_axil_araddr = address;
  core_->s_axil_arvalid = 1;
  tick_until(core_->s_axil_arready);
  tick();
  core_->s_axil_arvalid = 0;
  tick_until(core_->s_axil_rvalid);
  const std::uint32_t value = core_->s_axil_rdata;
  const bool accepted = core_->s_axil_rresp == kAxiOkay;
  tick();
  if (!accepted) {
    refuse("read", address);
  }
  return value;
}

void RtlCore::write_register(std::uint32_t address, std::uint32_t value) {
  constexpr std::uint8_t kAllBytes = 0xf;
  if (address >= kHostAddresses) {
    refuse("write", address);
  }
  core_->s_axil_awaddr = address;
  core_->s_axil_wdata = value;
  core_->s_axil_wstrb = kAllBytes;
  core_->s_axil_awvalid = 1;
  core_->s_axil_wvalid = 1;
  tick_until(core_->s_axil_awready);  // The core takes address and data together.
  tick();
  core_->s_axil_awvalid = 0;
  core_->s_axil_wvalid = 0;
  tick_until(core_->s_axil_bvalid);
  const bool accepted = core_->s_axil_bresp == kAxiOkay;
  tick();
  if (!accepted) {
    refuse("write", address);
  }
  if (waveform_) {
    waveform_->note_write(address, value, memory_);
  }
}

std::uint32_t RtlCore::allocate(std::uint32_t bytes) {
  if (bytes > std::numeric_limits<std::uint32_t>::max() - kMemoryBase) {
    throw std::runtime_error(fmt::format("{} bytes of memory do not fit on the bus", bytes));
  }
  if (seed_ != 0 && bytes > allocated_) {
    std::mt19937 random(seed_ + allocated_);
    std::vector<std::uint8_t> noise(bytes - allocated_);
    std::generate(noise.begin(), noise.end(), [&] { return static_cast<std::uint8_t>(random()); });
    memory_.write(kMemoryBase + allocated_, noise);
  }
  allocated_ = bytes;
  return kMemoryBase;
}

void RtlCore::check_allocated(std::uint32_t bus_address, std::size_t bytes) const {
  if (bus_address < kMemoryBase || bus_address - kMemoryBase + bytes > allocated_) {
    throw std::runtime_error(fmt::format("{} bytes at bus address {:#x} are not in memory", bytes, bus_address));
  }
}

void RtlCore::read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) {
  check_allocated(bus_address, bytes.size());
  memory_.read(bus_address, bytes);
}

void RtlCore::write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) {
  check_allocated(bus_address, bytes.size());
  memory_.write(bus_address, bytes);
}

void RtlCore::advance(std::uint32_t cycles) {
  for (std::uint32_t left = cycles; left != 0;) {
    const std::uint32_t step = std::min(left, kCyclesBetweenPolls);
    tick(step);
    left -= step;
    if ((read_register(kRegStatus) & kStatusBusy) == 0) {
      if (!bus_is_quiet()) {
        throw AxiProtocolError("the core is idle, but a burst of its own is still open");
      }
      return;
    }
  }
}

std::unique_ptr<Device> make_rtl_device(const RtlOptions& options) { return std::make_unique<RtlCore>(options); }

}  // namespace twistor
