// The driver and Processor, and what only the model offers: race detection, the profile and the observer.
#include <fmt/format.h>

#include "assembler/assembler.hpp"
#include "isa/bench.hpp"
#include "isa/host_registers.hpp"
#include "iss/iss_device.hpp"
#include "support/catch.hpp"
#include "support/data_labels.hpp"
#include "support/driven_core.hpp"
#include "support/run_stats.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kForever = "again: b again\nvadd v1, v1, 1";

// A model with this text loaded.
struct ModelRun {
  explicit ModelRun(std::string_view text, std::uint64_t seed = 1) : device({}, seed), program(assemble_text(text)) {
    processor.load(program);
    processor.allocate(4096);
  }

  IssDevice device;
  Processor processor{device};
  Program program;
};

TEST_CASE("The driver knows a core when it sees one") {
  const auto probe = [](std::uint32_t (*read)(void*, std::uint32_t)) {
    twistor_core core{};
    return twistor_probe(&core, {read, nullptr, nullptr});
  };
  CHECK(probe([](void* /*context*/, std::uint32_t /*offset*/) { return 0U; }) == TWISTOR_NOT_FOUND);
  CHECK(probe([](void* /*context*/, std::uint32_t /*offset*/) { return TWISTOR_ID; }) == TWISTOR_WRONG_VERSION);
}

TEST_CASE("The driver refuses bad arguments, and a busy core") {
  on_each_engine([](Bench& bench) {
    twistor_core core{};
    std::uint32_t value = 0;
    REQUIRE(twistor_probe(&core, bus_of(bench.device())) == TWISTOR_OK);
    CHECK(twistor_set_window(&core, 100, 16) == TWISTOR_MISALIGNED);
    CHECK(twistor_set_window(&core, 0xfffff000, 4097) == TWISTOR_OUT_OF_RANGE);
    CHECK(twistor_write_data(&core, 2, 0) == TWISTOR_MISALIGNED);
    CHECK(twistor_read_data(&core, core.geometry.data_bytes, &value) == TWISTOR_OUT_OF_RANGE);
    CHECK(twistor_read_counter(&core, TWISTOR_NUM_COUNTERS, &value) == TWISTOR_OUT_OF_RANGE);
    CHECK(twistor_read_stage_cycles(&core, TWISTOR_NUM_STAGES, &value) == TWISTOR_OUT_OF_RANGE);
    twistor_program program{core.geometry, nullptr, core.geometry.control_words + 1, nullptr, 0};
    CHECK(twistor_load(&core, &program) == TWISTOR_NEEDS_WINDOW);
    ++program.geometry.side;
    CHECK(twistor_load(&core, &program) == TWISTOR_WRONG_GEOMETRY);

    bench.load(std::string(kForever));
    REQUIRE(twistor_start(&core, 0) == TWISTOR_OK);
    CHECK_FALSE(twistor_poll(&core));
    CHECK(twistor_start(&core, 0) == TWISTOR_BUSY);
    CHECK(twistor_set_window(&core, 0, 0) == TWISTOR_BUSY);
    CHECK(twistor_write_data(&core, 0, 0) == TWISTOR_BUSY);
    CHECK_THROWS(bench.device().read_register(TWISTOR_REG_DATA_MEMORY));
    CHECK_THROWS(bench.device().write_register(TWISTOR_REG_CONTROL_MEMORY, 0));
    CHECK_THROWS(bench.device().write_register(TWISTOR_REG_WINDOW_SIZE, 0));
    CHECK_THROWS(bench.device().write_register(TWISTOR_REG_TEXT_WORDS, 0));
    CHECK_THROWS(bench.device().read_register(0x01c));

    twistor_enable_interrupt(&core, true);
    CHECK(bench.device().read_register(TWISTOR_REG_IRQ_ENABLE) == 1);
    twistor_abort(&core);
    bench.device().advance(1000);
    CHECK(twistor_poll(&core));
    CHECK(twistor_read_fault(&core).cause == TWISTOR_FAULT_ABORTED);
    twistor_acknowledge(&core);
    CHECK(bench.device().read_register(TWISTOR_REG_STATUS) == 0);
  });
}

TEST_CASE("A run ends at its cycle limit, or when its progress callback throws, and the next one works") {
  on_each_engine([](Bench& bench) {
    bench.load(std::string(kForever));
    CHECK_THROWS_WITH(bench.processor().run({.cycle_limit = 500, .progress = {}}), ContainsSubstring("watchdog"));
    const auto give_up = [](std::uint64_t cycles) { throw std::runtime_error(cycles > 0 ? "enough" : "no cycles"); };
    CHECK_THROWS_WITH(bench.processor().run({.cycle_limit = 0, .progress = give_up}), "enough");
    CHECK(bench.reports("li $t0, 5\nreport $t0") == Values{5});
  });
}

