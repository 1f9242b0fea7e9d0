// The host's side of the core: its port, the course of a run, the counters and the waveform.
#include <Vtw_core.h>
#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <numeric>
#include <random>
#include <vector>

#include "bench.hpp"
#include "isa/builtin.hpp"
#include "support/catch.hpp"
#include "support/data_labels.hpp"
#include "support/run_stats.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

constexpr std::uint32_t kOutput = 0x2000;
constexpr std::uint32_t kElements = 64;

// Keeps every unit busy. It writes 3 x + 1 for each input word x at kOutput, and PES to `total`.
constexpr std::string_view kBusyProgram = R"(
    EACH = 64 // min(PES, 64)
    stage loading
    li $t0, 32
    li $t1, 2
    li $t2, 64
    li $t3, 0x2000
    li $t4, EACH
    li $s1, 0
    dmaset LENGTH, $t0
    dmaset ROWS, $t1
    dmaset STRIDE, $t2
    dmaset RUN, $t4
    dmaset ROW_STEP, $zero
    li $t5, 32 // EACH
    dmaset ROW_PE, $t5
    dmaload $zero, $zero
    div $t2, $t1        || vmov sum, 1
    vmov v1, 0          || pop $t5
    dmawait 0
    stage computing
    loop $t4, end
    vmul v1, [$s1], 3
    vadd [$s1], v1, 1   || lut 1 || addiu $s1, $s1, 1
    cdpe v2
end:
    dmastore $t3, $zero
    sw $t5, total
    halt
.data
total: .word 0
)";

std::vector<std::uint8_t> as_bytes(std::uint32_t salt, std::uint32_t factor, std::uint32_t offset) {
  std::vector<std::uint8_t> bytes;
  for (std::uint32_t i = 0; i < kElements; ++i) {
    const std::uint32_t word = (i * 97 + salt) * factor + offset;
    bytes.insert(bytes.end(), {static_cast<std::uint8_t>(word), static_cast<std::uint8_t>(word >> 8)});
  }
  return bytes;
}

// Runs the loaded kBusyProgram on input that depends on `salt`, and returns its cycles.
std::uint32_t check_good_run(Bench& bench, std::uint32_t salt) {
  bench.processor.write_memory(0, as_bytes(salt, 1, 0));
  write_word(bench.processor, "total", 0);
  bench.start();
  REQUIRE(bench.finish() == Fault::kNone);
  std::vector<std::uint8_t> output(2 * kElements);
  bench.processor.read_memory(kOutput, output);
  REQUIRE(output == as_bytes(salt, 3, 1));
  REQUIRE(read_word(bench.processor, "total") == static_cast<std::uint32_t>(built_geometry().pes()));
  return bench.core.read_register(kRegCounters);
}

void check_counters_add_up(RtlCore& core) {
  const auto sum = [&](std::uint32_t base, auto first, auto last) {
    std::uint32_t total = 0;
    for (auto n = static_cast<std::uint32_t>(first); n <= static_cast<std::uint32_t>(last); ++n) {
      total += core.read_register(base + 4 * n);
    }
    return total;
  };
  const std::uint32_t cycles = core.read_register(kRegCounters);
  CHECK(sum(kRegStageCycles, 0, kStages - 1) == cycles);
  CHECK(sum(kRegCounters, Counter::kArrayInstructions, Counter::kArrayInstructions) +
            sum(kRegCounters, Counter::kStallRegister, Counter::kStallScalar) ==
        cycles);
}

TEST_CASE("after a reset the core is idle, and every register is defined") {
  RtlCore core({.memory = {}, .seed = GENERATE(1U, 2U, 3U), .trace = {}});
  CHECK(Processor(core).geometry() == built_geometry());
  for (std::uint32_t address = kRegStatus; address <= kRegTextWords; address += 4) {
    CHECK(core.read_register(address) == 0);
  }
  CHECK(core.read_register(kRegCounters) == 0);
  check_counters_add_up(core);
  CHECK(core.pins().irq == 0);
}

