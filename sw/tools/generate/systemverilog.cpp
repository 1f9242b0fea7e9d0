#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <type_traits>
#include <vector>

#include "isa/host_registers.hpp"
#include "isa/scalar_op.hpp"
#include "isa/timing.hpp"
#include "isa/transformed.hpp"
#include "isa/video_registers.hpp"
#include "tools/generate/generate.hpp"

namespace twistor {
namespace {

struct Enumerator {
  std::string_view name;
  std::size_t value;
};

std::string enumeration(std::string_view name, int bits, const std::vector<Enumerator>& values) {
  const auto rows = transformed(values, [&](const Enumerator& value) {
    return fmt::format("    {}_{} = {}'d{}", upper_case(name), upper_case(value.name), bits, value.value);
  });
  return fmt::format("  typedef enum logic [{}:0] {{\n{}\n  }} {}_e;\n\n", bits - 1, fmt::join(rows, ",\n"), name);
}

template <typename Names>
std::vector<Enumerator> numbered(const Names& names, std::size_t number = 0) {
  return transformed(names, [&](std::string_view name) { return Enumerator{name, number++}; });
}

int bits_for(std::size_t values) { return static_cast<int>(std::bit_width(values - 1)); }

std::string integer(std::string_view name, std::size_t value) {
  return fmt::format("  localparam int unsigned {} = {};\n", name, value);
}

std::string array_instruction() {
  std::string enums;
  std::string members;
  std::string range_checks;
  const ArrayOp op;
  for_each_field(op, [&]<typename T>(const Field& field, T value) {
    std::string type = field.bits == 1 ? "logic" : fmt::format("logic [{}:0]", field.bits - 1);
    if constexpr (std::is_enum_v<T>) {
      const auto names = value_names(value);
      type = fmt::format("{}_e", field.name);
      enums += enumeration(field.name, field.bits, numbered(names));
      if (names.size() < std::size_t{1} << field.bits) {
        range_checks +=
            fmt::format("    legal &= op.{} <= {}_{};\n", field.name, upper_case(field.name), upper_case(names.back()));
      }
    }
    members.insert(0, fmt::format("    {:<12} {};\n", type, field.name));
  });
  return fmt::format(R"(  // Array instructions

{}  // The low bits of a word's last four parts; `kind` is at bit 0.
  typedef struct packed {{
{}  }} array_op_t;

  localparam int unsigned ArrayOpBits = $bits(array_op_t);

  // Any register number, offset or constant is legal, so those fields are not read.
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic logic array_op_is_legal(array_op_t op);
    logic legal;
    legal = 1'b1;
{}    legal &= op.flags == FLAGS_KEEP || op.alu != ALU_ADD;
    legal &= op.route != ROUTE_SHIFT || op.direction != DIRECTION_OWN;
    if (op.kind == KIND_TABLE_WRITE) begin
      legal &= op.b_kind == B_KIND_CONSTANT || op.b_kind == B_KIND_SCALAR;
      legal &= op.c_kind == C_KIND_CONSTANT || op.c_kind == C_KIND_SCALAR;
    end
    return legal;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

)",
                     enums, members, range_checks);
}

std::string scalar_instructions() {
  struct Group {
    std::string_view name;
    int opcode;
    ScalarField field;
  };
  constexpr auto kGroups = std::to_array<Group>({{"special", kOpcodeSpecial, kFunctionField},
                                                 {"regimm", kOpcodeRegimm, kRtField},
                                                 {"cop2", kOpcodeCop2, kRsField},
                                                 {"extension", kOpcodeExtension, kFunctionField}});
  std::vector<Enumerator> opcodes;
  for (const ScalarInstruction& instruction : kScalarInstructions) {
    if (instruction.pattern.mask == kOpcodeField.mask()) {
      opcodes.push_back({instruction.name, kOpcodeField.get(instruction.pattern.match)});
    }
  }
  std::string groups;
  for (const Group& group : kGroups) {
    opcodes.push_back({group.name, static_cast<std::size_t>(group.opcode)});
    std::vector<Enumerator> codes;
    for (const ScalarInstruction& instruction : kScalarInstructions) {
      if (kOpcodeField.get(instruction.pattern.match) == opcodes.back().value) {
        codes.push_back({instruction.name, group.field.get(instruction.pattern.match)});
      }
    }
    groups += fmt::format("  // Bits {}..{} under OPCODE_{}.\n", group.field.position + group.field.bits - 1,
                          group.field.position, upper_case(group.name));
    groups += enumeration(group.name, group.field.bits, codes);
  }
  std::ranges::sort(opcodes, {}, &Enumerator::value);
  return "  // Scalar instructions\n\n" + enumeration("opcode", kOpcodeField.bits, opcodes) + groups;
}

std::string transfers() {
  const auto registers = numbered(transformed(kTransferRegisters, &TransferRegisterInfo::name), 1);
  return "  // Transfers\n\n" +
         enumeration("transfer_mode", bits_for(kTransferSuffixes.size()), numbered(value_names(TransferMode{}))) +
         enumeration("transfer_reg", kRdField.bits, registers);
}

std::string host_interface() {
  const auto address_bits = std::bit_width(kRegControlMemory);
  std::string text = "  // Host interface\n\n";
  text += fmt::format("  localparam logic [31:0] CoreId = 32'h{:08x};\n", kCoreId);
  text += fmt::format("  localparam logic [31:0] IsaVersion = 32'd{};\n", kIsaVersion);
  text += integer("HostAddrBits", address_bits) + integer("ControlWordStride", kControlWordStride);
  text += integer("NumCounters", kCounters.size()) + integer("NumStages", kStages);
  text += integer("TextBits", std::countr_zero(kMaxTextWords)) + integer("TextAlignment", kTextAlignment);
  text += integer("ControlPages", kControlPages) + integer("LeastPageWords", kLeastPageWords) + "\n";
  for (const HostRegister& reg : kHostRegisters) {
    text += fmt::format("  localparam logic [HostAddrBits-1:0] REG_{} = {}'h{:05x};\n", reg.name, address_bits,
                        reg.address);
  }
  text += "\n";
  for (const HostBit& bit : kHostBits) {
    text += integer(fmt::format("{}_BIT", bit.name), static_cast<std::size_t>(std::countr_zero(bit.mask)));
  }
  const std::vector<Enumerator> faults = numbered(transformed(kFaults, &Described::name));
  const std::vector<Enumerator> counters = numbered(transformed(kCounters, &Described::name));
  return text + "\n" + enumeration("fault", bits_for(faults.size()), faults) +
         enumeration("counter", bits_for(counters.size()), counters);
}

std::string timing() {
  std::string text = "  // Timing\n\n";
  text += integer("RegisterLatency", kRegisterLatency) + integer("ReadIndexLatency", kReadIndexLatency);
  text += integer("WriteIndexLatency", kWriteIndexLatency) + integer("StoreLatency", kStoreLatency);
  text += integer("LookupLatencyBeyondSide", kLookupLatencyBeyondSide) + integer("StorePortDelay", kStorePortDelay);
  text += integer("ArrayQueueDepth", kArrayQueueDepth) + integer("ResultQueueDepth", kResultQueueDepth);
  text += integer("TransferQueueDepth", kTransferQueueDepth) + integer("TransferLanes", kTransferLanes);
  return text;
}

}  // namespace

std::string video_package() {
  std::string constants = fmt::format("  localparam logic [31:0] VideoId = 32'h{:x};\n", kVideoId);
  for (const HostRegister& reg : kVideoRegisters) {
    constants += fmt::format("  localparam logic [11:0] VIDEO_REG_{} = 12'h{:03x};\n", reg.name, reg.address);
  }
  return fmt::format(R"(// The video input's registers.
// {}
package tw_video_pkg;

  /* verilator lint_off UNUSEDPARAM */  // A design may have no video input.
{}  /* verilator lint_on UNUSEDPARAM */

endpackage
)",
                     kGeneratedNotice, constants);
}

std::string systemverilog_package() {
  return fmt::format(R"(// The encodings of the instruction set and the host interface.
// {}
package tw_isa_pkg;

  // No one design uses every constant.
  /* verilator lint_off UNUSEDPARAM */

{}{}{}{}{}
  /* verilator lint_on UNUSEDPARAM */

endpackage
)",
                     kGeneratedNotice, array_instruction(), scalar_instructions(), transfers(), host_interface(),
                     timing());
}

}  // namespace twistor
