#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "assembler/assembler.hpp"
#include "device/processor.hpp"
#include "files/output.hpp"
#include "isa/builtin.hpp"
#include "isa/program_image.hpp"
#include "random/random_program.hpp"
#include "rtl_lock_step.hpp"
#include "rtl_probe.hpp"
#include "support/catch.hpp"
#include "support/driven_core.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

// Leaves the program beside the command, and says how to run it again.
std::string repeating_command(const RandomProgram& random, const RtlOptions& options) {
  const std::string stem =
      std::filesystem::path(command_path()).parent_path().parent_path() / fmt::format("random-{}", options.seed);
  write_file(stem + ".img", write_program_image(random.program));
  write_file(stem + ".bin", std::string(random.memory.begin(), random.memory.end()));
  return fmt::format("{} run {}.img --in-raw memory={}.bin --lock-step --seed {} --stalls {} --latency {}",
                     command_path(), stem, stem, options.seed, options.memory.stall_percent, options.memory.latency);
}

iss::Counts run_random(std::uint32_t seed, int passes, std::set<std::string>* seen = nullptr) {
  const RandomProgram random = random_program(built_geometry(), seed, passes);
  RtlOptions options;
  options.seed = seed;
  options.memory.stall_percent = static_cast<int>(seed % 4 * 20);
  options.memory.latency = static_cast<int>(1 + seed * 7 % 40);
  LockStep device(built_geometry(), options);
  const auto text_address = static_cast<std::uint32_t>(random.memory.size());
  const twistor_program image = to_driver(random.program);
  const DrivenCore core(device, text_address + twistor_text_bytes(&image));
  core.write_memory(0, random.memory);
  core.load(random.program, text_address);
  std::string outcome;
  try {
    outcome = core.run(1'000'000 + 200'000 * static_cast<std::uint32_t>(passes));
  } catch (const WordError& error) {
    outcome = fmt::format("word {}: {}", error.pc() / kWordBytes, error.what());
  }
  if (outcome != "none") FAIL(outcome << "\nThe command: " << repeating_command(random, options));
  // So both have loaded the same pages.
  CHECK(core.counter(Counter::kReadBeats) == device.model().run().timing().totals()[Counter::kReadBeats]);

  for (std::size_t n = 0; seen != nullptr && n < random.program.text.size(); ++n) {
    if (device.model().profile()[n][Counter::kWords] == 0) continue;
    const iss::DecodedWord word(random.program.text[n]);
    seen->emplace(scalar_instruction(word.scalar.op).name);
    for_each_field(word.array, [&]<typename T>(const Field& field, T value) {
      if constexpr (std::is_enum_v<T>) seen->insert(fmt::format("{}={}", field.name, value_name(value)));
    });
  }
  iss::Counts counts;
  for (std::size_t n = 0; n < kCounters.size(); ++n) {
    counts[static_cast<Counter>(n)] = core.counter(static_cast<Counter>(n));
  }
  return counts;
}

TEST_CASE("random programs run alike, and exercise every instruction, field and cause of a stall") {
  std::set<std::string> seen;
  iss::Counts total;
  for (std::uint32_t seed = 1; seed <= 8; ++seed) total += run_random(seed, 4, &seen);
  for (const ScalarInstruction& instruction : kScalarInstructions) CHECK(seen.contains(std::string(instruction.name)));
  const ArrayOp op;
  for_each_field(op, [&]<typename T>(const Field& field, T value) {
    if constexpr (std::is_enum_v<T>) {
      for (const std::string_view name : value_names(value))
        CHECK(seen.contains(fmt::format("{}={}", field.name, name)));
    }
  });
  for (std::size_t n = 0; n < kCounters.size(); ++n) {
    CAPTURE(kCounters[n].name);
    CHECK(total[static_cast<Counter>(n)] > 1000);
  }
}

TEST_CASE("$SOAK_WORDS random words run alike, from $SOAK_SEED on", "[.soak]") {
  const auto setting = [](const char* name) {
    return std::stoull(std::getenv(name) != nullptr ? std::getenv(name) : "1");
  };
  std::uint64_t words = 0;
  std::uint64_t array_instructions = 0;
  auto seed = static_cast<std::uint32_t>(setting("SOAK_SEED"));
  while (words < setting("SOAK_WORDS")) {
    const iss::Counts counts = run_random(seed++, 200);
    words += counts[Counter::kWords];
    array_instructions += counts[Counter::kArrayInstructions];
  }
  fmt::print("{} programs: {} words, {} with an array instruction\n", seed - setting("SOAK_SEED"), words,
             array_instructions);
  CHECK(array_instructions > words / 2);
}

TEST_CASE("a difference is reported with its cycle, line, PE and register") {
  LockStep device(built_geometry(), {});
  Processor processor(device);
  processor.load(assemble_text("vmov v1, 7\nvmov acc, 0\nvmov v3, rr\nhalt", {built_geometry()}));
  const std::string scope = "u_array.u_grid.g_row[1].g_column[2].u_pe";
  probe<std::uint16_t>(device.rtl().context(), scope, "rr_o")[0] = 0x55;
  CHECK_THROWS_WITH(processor.run(),
                    ContainsSubstring("<text>:1: in cycle ") && ContainsSubstring("--wave-from 0") &&
                        ContainsSubstring(fmt::format("in PE {}, rr is 0x55 in the RTL and 0x0", TWISTOR_SIDE + 2)));
}

TEST_CASE_METHOD(Scratch, "the command repeats a long random program in lock step, with a waveform") {
  RtlOptions options;
  options.seed = 99;
  output(repeating_command(random_program(built_geometry(), 99, 1), options) +
         " --wave difference.fst --wave-from 900 --wave-cycles 200");
  CHECK(read("difference.fst").size() > 1000);
  write("fault.s", "li $t0, 1\nlw $t0, 0($t0)\nhalt");
  check_fails("twistor run fault.s --lock-step", 1, "fault.s:2: address fault");
}

}  // namespace
}  // namespace twistor::test