TEST_CASE("the counters give the work of a run and the causes of its stalls") {
  Bench bench;
  for (int run = 0; run < 2; ++run) {
    const RunStats stats = bench.run(kBusyProgram);
    const std::uint64_t passes = kElements / std::min<std::uint32_t>(built_geometry().pes(), kElements);
    check_counters_add_up(bench.core);
    CHECK(counter(stats, "words") == 23 + 3 * passes);
    CHECK(counter(stats, "array_instructions") == 2 + 3 * passes);
    CHECK(counter(stats, "multiplies") == passes);
    CHECK(counter(stats, "read_beats") == kElements / 4);
    CHECK(counter(stats, "write_beats") == kElements / 4);
    CHECK(counter(stats, "stall_register") == 5 * passes);
    CHECK(counter(stats, "stall_table") == (TWISTOR_SIDE + 3) * passes);
    CHECK(counter(stats, "stall_transfer") > 2 * AxiMemoryOptions{}.latency);
    CHECK(counter(stats, "stall_result") > 10);
    CHECK(stage_cycles(stats, "loading") > AxiMemoryOptions{}.latency);
    CHECK(stage_cycles(stats, "computing") > AxiMemoryOptions{}.latency);
  }
  CHECK(counter(bench.run("vmov [0], 1\n vmov v1, [0]\n halt"), "stall_memory") == 7);
}

TEST_CASE("a stage starts after the array instruction of its own word") {
  Bench bench;
  const RunStats stats = bench.run(R"(
      stage first
      vmov v1, 1 || stage second
      vmov v1, 1
      vmov v1, 1
      vmov v1, 1 || stage third
      vmov v1, 1
      halt
  )");
  CHECK(stage_cycles(stats, "second") == 3);
}

TEST_CASE("the watchdog ends a run that is too long, and no other") {
  Bench bench;
  bench.load("nop\n here: b here\n nop");
  bench.core.write_register(kRegWatchdog, 500);
  bench.start();
  CHECK(bench.finish() == Fault::kWatchdog);
  CHECK(bench.core.read_register(kRegFaultPc) - bench.address_of("here") <= 4);
  CHECK(bench.core.read_register(kRegCounters) - 500 < 30);
  check_counters_add_up(bench.core);

  bench.core.write_register(kRegWatchdog, 0);
  bench.load(kBusyProgram);
  bench.core.write_register(kRegWatchdog, check_good_run(bench, 1));
  check_good_run(bench, 2);
}

TEST_CASE("an error on the bus is a fault, for a load and for a store") {
  const std::uint32_t offset = GENERATE(72U, kOutput + 8);
  Bench bench({.error_base = RtlCore::kMemoryBase + offset, .error_bytes = 1});
  bench.load(kBusyProgram);
  bench.start();
  CHECK(bench.finish() == Fault::kBusError);
  CHECK(bench.program.text.at(bench.core.read_register(kRegFaultPc) / 4) ==
        assemble(offset < kOutput ? "dmawait 0" : "halt").text[0]);
  CHECK(counter(bench.run("halt"), "words") == 1);
}

TEST_CASE("transfers stay inside the window") {
  Bench bench;
  bench.load(kBusyProgram);
  const std::vector<std::uint8_t> untouched(kElements, 0xa5);
  bench.processor.write_memory(kOutput + kElements, untouched);

  bench.core.write_register(kRegWindowSize, kOutput + 2 * kElements - 1);
  bench.start();
  CHECK(bench.finish() == Fault::kTransferRange);
  std::vector<std::uint8_t> last_row(kElements);
  bench.processor.read_memory(kOutput + kElements, last_row);
  CHECK(last_row == untouched);

  bench.core.write_register(kRegWindowSize, kOutput + 2 * kElements);
  check_good_run(bench, 1);
}

TEST_CASE("the fault of a transfer goes before that of a later word") {
  Bench bench;
  bench.load("li $t0, 1\n dmaset LENGTH, $t0\n dmaset ROWS, $t0\n dmaload $t0, $zero\n pop $t0\n halt");
  bench.start();
  CHECK(bench.finish() == Fault::kTransferRange);
}

