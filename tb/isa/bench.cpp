#include "isa/bench.hpp"

#include <fmt/format.h>

#include "assembler/assembler.hpp"
#include "isa/host_registers.hpp"
#include "iss/iss_device.hpp"
#include "rtl_device.hpp"
#include "support/catch.hpp"
#include "support/data_labels.hpp"
#include "support/paths.hpp"

namespace twistor::test {
namespace {

constexpr std::uint64_t kCycleLimit = 1'000'000;

// These use $k0, $k1 and $gp. A line is the word at one local address in every PE.
constexpr std::string_view kMacros = R"(
.macro set_shape length, rows, stride, run, row_step, row_pe
    li $k0, length
    dmaset LENGTH, $k0
    li $k0, rows
    dmaset ROWS, $k0
    li $k0, stride
    dmaset STRIDE, $k0
    li $k0, run
    dmaset RUN, $k0
    li $k0, row_step
    dmaset ROW_STEP, $k0
    li $k0, row_pe
    dmaset ROW_PE, $k0
.endmacro
.macro aim_at_lines offset, first, lines
    set_shape PES, lines, 2 * PES, 1, 1, 0
    li $k0, offset
    li $k1, first
.endmacro
.macro read_lines first, lines
    aim_at_lines 0, first, lines
    dmaload $k0, $k1
    dmawait 0
.endmacro
.macro write_lines first, lines
    aim_at_lines OUTPUT, first, lines
    dmastore $k0, $k1
.endmacro
.macro report value
    sw value, 0($gp)
    addiu $gp, $gp, 4
.endmacro
.macro report_results count
    .for n, 0, count
        pop $k0
        report $k0
    .endfor
.endmacro
)";

}  // namespace

Bench::Bench(std::unique_ptr<Device> device) : device_(std::move(device)), processor_(*device_) {
  program_.geometry = processor_.geometry();
  processor_.allocate(kWindowBytes);
}

void Bench::load(const std::string& text) {
  load(assemble_text(fmt::format("OUTPUT = {}\nWINDOW = {}\n{}{}\nhalt\n", kOutput, kWindowBytes, kMacros, text),
                     {processor_.geometry(), {source_dir() + "/asm"}}));
}

void Bench::load(const Program& program) {
  program_ = program;
  processor_.load(program_);
}

RunStats Bench::run() { return processor_.run({.cycle_limit = kCycleLimit, .progress = {}}); }

RunStats Bench::run(const std::string& text) {
  load(text);
  return run();
}

Values Bench::reports(const std::string& text) {
  run(fmt::format(
      "la $gp, reports\n{}\n.text\nsw $gp, reports_end\n.data\n.align 4\nreports_end: .word 0\nreports:\n.text", text));
  Values values((read_word(processor_, "reports_end") - program_.data_labels.at("reports")) / sizeof(std::uint32_t));
  for (std::uint32_t n = 0; n < values.size(); ++n) values[n] = read_word(processor_, "reports", n);
  return values;
}

std::string Bench::fault() {
  try {
    run();
  } catch (const FaultError& error) {
    return fmt::format("{} at {}", kFaults.at(device_->read_register(kRegFault)).name, error.pc());
  }
  return "none";
}

void Bench::write(std::uint32_t offset, const Halves& halves) {
  std::vector<std::uint8_t> bytes;
  for (const std::uint16_t half : halves) {
    bytes.push_back(static_cast<std::uint8_t>(half));
    bytes.push_back(static_cast<std::uint8_t>(half >> 8));
  }
  processor_.write_memory(offset, bytes);
}

Halves Bench::read(std::uint32_t offset, std::size_t count) {
  std::vector<std::uint8_t> bytes(2 * count);
  processor_.read_memory(offset, bytes);
  Halves halves(count);
  for (std::size_t n = 0; n < count; ++n) halves[n] = static_cast<std::uint16_t>(bytes[2 * n] | bytes[2 * n + 1] << 8);
  return halves;
}

void on_each_engine(const std::function<void(Bench&)>& test) {
  for (const int side : {4, 8, 16}) {
    INFO("on the model, with SIDE " << side);
    Bench bench(std::make_unique<IssDevice>(Geometry{.side = side}));
    test(bench);
  }
  INFO("on the RTL");
  RtlOptions options;
  options.seed = 1;
  Bench bench(make_rtl_device(options));
  test(bench);
}

Halves scrambled(std::size_t count, std::uint32_t seed) {
  Halves halves(count);
  for (std::size_t n = 0; n < count; ++n) {
    const auto product = static_cast<std::uint16_t>((n + 1) * 40503 + seed * 7919);
    halves[n] = static_cast<std::uint16_t>((product ^ (product >> 7)) * 28657);
  }
  return halves;
}

}  // namespace twistor::test
