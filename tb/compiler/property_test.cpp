// Whatever order and registers the compiler chooses, a program must compute what it does as plain assembly.
#include <cstdlib>

#include "assembler/assembler.hpp"
#include "bench.hpp"
#include "device/processor.hpp"
#include "iss/iss_device.hpp"
#include "random_source.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

constexpr Geometry kSmallCore{.side = 4, .local_words = kRandomLocalWords, .table_words = kRandomLocalWords};

struct Outcome {
  std::vector<std::uint8_t> memory;
  std::uint64_t cycles = 0;
};

Outcome outcome_of(const Program& program) {
  IssDevice device(program.geometry);
  Processor processor(device);
  Outcome outcome{std::vector<std::uint8_t>(2 * kSmallCore.pes() * kRandomLocalWords + kRandomDataBytes)};
  processor.load(program);
  processor.allocate(static_cast<std::uint32_t>(outcome.memory.size()));
  outcome.cycles = processor.run().cycles;
  processor.read_memory(0, outcome.memory);
  return outcome;
}

TEST_CASE("Random blocks, loops and calls give the same results scheduled, unscheduled and as plain assembly") {
  const char* wanted = std::getenv("COMPILER_SEEDS");
  const auto seeds = static_cast<std::uint32_t>(wanted == nullptr ? 80 : std::stoul(wanted));
  std::uint64_t plain_cycles = 0;
  std::uint64_t scheduled_cycles = 0;
  int overlapped = 0;
  int unrolled = 0;
  for (std::uint32_t seed = 1; seed <= seeds; ++seed) {
    const RandomSource source = random_source(seed);
    CAPTURE(seed, source.procedures);
    AssemblyReport report;
    const Outcome plain = outcome_of(assemble_text(source.plain, {kSmallCore}));
    const Outcome unscheduled =
        outcome_of(assemble_text(source.procedures, {.geometry = kSmallCore, .schedules = false}));
    const Outcome scheduled = outcome_of(assemble_text(source.procedures, {kSmallCore}, &report));
    REQUIRE((unscheduled.memory == plain.memory));
    REQUIRE((scheduled.memory == plain.memory));
    plain_cycles += plain.cycles;
    scheduled_cycles += scheduled.cycles;
    for (const LoopSummary& loop : loops_in(report.listing)) {
      CAPTURE(loop.text);
      CHECK(loop.cycles >= loop.lower_bound);
      overlapped += loop.text.find("stages") != std::string::npos ? 1 : 0;
      unrolled += loop.text.find("unrolled") != std::string::npos ? 1 : 0;
    }
  }
  // The programs must reach what is to be tested.
  CHECK(overlapped > static_cast<int>(seeds) / 2);
  CHECK(unrolled > static_cast<int>(seeds) / 10);
  CHECK(scheduled_cycles < plain_cycles);
}

}  // namespace
}  // namespace twistor::test
