// The CU's pipeline: its timing, its faults, and compiled C. tb/isa checks what each instruction computes.
#include <fmt/format.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "bench.hpp"
#include "isa/builtin.hpp"
#include "isa/timing.hpp"
#include "iss/iss_device.hpp"
#include "support/catch.hpp"
#include "support/data_labels.hpp"
#include "support/paths.hpp"
#include "support/run_stats.hpp"

namespace twistor::test {
namespace {

// Cycles beyond one a word, for each copy of `body`.
int extra_cycles(Bench& bench, std::string_view body) {
  const auto idle_cycles = [&](int copies) {
    const RunStats stats = bench.run(fmt::format("li $t0, 8\n.for k, 0, {}\n{}\n.endfor\nhalt", copies, body));
    return static_cast<int>(stats.cycles - counter(stats, "words"));
  };
  return idle_cycles(5) - idle_cycles(4);
}

TEST_CASE("the CU keeps to the manual's timing") {
  struct Case {
    std::string_view body;
    int extra;
  };
  const std::vector<Case> cases = {
      {"addu $t1, $t0, $t0\n sllv $t1, $t1, $t1\n slt $t1, $t1, $t0\n sw $t1, 0($t0)\n lw $t2, 0($t0)", 0},
      {"addiu $t1, $t0, 0\n bne $t1, $t0, next\n nop\n next:", 0},
      {"beq $t0, $t0, next\n nop\n next:", kBranchPenalty},
      {"la $t1, next\n jalr $t1\n nop\n next:", kBranchPenalty},
      {"loop $t0, next\n addiu $t1, $t1, 1\n next:", kLoopPenalty},
      {"loop $t0, next\n nop\n nop\n nop\n next:", kLoopPenalty},
      {"loop $zero, next\n nop\n next:", kLoopPenalty},
      {"lw $t1, 0\n move $t2, $t1", kLoadUsePenalty},
      {"lw $t1, 0\n nop\n move $t2, $t1", kLoadUsePenalty - 1},
      {"lw $t1, 0\n nop\n nop\n move $t2, $t1", 0},
      {"lw $t1, 0\n vmov v1, $t1", 0},
      {"mult $t0, $t0\n mflo $t1\n move $t2, $t1", kMultiplyCycles},
      {"divu $t0, $t0\n mfhi $t1", kDivideCycles},
      {"dmaset LENGTH, $t0\n dmawait 0\n stage first", 0},
      {"vmov sum, 1\n pop $t1", result_latency(TWISTOR_SIDE)},
      {"vmov sum, 1\n pop $t1\n move $t2, $t1", result_latency(TWISTOR_SIDE) + kLoadUsePenalty},
  };
  Bench bench;
  for (const Case& each : cases) {
    INFO(each.body);
    CHECK(extra_cycles(bench, each.body) == each.extra);
  }
}

TEST_CASE("a pop takes the result that its own word asks for") {
  Bench bench;
  bench.run(R"(
      vmov sum, 3 || pop $t0
      b next
      vmov sum, $t0 || pop $t1
      li $t1, 0
  next:
      sw $t1, total
      halt
  .data
  total: .word 0
  )");
  const int pes = built_geometry().pes();
  CHECK(read_word(bench.processor, "total") == static_cast<std::uint32_t>(3 * pes * pes));
}

TEST_CASE("bits that belong to no operand name no register") {
  Bench bench;
  // $t1 is register 9, and a real use of it would wait for its load.
  const std::vector<std::string_view> ignoring = {
      ".raw 0x01285040",  // sll $t2, $t0, 1
      ".raw 0x01295012",  // mflo $t2
      ".raw 0x01095013",  // mtlo $t0
      ".raw 0x71290012",  // dmawait 0
      ".raw 0x3d2a0001",  // lui $t2, 1
  };
  for (const std::string_view word : ignoring) {
    INFO(word);
    CHECK(extra_cycles(bench, fmt::format("lw $t1, 0\n {}", word)) == 0);
  }

  bench.run(R"(
      li $t0, 8
      li $t1, 7
      .raw 0x01285040   # sll $t2, $t0, 1, with $t1 as rs
      .raw 0x01095018   # mult $t0, $t1, with $t2 as rd
      .raw 0x01005011   # mthi $t0, likewise
      la $t3, next
      .raw 0x01605008   # jr $t3, likewise
      nop
  next:
      sw $t2, shifted
      halt
  .data
  shifted: .word 0
  )");
  CHECK(read_word(bench.processor, "shifted") == 16);
}

TEST_CASE("loads see the bytes of a store that has not reached data memory") {
  Bench bench;
  bench.run(R"(
      li $t0, 0xab
      sb $t0, words + 1
      lw $t1, words + 4
      lw $t2, words
      lbu $t3, words + 1
      sw $t1, seen
      sw $t2, seen + 4
      sw $t3, seen + 8
      halt
  .data
  words: .word 0x11223344, 0x55667788
  seen: .word 0, 0, 0
  )");
  CHECK(read_word(bench.processor, "seen", 0) == 0x55667788);
  CHECK(read_word(bench.processor, "seen", 1) == 0x1122ab44);
  CHECK(read_word(bench.processor, "seen", 2) == 0xab);
  CHECK(read_word(bench.processor, "words") == 0x1122ab44);
}

struct FaultCase {
  std::string_view source;  // The word at `here` faults, unless `pc` says otherwise.
  Fault cause;
  std::int64_t pc = -1;
};

std::vector<FaultCase> fault_cases() {
  constexpr Fault kIllegal = Fault::kIllegalInstruction;
  return {
      {"here: .raw 0x0000000c", kIllegal},                                     // syscall
      {"here: .raw 0x88080000", kIllegal},                                     // lwl
      {"here: .raw 0x60000000", kIllegal},                                     // a loop with no body
      {"here: .raw 0x48803800", kIllegal},                                     // mtc2 to register 7
      {"here: .raw 0xac000000, 7", kIllegal},                                  // sw beside an unknown array instruction
      {"here: .raw 0x48080000, 7", kIllegal},                                  // pop beside the same
      {"beq $zero, $t7, here\n here: .raw 0x0000000d", kIllegal},              // break in a delay slot
      {"loop $t7, end\n nop\n here: .raw 0x08000000\n nop\n end:", kIllegal},  // j in a loop
      {"here: .raw 0x0007000d", Fault::kBreakCode},                            // break 7
      {"here: .raw 0x0000004d", Fault::kBreakCode},                            // the code's lowest bit
      {"here: .raw 0x0200000d", Fault::kBreakCode},                            // and its highest
      {"beq $zero, $t7, here\n here: .raw 0x0007000d", kIllegal},
      {"here: lw $t0, 2($zero)", Fault::kAddress},
      {"here: sh $t7, 1($zero)", Fault::kAddress},
      {"li $t0, DATA_BYTES\n here: sb $t7, 0($t0)", Fault::kAddress},
      {"lui $t0, 0x8000\n here: sw $t7, 0($t0)", Fault::kAddress},
      {"here: sw $t7, -4($zero)", Fault::kAddress},
      {"li $t0, 6\n jr $t0\n nop", Fault::kAddress, 6},
      {"lui $t0, 0x8000\n jr $t0\n nop", Fault::kAddress, 0x80000000},
      {"lui $t0, 0x8000\n jr $t0\n here: lw $t0, 1($zero)", Fault::kAddress},
      {".raw 0x1000fff0\n nop", Fault::kAddress, 0xffffffcc},  // b to before word 0
      {"lui $t0, 0x4000\n here: add $t0, $t0, $t0", Fault::kOverflow},
      {"lui $t0, 0x8000\n here: addi $t0, $t0, -1", Fault::kOverflow},
      {"lui $t0, 0x8000\n here: sub $t0, $zero, $t0", Fault::kOverflow},
      {"li $t0, 65536\n here: dmaset LENGTH, $t0", Fault::kTransferSize},
      {"li $t0, -1\n here: dmaset ROWS, $t0", Fault::kTransferSize},
      {"lui $t0, 0x8000\n here: dmaset RUN, $t0", Fault::kTransferSize},
      {"here: pop $t0", Fault::kResultQueue},
      {"vmov sum, 1\n pop $t0\n here: vmov v1, 1 || pop $t0", Fault::kResultQueue},
      {".for k, 0, 32\n vmov sum, 1\n .endfor\n here: vmov sum, 1 || sw $t7, 0", Fault::kResultQueue},
      {".for k, 0, 32\n vmov sum, 1\n .endfor\n here: vmov sum, 1 || pop $t0", Fault::kResultQueue},
      {".for k, 0, 33 - SIDE\n vmov sum, 1\n .endfor\n here: vmov columns, 1", Fault::kResultQueue},
      {".for k, 0, 32 - SIDE\n vmov sum, 1\n .endfor\n vmov columns, 1\n here: vmov sum, 1", Fault::kResultQueue},
  };
}

void check_fault(Device& device, const FaultCase& each) {
  const Program program = assemble(fmt::format(R"(
      li $t7, 9
      sw $t7, before
      {}
      sw $t7, after
      sw $t7, after
      sw $t7, after
      halt
  .data
  after: .word 0
  before: .word 0
  )",
                                               each.source));
  Processor processor(device);
  processor.load(program);
  CHECK_THROWS_AS(processor.run({.cycle_limit = Bench::kCycleLimit, .progress = {}}), FaultError);
  CHECK(static_cast<Fault>(device.read_register(kRegFault)) == each.cause);
  CHECK(device.read_register(kRegFaultPc) == (each.pc < 0 ? program.text_labels.at("here") : each.pc));
  CHECK(read_word(processor, "before") == 9);
  CHECK(read_word(processor, "after") == 0);
}

TEST_CASE("a fault gives its cause and address, and only earlier words take effect") {
  Bench bench;
  IssDevice model(built_geometry());
  for (const FaultCase& each : fault_cases()) {
    INFO(each.source);
    check_fault(bench.core, each);
    INFO("on the model");
    check_fault(model, each);
  }
}

TEST_CASE("words that are fetched but never run do not fault") {
  Bench bench;
  const RunStats stats = bench.run(R"(
      b first
      nop
      .raw 0xffffffff, 7
  first:
      loop $zero, second
      .raw 0x08000000   # j
      sw $zero, 1($zero)
  second:
      halt
      pop $t0
  )");
  CHECK(counter(stats, "words") == 4);
}

TEST_CASE("a program may use the last word, and faults beyond it") {
  const auto words = static_cast<std::uint32_t>(built_geometry().control_words);
  const std::string_view source = "j last\n .for k, 0, CONTROL_WORDS - 2\n nop\n .endfor\n last: ";
  Bench bench;
  CHECK(counter(bench.run(fmt::format("{}halt", source)), "words") == 3);

  const std::uint32_t last_word = kRegControlMemory + (words - 1) * kControlWordStride;
  for (std::uint32_t part = 0; part < 5; ++part) bench.core.write_register(last_word + 4 * part, 0);
  bench.start();
  CHECK(bench.finish() == Fault::kAddress);
  CHECK(bench.core.read_register(kRegFaultPc) == 4 * words);
}

std::vector<std::uint8_t> compiled_image(const std::string& name) {
  const std::filesystem::path build = std::filesystem::path(command_path()).parent_path().parent_path();
  std::ifstream file(build / "tests/control-compiled" / name, std::ios::binary);
  REQUIRE(file.good());
  return {std::istreambuf_iterator<char>(file), {}};
}

Program compiled_program(const std::string& level) {
  Program program;
  program.geometry = built_geometry();
  const std::vector<std::uint8_t> text = compiled_image(level + ".text");
  for (std::size_t at = 0; at < text.size(); at += 4) std::memcpy(program.text.emplace_back().data(), &text[at], 4);
  program.data = compiled_image(level + ".data");
  program.data_labels = {{"stack", 0}, {"block", 4}};
  return program;
}

std::uint64_t check_answers(Device& device, const Program& program) {
  constexpr std::array<std::uint32_t, 3> kArguments = {1000, 12, 20};
  constexpr std::array<std::int64_t, 6> kAnswers = {168, 144, 2432902008176640000 >> 32, 21, 0xcbf43926, -145};
  Processor processor(device);
  processor.load(program);
  write_word(processor, "stack", static_cast<std::uint32_t>(program.geometry.data_bytes - 16));
  for (std::uint32_t i = 0; i < kArguments.size(); ++i) write_word(processor, "block", kArguments[i], i);
  const RunStats stats = processor.run({.cycle_limit = 1'000'000, .progress = {}});
  for (std::uint32_t i = 0; i < kAnswers.size(); ++i) {
    CHECK(read_word(processor, "block", i) == static_cast<std::uint32_t>(kAnswers[i]));
  }
  return counter(stats, "words");
}

TEST_CASE("C from GCC runs on the RTL and on the model") {
  const Program program = compiled_program(GENERATE("O0", "O2"));
  Bench bench;
  IssDevice model(built_geometry());
  CHECK(check_answers(bench.core, program) == check_answers(model, program));
}

TEST_CASE("a division by zero in C is a fault") {
  const Program program = compiled_program("O2");  // Its arguments are 0.
  Bench bench;
  IssDevice model(built_geometry());
  for (Device* device : std::array<Device*, 2>{&bench.core, &model}) {
    Processor processor(*device);
    processor.load(program);
    write_word(processor, "stack", static_cast<std::uint32_t>(program.geometry.data_bytes - 16));
    CHECK_THROWS_AS(processor.run({.cycle_limit = Bench::kCycleLimit, .progress = {}}), FaultError);
    CHECK(static_cast<Fault>(device->read_register(kRegFault)) == Fault::kBreakCode);
  }
}

}  // namespace
}  // namespace twistor::test
