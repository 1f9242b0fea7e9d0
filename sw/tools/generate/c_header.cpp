#include <fmt/format.h>

#include "isa/host_registers.hpp"
#include "isa/video_registers.hpp"
#include "tools/generate/generate.hpp"

namespace twistor {
namespace {

// The second part of a word that has only this value in its `alu` field.
std::uint32_t alu_bits(std::uint8_t alu) { return encode({.alu = static_cast<Alu>(alu)})[1]; }

}  // namespace

std::string c_register_header() {
  std::string body;
  const auto number = [&](std::string_view name, std::size_t value) {
    body += fmt::format("#define TWISTOR_{} {}U\n", upper_case(name), value);
  };
  const auto hex = [&](std::string_view name, std::uint32_t value) {
    body += fmt::format("#define TWISTOR_{} {:#x}U\n", name, value);
  };

  hex("ID", kCoreId);
  number("ISA_VERSION", kIsaVersion);
  number("WINDOW_ALIGNMENT", kWindowAlignment);
  number("CONTROL_WORD_STRIDE", kControlWordStride);
  number("NUM_COUNTERS", kCounters.size());
  number("NUM_STAGES", kStages);
  number("MAX_TEXT_WORDS", kMaxTextWords);
  number("TEXT_ALIGNMENT", kTextAlignment);
  number("CONTROL_PAGES", kControlPages);
  number("LEAST_PAGE_WORDS", kLeastPageWords);

  body += "\n/* The field `alu`, in the second part of a word. */\n";
  hex("ALU_MASK", alu_bits(UINT8_MAX));
  hex("ALU_BYTES", alu_bits(static_cast<std::uint8_t>(Alu::kBytes)));

  body += "\n/* Byte addresses. */\n";
  for (const HostRegister& reg : kHostRegisters) {
    hex(fmt::format("REG_{}", reg.name), reg.address);
  }
  body += "\n/* Bit masks. */\n";
  for (const HostBit& bit : kHostBits) {
    hex(bit.name, bit.mask);
  }
  body += "\n/* Values of FAULT. */\n";
  for (std::size_t value = 0; const Described& fault : kFaults) {
    number(fmt::format("FAULT_{}", fault.name), value++);
  }
  body += "\n/* Counter n is at TWISTOR_REG_COUNTERS + 4 * n. */\n";
  for (std::size_t value = 0; const Described& counter : kCounters) {
    number(fmt::format("COUNTER_{}", counter.name), value++);
  }
  body += "\n/* The video input. */\n";
  hex("VIDEO_ID", kVideoId);
  for (const HostRegister& reg : kVideoRegisters) {
    hex(fmt::format("VIDEO_REG_{}", reg.name), reg.address);
  }
  return fmt::format(R"(/* The core's registers, for freestanding C. docs/integrate/host-interface.md describes them.
 * {} */
#ifndef TWISTOR_REGISTERS_H
#define TWISTOR_REGISTERS_H

{}
#endif
)",
                     kGeneratedNotice, body);
}

}  // namespace twistor