// The model, with counters that run 65536 times as fast.
struct HastyCounters final : Device {
  std::uint32_t read_register(std::uint32_t address) override {
    const bool counts = address - kRegCounters < 4 * kCounters.size() || address - kRegStageCycles < 4 * kStages;
    return model.read_register(address) << (counts ? 16 : 0);
  }
  void write_register(std::uint32_t address, std::uint32_t value) override { model.write_register(address, value); }
  std::uint32_t allocate(std::uint32_t bytes) override { return model.allocate(bytes); }
  void read_memory(std::uint32_t /*bus_address*/, std::span<std::uint8_t> /*bytes*/) override {}
  void write_memory(std::uint32_t /*bus_address*/, std::span<const std::uint8_t> /*bytes*/) override {}
  void advance(std::uint32_t cycles) override { model.advance(cycles); }
  [[nodiscard]] bool cycles_are_estimated() const override { return true; }

  IssDevice model;
};

TEST_CASE("A run's counts go on beyond 32 bits") {
  ModelRun plain(".stages first, second\nstage second\nli $t0, 200000\nloop $t0, done\nvmov v1, 1\ndone: halt");
  const RunStats expected = plain.processor.run();
  HastyCounters device;
  Processor processor(device);
  processor.load(plain.program);
  const RunStats stats = processor.run();
  REQUIRE(stats.cycles > std::uint64_t{3} << 32);
  CHECK(stats.cycles == expected.cycles << 16);
  CHECK(counter(stats, "words") == counter(expected, "words") << 16);
  CHECK(stage_cycles(stats, "second") == stage_cycles(expected, "second") << 16);
  CHECK(stats.stages.size() == 2);
}

TEST_CASE("Counters and stages add up to the cycles") {
  on_each_engine([](Bench& bench) {
    const RunStats stats = bench.run(R"(
        li $t0, 100
        stage independent
        loop $t0, one
        vmul v1, id, 3
    one:
        stage dependent
        loop $t0, two
        vadd v1, v1, 1
    two:
        stage stored
        loop $t0, three
        vadd [0], [0], 1
    three:
        stage looked_up
        loop $t0, four
        lut rr
    four:)");
    CHECK(counter(stats, "words") == 410);
    CHECK(counter(stats, "array_instructions") == 400);
    CHECK(counter(stats, "multiplies") == 100);
    CHECK(counter(stats, "stall_memory") == 99 * 7);
    CHECK(counter(stats, "stall_table") == 99 * (bench.side() + 3));
    CHECK(counter(stats, "stall_register") == Catch::Approx(99 * 5).margin(5));
    CHECK(stage_cycles(stats, "dependent") == Catch::Approx(600).margin(8));

    std::uint64_t by_cause = counter(stats, "array_instructions");
    for (const auto& [name, count] : stats.counters) by_cause += name.starts_with("stall_") ? count : 0;
    std::uint64_t by_stage = 0;
    for (const auto& [name, count] : stats.stages) by_stage += count;
    CHECK(by_cause == stats.cycles);
    CHECK(by_stage == stats.cycles);
    CHECK_THROWS_AS(stage_cycles(stats, "missing"), std::out_of_range);
  });
}

TEST_CASE("Processor names what is wrong") {
  ModelRun model("nop\nlw $t0, 1($zero)\nhalt\n.data\ncell: .word 0");
  Processor& processor = model.processor;
  std::vector<std::uint8_t> bytes(8);
  CHECK_THROWS_WITH(processor.run(), ContainsSubstring("<text>:2: address fault"));
  CHECK_THROWS_WITH(read_word(processor, "missing"), ContainsSubstring("no data label 'missing'"));
  CHECK_THROWS_WITH(write_word(processor, "cell", 0, 1U << 30), ContainsSubstring("beyond data memory"));
  CHECK_THROWS_WITH(processor.write_memory(4090, bytes), ContainsSubstring("do not fit the window"));
  CHECK_THROWS_WITH(processor.read_memory(0xffffffff, bytes), ContainsSubstring("do not fit the window"));
  CHECK_THROWS_WITH(processor.load(assemble_text("halt", {{.side = 4}, {}})), ContainsSubstring("assembled for 4x4"));
  CHECK_THROWS_WITH(Processor(model.device).run(), "no program is loaded");
  CHECK_THROWS_WITH(IssDevice({.local_words = 1000}), ContainsSubstring("LOCAL_WORDS is 1000"));
}