TEST_CASE("a run can be aborted or reset in any cycle, and the next one is good") {
  const bool resets = GENERATE(false, true);
  Bench bench({.latency = 10, .stall_percent = 20});
  bench.load(kBusyProgram);
  const std::uint32_t cycles = check_good_run(bench, 0);
  std::uint32_t aborted = 0;
  for (std::uint32_t cycle = 0; cycle < cycles + 20; cycle += resets ? 3 : 1) {
    CAPTURE(resets, cycle);
    bench.start();
    bench.core.tick(cycle);
    if (resets) {
      bench.core.reset();
      REQUIRE(bench.core.read_register(kRegStatus) == 0);
      bench.processor.allocate(Bench::kWindowBytes);
    } else {
      bench.core.write_register(kRegCommand, kCommandAbort);
      const Fault fault = bench.finish();
      REQUIRE((fault == Fault::kAborted || (fault == Fault::kNone && cycle > cycles * 3 / 4)));
      aborted += fault == Fault::kAborted ? 1 : 0;
    }
    check_good_run(bench, cycle + 1);
  }
  CHECK((resets || aborted < cycles + 20));
}

TEST_CASE("a start while busy and an abort while idle do nothing") {
  Bench bench;
  bench.load(kBusyProgram);
  bench.core.write_register(kRegCommand, kCommandAbort);
  CHECK(bench.core.read_register(kRegStatus) == 0);
  const std::uint32_t cycles = check_good_run(bench, 1);

  bench.start();
  bench.core.tick(cycles / 2);
  bench.start();
  bench.core.tick(cycles / 2 + 20);
  CHECK(bench.core.read_register(kRegStatus) == kStatusDone);
  CHECK(bench.core.read_register(kRegCounters) == cycles);
}

TEST_CASE("the interrupt follows done while it is enabled") {
  Bench bench;
  bench.run("halt");
  const auto after = [&](std::uint32_t address, std::uint32_t value) {
    bench.core.write_register(address, value);
    return bench.core.pins().irq != 0;
  };
  CHECK(bench.core.pins().irq == 0);
  CHECK(after(kRegIrqEnable, kIrqEnableDone));
  CHECK_FALSE(after(kRegCommand, kCommandStart));
  bench.finish();
  CHECK(bench.core.pins().irq == 1);
  CHECK_FALSE(after(kRegCommand, kCommandClearDone));
  CHECK(bench.core.read_register(kRegStatus) == 0);
}

TEST_CASE("accesses that the manual does not allow get an error and change nothing") {
  const Geometry geometry = built_geometry();
  const auto data_end = kRegDataMemory + static_cast<std::uint32_t>(geometry.data_bytes);
  const auto control_end = kRegControlMemory + static_cast<std::uint32_t>(geometry.control_words) * kControlWordStride;
  Bench bench;
  bench.load("here: b here\n nop\n .data\n kept: .word 7");
  RtlCore& core = bench.core;

  for (const std::uint32_t address : {0x1cU, 0x48U, 0x134U, 0x1c0U, 0x1034U, kRegWatchdog + 1, kRegDataMemory + 2,
                                      data_end, kRegControlMemory + 20, control_end}) {
    CAPTURE(address);
    CHECK_THROWS(core.read_register(address));
    CHECK_THROWS(core.write_register(address, 0));
  }
  for (const std::uint32_t address : {kRegId, kRegStatus, kRegFaultPc, kRegCounters, kRegStageCycles}) {
    CHECK_THROWS(core.write_register(address, 0));
  }
  CHECK_THROWS(core.read_register(kRegCommand));
  CHECK_THROWS(core.read_register(kRegControlMemory));
  CHECK_THROWS(core.write_register(kRegWindowBase, kWindowAlignment / 2));

  bench.start();
  for (const std::uint32_t address :
       {kRegWindowBase, kRegWindowSize, kRegTextAddress, kRegTextWords, kRegDataMemory, kRegControlMemory + 16}) {
    CAPTURE(address);
    CHECK_THROWS(core.read_register(address));
    CHECK_THROWS(core.write_register(address, 0));
  }
  core.write_register(kRegWatchdog, 1);
  CHECK(bench.finish() == Fault::kWatchdog);
  CHECK(read_word(bench.processor, "kept") == 7);
  CHECK(core.read_register(kRegWindowBase) == RtlCore::kMemoryBase);
  CHECK(core.read_register(kRegWindowSize) == Bench::kWindowBytes);
}

