#include "bench.hpp"

#include <cstdio>

#include "device/processor.hpp"
#include "isa/names.hpp"
#include "iss/iss_device.hpp"
#include "support/catch.hpp"
#include "support/data_labels.hpp"
#include "support/paths.hpp"

namespace twistor::test {
namespace {

constexpr std::string_view kReporting = R"(
.data
.align 4
reported: .word 0
reports: .space 1024
.text
.macro report value
    count = lw(reported)
    sw value, reports + 4 * count
    sw count + 1, reported
.endmacro
.macro report_pe value, pe
    .scalar word
    vcmp id, pe
    vmov.eq sum, value
    pop word
    report word
.endmacro
)";

Numbers run_for_reports(const Program& program) {
  IssDevice device(program.geometry);
  Processor processor(device);
  processor.load(program);
  processor.run();
  Numbers numbers(read_word(processor, "reported"));
  for (std::uint32_t index = 0; std::int32_t & number : numbers)
    number = static_cast<std::int32_t>(read_word(processor, "reports", index++));
  return numbers;
}

}  // namespace

Numbers reports_of(const std::string& source, AssemblerOptions options) {
  options.include_path.emplace_back(source_dir() + "/asm");
  const std::string whole = source + std::string(kReporting);
  Numbers scheduled = run_for_reports(assemble_text(whole, options));
  options.schedules = false;
  CHECK(run_for_reports(assemble_text(whole, options)) == scheduled);
  return scheduled;
}

Numbers reports_of_main(const std::string& body) {
  return reports_of(".procedure main\n" + body + "\n.endprocedure\n");
}

std::vector<LoopSummary> loops_in(const std::string& listing) {
  std::vector<LoopSummary> loops;
  for (const std::string_view line : split(listing, '\n')) {
    if (!line.starts_with("L ")) continue;
    LoopSummary& loop = loops.emplace_back(LoopSummary{.text = std::string(line.substr(2))});
    REQUIRE(std::sscanf(loop.text.c_str(), "%*s %lf cycles a pass; at least %d", &loop.cycles, &loop.lower_bound) == 2);
  }
  return loops;
}

}  // namespace twistor::test
