#include "bench.hpp"

#include "assembler/assembler.hpp"
#include "isa/builtin.hpp"
#include "support/catch.hpp"

namespace twistor::test {

Program assemble(std::string_view source) { return assemble_text(source, {.geometry = built_geometry()}); }

Bench::Bench(const AxiMemoryOptions& memory) : core({.memory = memory, .seed = 1, .trace = {}}), processor(core) {
  processor.allocate(kWindowBytes);
}

void Bench::load(std::string_view source) {
  program = assemble(source);
  processor.load(program);
}

RunStats Bench::run(std::string_view source) {
  load(source);
  return processor.run({.cycle_limit = kCycleLimit, .progress = {}});
}

Fault Bench::finish() {
  std::uint32_t polls = 0;
  while (core.read_register(kRegStatus) == kStatusBusy && polls < kCycleLimit) ++polls;
  REQUIRE(core.bus_is_quiet());
  REQUIRE(core.read_register(kRegStatus) == kStatusDone);
  return static_cast<Fault>(core.read_register(kRegFault));
}

}  // namespace twistor::test