// A master that offers each channel at random times, with several accesses open, and takes responses late. Every
// third write lacks a strobe. Write n goes to word n, and read n comes from word kAccesses + n.
class RestlessHost {
 public:
  static constexpr std::uint32_t kAccesses = 200;

  explicit RestlessHost(RtlCore& core) : core_(&core), pins_(&core.pins()) {}

  static bool is_partial(std::uint32_t n) { return n % 3 == 2; }
  [[nodiscard]] bool finished() const { return responses_ == kAccesses && answers_ == kAccesses; }

  void step() {
    Vtw_core& pins = *pins_;
    pins.s_axil_awaddr = kRegDataMemory + 4 * addresses_;
    pins.s_axil_wdata = ~data_;
    pins.s_axil_wstrb = is_partial(data_) ? 0x7 : 0xf;
    pins.s_axil_araddr = kRegDataMemory + 4 * (kAccesses + reads_);
    pins.s_axil_bready = coin() ? 1 : 0;
    pins.s_axil_rready = coin() ? 1 : 0;
    check_responses();

    const bool address_taken = offer(pins.s_axil_awvalid, pins.s_axil_awready, addresses_);
    const bool data_taken = offer(pins.s_axil_wvalid, pins.s_axil_wready, data_);
    const bool read_taken = offer(pins.s_axil_arvalid, pins.s_axil_arready, reads_);
    core_->tick();
    if (address_taken) pins.s_axil_awvalid = 0;
    if (data_taken) pins.s_axil_wvalid = 0;
    if (read_taken) pins.s_axil_arvalid = 0;
  }

 private:
  bool coin() { return random_() % 4 == 0; }

  bool offer(std::uint8_t& valid, std::uint8_t ready, std::uint32_t& count) {
    if (count < kAccesses && coin()) valid = 1;
    const bool taken = valid != 0 && ready != 0;
    count += taken ? 1 : 0;
    return taken;
  }

  // A response that is dropped or changed while it waits fails one of these, or leaves the host unfinished.
  void check_responses() {
    if (pins_->s_axil_bvalid != 0) {
      REQUIRE(responses_ < std::min(addresses_, data_));
      REQUIRE(pins_->s_axil_bresp == (is_partial(responses_) ? kAxiSlaveError : kAxiOkay));
      responses_ += pins_->s_axil_bready;
    }
    if (pins_->s_axil_rvalid != 0) {
      REQUIRE(answers_ < reads_);
      REQUIRE(pins_->s_axil_rresp == kAxiOkay);
      REQUIRE(pins_->s_axil_rdata == kAccesses + answers_);
      answers_ += pins_->s_axil_rready;
    }
    REQUIRE(std::max(responses_, answers_) - std::min(responses_, answers_) < kAccesses / 4);  // Neither starves.
  }

  RtlCore* core_;
  Vtw_core* pins_;
  std::mt19937 random_;
  std::uint32_t addresses_ = 0;
  std::uint32_t data_ = 0;
  std::uint32_t responses_ = 0;
  std::uint32_t reads_ = 0;
  std::uint32_t answers_ = 0;
};

TEST_CASE("the host port takes back-pressure, reads beside writes, and refuses partial words") {
  RtlCore core;
  for (std::uint32_t n = 0; n < 2 * RestlessHost::kAccesses; ++n) core.write_register(kRegDataMemory + 4 * n, n);

  RestlessHost host(core);
  for (std::uint32_t cycle = 0; cycle < Bench::kCycleLimit && !host.finished(); ++cycle) host.step();
  REQUIRE(host.finished());

  core.reset();
  for (std::uint32_t n = 0; n < RestlessHost::kAccesses; ++n) {
    REQUIRE(core.read_register(kRegDataMemory + 4 * n) == (RestlessHost::is_partial(n) ? n : ~n));
  }
}

}  // namespace
}  // namespace twistor::test
