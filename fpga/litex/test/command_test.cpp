// The real command against the simulated SoC.

#include "bridge.hpp"
#include "support/catch.hpp"
#include "support/small_jobs.hpp"

namespace twistor::test {
namespace {

TEST_CASE_METHOD(SmallJobs, "every subcommand gets the golden results from the SoC, over a bad network") {
  const Bridge bridge(SimulatedSoc::after_reset(), {.mishaps = 0.01});
  for (const char* arguments : kEverySubcommand) check_on_board(arguments, bridge.peer());
  CHECK(bridge.mishaps() > 10);
}

TEST_CASE_METHOD(SmallJobs, "frames arrive while the core works, on a clock slower or much faster than the SoC's") {
  const Bridge bridge(SimulatedSoc::after_reset(GENERATE(61.0, 233.0)), {});
  check_on_board("sift a.pgm b.pgm -d keys --first-octave 0", bridge.peer());
}

TEST_CASE_METHOD(SmallJobs, "a silent board and a wrong UDP port are reported") {
  const std::string command = "twistor sift in/a.pgm --engine board --port ";
  check_fails(command + "127.0.0.1:65536", 1, "from 1 to 65535");
  const Bridge bridge(SimulatedSoc::after_reset(), {.mishaps = 1});
  check_fails(command + bridge.peer(), 1, "does not answer");
}

}  // namespace
}  // namespace twistor::test
