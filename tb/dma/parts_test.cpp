// The queue cell, and the memory model and protocol checker that the other tests rely on.
#include <deque>
#include <random>

#include "Vfifo_block.h"
#include "Vfifo_lut.h"
#include "axi_checker.hpp"
#include "axi_memory.hpp"
#include "support/catch.hpp"

namespace twistor {
namespace {

constexpr size_t kFifoDepth = 8;  // as in test.mk
constexpr size_t kFifoMargin = 3;

TEMPLATE_TEST_CASE("The queue keeps its order, its timing and its promise of room", "", Vfifo_lut, Vfifo_block) {
  const int latency = std::is_same_v<TestType, Vfifo_block> ? 3 : 2;
  VerilatedContext context;
  context.threads(1);
  TestType fifo(&context);
  std::minstd_rand random(1);
  std::deque<std::pair<uint16_t, int>> entries;  // with the cycle of the push
  size_t credit = 0;
  size_t most = 0;
  for (int cycle = 0; cycle < 4000; ++cycle) {
    const bool shows = !entries.empty() && entries.front().second + latency <= cycle;
    if (cycle > 0) {
      REQUIRE(fifo.valid_o == shows);
      REQUIRE((!shows || fifo.data_o == entries.front().first));
      REQUIRE((fifo.room_o || entries.size() > kFifoDepth - kFifoMargin));
    }
    if (fifo.room_o) credit = kFifoMargin;
    fifo.clear_i = cycle % 617 == 0;
    fifo.push_i = credit > 0 && random() % 4 != 0;
    fifo.pop_i = random() % 4 < static_cast<unsigned>(cycle / 100 % 5);
    fifo.data_i = static_cast<uint16_t>(random());
    credit -= fifo.push_i;
    if (shows && fifo.pop_i) entries.pop_front();
    if (fifo.push_i) entries.emplace_back(fifo.data_i, cycle);
    if (fifo.clear_i) entries.clear();
    most = std::max(most, entries.size());
    fifo.clk_i = 0;
    fifo.eval();
    fifo.clk_i = 1;
    fifo.eval();
  }
  CHECK(most >= kFifoDepth);
}

AxiAddress burst_at(uint32_t address, int beats) { return {true, address, static_cast<uint8_t>(beats - 1), 3, 1}; }

// Offers the same bursts over and over, as fast as the memory takes them, with the checker on.
struct Traffic {
  AxiMemory memory;
  AxiMasterSignals master{.bready = true, .rready = true};
  AxiChecker checker{};
  int cycle = 0;
  int beats_left = 0;
  std::vector<int> accepted{};  // the cycle of each address
  std::vector<std::pair<int, AxiReadData>> reads{};
  std::vector<std::pair<int, AxiWriteResponse>> responses{};