TEST_CASE("The model stops a program that races with a transfer") {
  // Line 9 queues two words for PE 0, at address 8 of local or data memory.
  const auto outcome = [](std::string_view transfer, std::string_view rest) -> std::string {
    ModelRun model(
        fmt::format("li $t0, 2\ndmaset LENGTH, $t0\nli $t0, 1\ndmaset ROWS, $t0\ndmaset RUN, $zero\nli $t1, 8\n"
                    "vmov v1, id\nvcmp id, 0\n{} $zero, $t1\n{}\nhalt",
                    transfer, rest));
    try {
      model.processor.run();
    } catch (const WordError& error) {
      return error.what();
    }
    return "fine";
  };
  CHECK(outcome("dmaload", "vmov v2, [9]") ==
        "<text>:10: reads local address 9 of PE 0 without a dmawait for the transfer that writes it (<text>:9)");
  for (const std::string_view race : {"vmov [8], 0", "vadd v2, [8], 0", "route [8]", "vmov v2, [8 + v1]",
                                      "vmov.eq [9 + v1], 0", "dmawait 1\nvmov v2, [8]", "dmawait 0 || vmov v2, [8]"}) {
    CHECK_THAT(outcome("dmaload", race), ContainsSubstring("without a dmawait"));
  }
  for (const std::string_view safe : {"vmov [10], 0", "vmov.gt [8], 0", "vmov v2, [7 + v1]", "dmawait 0\nvmov v2, [8]",
                                      "dmastore $zero, $zero\ndmawait 1\nvmov [8], 0", "sw $t0, 8($zero)"}) {
    CHECK(outcome("dmaload", safe) == "fine");
  }
  CHECK(outcome("dmastore", "vmov v2, [8]") == "fine");
  CHECK_THAT(outcome("dmastore", "vmov [8], 0"), ContainsSubstring("writes local address 8"));
  CHECK_THAT(outcome("dmaload.c", "lb $t0, 11($zero)"), ContainsSubstring("reads data address 0xb"));
  CHECK_THAT(outcome("dmastore.c", "sw $t0, 8($zero)"), ContainsSubstring("transfer that reads it"));
  CHECK(outcome("dmastore.c", "lw $t0, 8($zero)\nsw $t0, 12($zero)") == "fine");
}

TEST_CASE("A transfer owns each word of each row, however many transfers follow it") {
  // Each of two rows gives every PE two words, and its first PE a third. They start in PEs 0 and 1, at 2047 and at 39.
  const auto races = [](int later_transfers, int pe, int address) {
    ModelRun model(fmt::format(
        "li $t0, 129\ndmaset LENGTH, $t0\nli $t0, 2\ndmaset ROWS, $t0\ndmaset RUN, $t0\ndmaset STRIDE, $zero\n"
        "li $t0, 40\ndmaset ROW_STEP, $t0\nli $t0, 1\ndmaset ROW_PE, $t0\nli $t1, 2047\ndmaload $zero, $t1\n"
        "li $t1, 1000\nli $t0, {}\nagain: dmastore $zero, $t1\naddiu $t0, $t0, -1\nbgtz $t0, again\nnop\n"
        "vmov v1, {}\nvcmp id, {}\nvmov.eq [v1], 0\nhalt",
        later_transfers, address, pe));
    try {
      model.processor.run();
    } catch (const WordError& error) {
      return std::string_view(error.what()).ends_with("(<text>:12)");
    }
    return false;
  };
  for (const int later : {1, 5000}) {
    CHECK((races(later, 63, 2047) && races(later, 63, 0) && races(later, 0, 1) && races(later, 1, 41)));
    CHECK_FALSE((races(later, 1, 1) || races(later, 0, 2) || races(later, 1, 38) || races(later, 0, 41)));
  }
}

TEST_CASE("The model's undefined state is garbage that follows from the seed") {
  const auto state = [](std::uint64_t seed) {
    ModelRun model("halt", seed);
    model.processor.run();
    const IssDevice& device = model.device;
    return Values{device.scalar_register(5), device.run().array().reg(7)[3], device.memories().word(100, 9),
                  static_cast<std::uint32_t>(device.run().array().acc(2)), device.run().array().rr()[1]};
  };
  CHECK(state(1) == state(1));
  for (std::size_t n = 0; n < state(1).size(); ++n) CHECK(state(1)[n] != state(2)[n]);
}

TEST_CASE("The model holds a window of 2 GiB") {
  ModelRun model("halt");
  model.processor.allocate(0x8000'0000);
  const std::vector<std::uint8_t> written = {1, 2, 3, 4};
  std::vector<std::uint8_t> read(4);
  model.processor.write_memory(0x7fff'0000 - 2, written);
  model.processor.read_memory(0x7fff'0000 - 2, read);
  CHECK(read == written);
  CHECK_THROWS_WITH(model.processor.allocate(0x8000'0001), ContainsSubstring("external memory"));
}

TEST_CASE("The observer sees each word, and the profile says where the cycles went") {
  ModelRun model("vmov v1, id\n.routine slow\nvadd v1, v1, 1\nvadd v1, v1, 1\n.endroutine\nhalt");
  Values seen;
  model.device.observe([&](std::uint32_t pc, const iss::DecodedWord& /*word*/) {
    seen.insert(seen.end(), {pc, model.device.run().array().reg(1)[10]});
  });
  model.processor.run();
  CHECK(seen == Values{0, 10, 4, 11, 8, 12, 12, 12});
  CHECK(model.device.profile()[2][Counter::kStallRegister] == 5);
  const std::string profile = iss::format_profile(model.device.profile(), model.program);
  CHECK_THAT(profile, ContainsSubstring(" 12         2         2        10         0         0         0         0"
                                        "         0  slow\n"));
  CHECK_THAT(profile, ContainsSubstring("<text>:4\n"));
}

}  // namespace
}  // namespace twistor::test
