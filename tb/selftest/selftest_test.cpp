// The self-test on sound cores, and with faults between the host and the model. `make check-selftest` has the others.

#include "programs/selftest/selftest.hpp"

#include <functional>

#include "assembler/assembler.hpp"
#include "driver/twistor_selftest.h"
#include "isa/host_registers.hpp"
#include "support/devices.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

constexpr int kSide = 4;
constexpr std::uint32_t kBase = iss::ExternalMemory::kBase;

class FaultyModel : public Device {
 public:
  std::function<std::uint32_t(std::uint32_t address, std::uint32_t value)> on_register;
  std::function<void(std::uint32_t address, std::uint8_t& byte)> on_memory;  // as the host reads it
  std::uint32_t address_mask = UINT32_MAX;
  bool clock_runs = true;

  std::uint32_t read_register(std::uint32_t address) override {
    const std::uint32_t value = model_.read_register(address);
    return on_register ? on_register(address, value) : value;
  }
  void write_register(std::uint32_t address, std::uint32_t value) override { model_.write_register(address, value); }
  std::uint32_t allocate(std::uint32_t bytes) override { return model_.allocate(bytes); }
  void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) override {
    model_.read_memory(bus_address & address_mask, bytes);
    if (!on_memory) return;
    for (std::uint8_t& byte : bytes) on_memory(bus_address++, byte);
  }
  void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) override {
    model_.write_memory(bus_address & address_mask, bytes);
  }
  void advance(std::uint32_t cycles) override { model_.advance(clock_runs ? cycles : 0); }
  [[nodiscard]] bool cycles_are_estimated() const override { return true; }

  std::string failure(std::uint32_t memory_bytes = 0) {
    return selftest::test_device(*this, library_program("selftest", kSide), memory_bytes).failure.value_or("");
  }

 private:
  IssDevice model_{{.side = kSide}};
};

TEST_CASE("a sound model passes at every side, and with other sizes of memory") {
  for (const Geometry& sizes : {Geometry{.side = 4}, Geometry{.side = 8}, Geometry{.side = 16},
                                Geometry{4, 1024, 1024, 512, 2}, Geometry{4, 1024, 4096, 16384, 2048}}) {
    CAPTURE(sizes.side, sizes.table_words);
    IssDevice model(sizes);
    const Program program = assemble_file(source_dir() + "/asm/selftest/main.s", {sizes, {source_dir() + "/asm"}});
    CHECK(selftest::test_device(model, program, 0).failure.value_or("").empty());
  }
}

TEST_CASE_METHOD(Scratch, "the command passes the RTL, from random state") {
  CHECK(output("twistor selftest --seed 7").starts_with("All parts work: "));
  check_fails("twistor selftest --engine golden", 2, "golden");
  check_fails("twistor selftest --engine iss --cycle-limit 1000", 1, "twistor: the cycle limit was reached");
}

TEST_CASE_METHOD(FaultyModel, "a fault in the way that results take is not blamed on the array") {
  SECTION("a data bit of the link") {
    on_register = [](std::uint32_t, std::uint32_t value) { return value & ~0x80U; };
    CHECK(failure() == "link, bit 7");
  }
  SECTION("a data bit of the memory") {
    on_memory = [](std::uint32_t address, std::uint8_t& byte) {
      if (address % 8 == 5) byte |= 2;
    };
    CHECK(failure() == "memory, bit 41");
  }
  SECTION("its highest address bit") {
    address_mask = ~(1U << 28);
    CHECK(failure(1U << 29) == "memory, address bit 28");
  }
  SECTION("a cell that holds a PE's word") {
    on_memory = [](std::uint32_t address, std::uint8_t& byte) { byte |= address == kBase + 0x12341 ? 1 : 0; };
    CHECK(failure() == "memory, bit 8, at 0x40012340");
  }
}

TEST_CASE_METHOD(FaultyModel, "the self-test ends on a dead device") {
  SECTION("whose clock has stopped") {
    clock_runs = false;
    CHECK(failure() == "control unit: a run does not end");
  }
  SECTION("that counts for ever") {
    on_register = [cycles = 0U](std::uint32_t address, std::uint32_t value) mutable {
      if (address == kRegCounters) return cycles += 5000;
      return address == kRegStatus ? value & ~kStatusDone : value;
    };
    CHECK(failure() == "control unit: a run does not end");
  }
  SECTION("whose link fails") {
    on_memory = [](std::uint32_t, std::uint8_t&) { throw std::runtime_error("no answer"); };
    CHECK(failure() == "memory: no answer");
  }
}

TEST_CASE("a core of other sizes is refused") {
  IssDevice model({.side = 8});
  CHECK(selftest::test_device(model, library_program("selftest", kSide), 0).failure.value_or("") ==
        "self-test: the program was assembled for a core of other sizes");
}

TEST_CASE("PEs that fail together are named as their lane, column or row") {
  const auto text = [](twistor_part part, std::uint64_t pes, std::uint64_t bits) {
    twistor_selftest_report report{};
    report.part = part;
    report.detail = bits;
    report.side = 8;
    report.pes[0] = static_cast<std::uint32_t>(pes);
    report.pes[1] = static_cast<std::uint32_t>(pes >> 32);
    std::array<char, TWISTOR_SELFTEST_TEXT_BYTES> words{};
    twistor_selftest_text(&report, words.data());
    return std::string(words.data());
  };
  CHECK(text(TWISTOR_PART_LOCAL_MEMORY, 1ULL << 37, 16) == "PE 37: local memory, bit 4");
  CHECK(text(TWISTOR_PART_TRANSFERS, 0x2222222222222222, 0x8f) == "lane 1: transfers, bits 0-3, 7");
  CHECK(text(TWISTOR_PART_TRANSFERS, 0x2020202020202020, 1) == "column 5: transfers, bit 0");
  CHECK(text(TWISTOR_PART_TABLE, 0xffff0000, 2) == "rows 2-3: look-up table, bit 1");
  CHECK(text(TWISTOR_PART_ALU, UINT64_MAX, 0) == "all PEs: ALU");
  CHECK(text(TWISTOR_PART_VOTE, 0x55555, 0) == "PEs 0, 2, 4, 6, 8, 10, 12, 14 and more: vote");
}

}  // namespace
}  // namespace twistor::test