  void run(int cycles) {
    for (const int end = cycle + cycles; cycle < end; ++cycle) {
      const AxiSlaveSignals slave = memory.outputs();
      master.w.valid = beats_left > 0;
      master.w.last = beats_left % (master.aw.len + 1) == 1 || master.aw.len == 0;
      checker.check(master, slave);
      memory.tick(master);
      if (master.ar.valid && slave.arready) accepted.push_back(cycle);
      if (master.aw.valid && slave.awready) beats_left += master.aw.len + 1;
      if (master.w.valid && slave.wready) --beats_left;
      if (slave.r.valid) reads.emplace_back(cycle, slave.r);
      if (slave.b.valid) responses.emplace_back(cycle, slave.b);
    }
  }
};

TEST_CASE("The memory answers reads with its latency, its width and its limit of bursts") {
  const int latency = GENERATE(1, 30);
  const int cycles_per_beat = GENERATE(1, 4);
  Traffic traffic{AxiMemory({.latency = latency, .bursts_in_flight = 3, .cycles_per_beat = cycles_per_beat})};
  traffic.memory.write(0x1'0008, std::vector<uint8_t>{1, 2, 3});
  traffic.master.ar = burst_at(0x1'0000, 4);
  traffic.run(100);
  CHECK(traffic.reads[0].first == traffic.accepted[0] + latency);
  CHECK(traffic.reads[11].first == traffic.reads[0].first + 11 * cycles_per_beat);
  CHECK(traffic.accepted[2] == traffic.accepted[0] + 2);
  CHECK(traffic.accepted[3] == traffic.reads[3].first + 1);
  CHECK(traffic.reads[0].second.data == 0);
  CHECK(traffic.reads[1].second.data == 0x03'02'01);
}

TEST_CASE("The memory writes the strobed bytes, and not before the response") {
  Traffic traffic{AxiMemory({.latency = 10})};
  traffic.master.aw = burst_at(64, 1);
  traffic.master.w = {.data = 0x8877'6655'4433'2211, .strb = 0b1000'0110};
  std::vector<uint8_t> bytes(8);
  traffic.run(11);
  traffic.memory.read(64, bytes);
  CHECK(bytes == std::vector<uint8_t>(8));
  traffic.run(2);
  traffic.memory.read(64, bytes);
  CHECK(bytes == std::vector<uint8_t>{0, 0x22, 0x33, 0, 0, 0, 0, 0x88});
  CHECK(traffic.responses.size() == 1);
}

TEST_CASE("Reads and writes share the memory's beats, and neither starves") {
  const int stall_percent = GENERATE(0, 70);
  Traffic traffic{AxiMemory({.latency = 4, .stall_percent = stall_percent})};
  traffic.master.ar = burst_at(0, 8);
  traffic.master.aw = burst_at(0, 8);
  traffic.run(2000);
  const size_t beats = traffic.reads.size() + 8 * traffic.responses.size();
  CHECK(beats <= (stall_percent == 0 ? 2000 : 1200));
  CHECK(beats > (stall_percent == 0 ? 1950 : 500));
  CHECK(traffic.reads.size() > beats / 4);
  CHECK(traffic.reads.size() < beats * 3 / 4);
}

TEST_CASE("The memory refuses the beats of its error range") {
  Traffic traffic{AxiMemory({.latency = 1, .error_base = 15, .error_bytes = 1})};
  traffic.master.ar = burst_at(0, 3);
  traffic.master.aw = burst_at(8, 1);
  traffic.master.w = {.data = 1, .strb = 1};
  traffic.run(30);
  CHECK(traffic.reads[0].second.resp == kAxiOkay);
  CHECK(traffic.reads[1].second.resp == kAxiSlaveError);
  CHECK(traffic.reads[2].second.resp == kAxiOkay);
  CHECK(traffic.responses[0].second.resp == kAxiSlaveError);
  std::vector<uint8_t> byte(1);
  traffic.memory.read(8, byte);
  CHECK(byte[0] == 0);
}

TEST_CASE("The host reaches every address of the memory, and no other") {
  AxiMemory memory;
  const std::vector<uint8_t> bytes = {1, 2, 3, 4};
  std::vector<uint8_t> back(4);
  const uint32_t address = GENERATE(0xfffeU, 0xffff'fffcU);
  memory.write(address, bytes);
  memory.read(address, back);
  CHECK(back == bytes);
  CHECK_THROWS_AS(memory.write(0xffff'fffd, bytes), std::out_of_range);
  CHECK_THROWS_AS(memory.read(0xffff'fffd, back), std::out_of_range);
}

TEST_CASE("The memory refuses options out of range") {
  CHECK_THROWS_AS(AxiMemory({.latency = 0}), std::invalid_argument);
  CHECK_THROWS_AS(AxiMemory({.bursts_in_flight = 0}), std::invalid_argument);
  CHECK_THROWS_AS(AxiMemory({.cycles_per_beat = 0}), std::invalid_argument);
  CHECK_THROWS_AS(AxiMemory({.stall_percent = 100}), std::invalid_argument);
}

using BusCycle = std::pair<AxiMasterSignals, AxiSlaveSignals>;

void check_breach(const char* message, const std::vector<BusCycle>& cycles) {
  CAPTURE(message);
  AxiChecker checker;
  for (size_t i = 0; i + 1 < cycles.size(); ++i) checker.check(cycles[i].first, cycles[i].second);
  CHECK_THROWS_WITH(checker.check(cycles.back().first, cycles.back().second),
                    Catch::Matchers::ContainsSubstring(message));
}

TEST_CASE("The checker names each breach in the cycle that it happens") {
  const AxiSlaveSignals ready{.awready = true, .wready = true, .arready = true};
  const AxiWriteData last_beat{true, 0, 0xff, true};
  const BusCycle read{{.ar = burst_at(0, 1)}, ready};
  const BusCycle write{{.aw = burst_at(0, 1), .w = last_beat}, ready};

  check_breach("AR: valid or", {{read.first, {}}, {}});
  check_breach("AW: valid or", {{{.aw = burst_at(0, 1)}, {}}, {{.aw = burst_at(8, 1)}, {}}});
  check_breach(" W: valid or", {{{.w = last_beat}, {}}, {{.w = {true, 1, 0xff, true}}, {}}});
  check_breach(" R: valid or", {read, {{}, {.r = {.valid = true, .last = true}}}, {}});
  check_breach("B: valid or", {write, {{}, {.b = {.valid = true}}}, {}});
  check_breach("4 KiB", {{{.ar = burst_at(4088, 1)}, ready}, {{.ar = burst_at(4088, 2)}, ready}});
  check_breach("not INCR", {{{.aw = {true, 0, 0, 3, 2}}, {}}});
  check_breach("as wide", {{{.ar = {true, 0, 0, 2, 1}}, {}}});
  check_breach("without a request", {{read.first, {.arready = true, .r = {.valid = true, .last = true}}}});
  check_breach("R: last", {read, {{}, {.r = {.valid = true}}}});
  check_breach("R: EXOKAY", {read, {{}, {.r = {true, 0, 1, true}}}});
  check_breach("B: EXOKAY", {write, {{}, {.b = {true, 1}}}});
  check_breach("W: last", {{{.w = last_beat}, ready}, {{.aw = burst_at(0, 2)}, ready}});
  check_breach("strobe below", {{{.aw = burst_at(1, 1), .w = last_beat}, ready}});
  check_breach("response before", {{{.aw = burst_at(0, 1)}, ready}, {{}, {.b = {.valid = true}}}});
}

TEST_CASE("The checker knows when a burst is open") {
  AxiChecker checker;
  CHECK(checker.quiet());
  checker.check({.aw = burst_at(0, 1), .w = {true, 0, 1, true}}, {.awready = true, .wready = true});
  checker.check({}, {});
  CHECK(!checker.quiet());
  checker.check({.bready = true}, {.b = {.valid = true}});
  CHECK(checker.quiet());
}

}  // namespace
}  // namespace twistor
