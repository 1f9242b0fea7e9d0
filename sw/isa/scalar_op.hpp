// The scalar instructions: MIPS I and the control unit's extensions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "isa/array_op.hpp"

namespace twistor {

// clang-format off
enum class ScalarOp : std::uint8_t {
  kSll, kSrl, kSra, kSllv, kSrlv, kSrav, kJr, kJalr, kBreak, kMfhi, kMthi, kMflo, kMtlo, kMult, kMultu, kDiv, kDivu,
  kAdd, kAddu, kSub, kSubu, kAnd, kOr, kXor, kNor, kSlt, kSltu, kBltz, kBgez, kBltzal, kBgezal, kJ, kJal, kBeq, kBne,
  kBlez, kBgtz, kAddi, kAddiu, kSlti, kSltiu, kAndi, kOri, kXori, kLui, kLb, kLh, kLw, kLbu, kLhu, kSb, kSh, kSw,
  kMfc2, kMtc2, kLoop, kDmaload, kDmastore, kDmawait, kStage,
};
// clang-format on

enum class ScalarOperand : std::uint8_t {
  kRd,
  kRs,
  kRt,
  kShift,
  kSigned,
  kUnsigned,
  kAddress,  // offset(rs)
  kBranch,
  kTarget,
  kQueue,  // always $0
  kTransferNumber,
  kTransferName,
  kWait,
  kStage,
};

// In the order they are written.
class ScalarOperands {
 public:
  constexpr ScalarOperands(std::initializer_list<ScalarOperand> operands) {
    for (const ScalarOperand operand : operands) operands_.at(size_++) = operand;
  }
  [[nodiscard]] constexpr const ScalarOperand* begin() const { return operands_.data(); }
  [[nodiscard]] constexpr const ScalarOperand* end() const { return begin() + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool has(ScalarOperand operand) const { return std::count(begin(), end(), operand) != 0; }

 private:
  std::array<ScalarOperand, 3> operands_{};
  std::size_t size_ = 0;
};

struct ScalarField {
  int position;
  int bits;

  [[nodiscard]] constexpr std::uint32_t max() const { return (1U << bits) - 1; }
  [[nodiscard]] constexpr std::uint32_t mask() const { return max() << position; }
  [[nodiscard]] constexpr std::uint32_t get(std::uint32_t word) const { return (word >> position) & max(); }
  [[nodiscard]] constexpr std::uint32_t put(std::int64_t value) const {
    return (static_cast<std::uint32_t>(value) & max()) << position;
  }
};

inline constexpr ScalarField kOpcodeField{26, 6};
inline constexpr ScalarField kRsField{21, 5};
inline constexpr ScalarField kRtField{16, 5};
inline constexpr ScalarField kRdField{11, 5};
inline constexpr ScalarField kShiftField{6, 5};
inline constexpr ScalarField kFunctionField{0, 6};
inline constexpr ScalarField kImmediateField{0, 16};
inline constexpr ScalarField kTargetField{0, 26};
inline constexpr ScalarField kWaitField{6, 10};
inline constexpr ScalarField kStageField{6, 4};
inline constexpr ScalarField kBreakCodeField{6, 20};  // any but 0 makes the `break` a fault

inline constexpr int kWordBytes = 4;  // of address space
inline constexpr int kLinkRegister = 31;

// Opcodes whose instructions a second field tells apart.
inline constexpr int kOpcodeSpecial = 0x00;
inline constexpr int kOpcodeRegimm = 0x01;
inline constexpr int kOpcodeCop2 = 0x12;
inline constexpr int kOpcodeExtension = 0x1c;

// A word is this instruction if `(word & mask) == match`.
struct ScalarPattern {
  std::uint32_t match;
  std::uint32_t mask;

  static constexpr ScalarPattern primary(int opcode) { return {kOpcodeField.put(opcode), kOpcodeField.mask()}; }
  static constexpr ScalarPattern special(int code) { return primary(kOpcodeSpecial).with(kFunctionField, code); }
  static constexpr ScalarPattern regimm(int code) { return primary(kOpcodeRegimm).with(kRtField, code); }
  static constexpr ScalarPattern cop2(int code) { return primary(kOpcodeCop2).with(kRsField, code); }
  static constexpr ScalarPattern extension(int code) { return primary(kOpcodeExtension).with(kFunctionField, code); }

  [[nodiscard]] constexpr ScalarPattern with(ScalarField field, int value) const {
    return {match | field.put(value), mask | field.mask()};
  }
};

// Fields that no operand fills are zero.
struct ScalarSpelling {
  ScalarOp op;
  std::string_view name;
  ScalarOperands operands;
};

struct ScalarInstruction : ScalarSpelling {
  ScalarPattern pattern;
};

// In the order of ScalarOp.
inline constexpr auto kScalarInstructions = [] {
  using enum ScalarOperand;
  return std::to_array<ScalarInstruction>({
      {{ScalarOp::kSll, "sll", {kRd, kRt, kShift}}, ScalarPattern::special(0x00)},
      {{ScalarOp::kSrl, "srl", {kRd, kRt, kShift}}, ScalarPattern::special(0x02)},
      {{ScalarOp::kSra, "sra", {kRd, kRt, kShift}}, ScalarPattern::special(0x03)},
      {{ScalarOp::kSllv, "sllv", {kRd, kRt, kRs}}, ScalarPattern::special(0x04)},
      {{ScalarOp::kSrlv, "srlv", {kRd, kRt, kRs}}, ScalarPattern::special(0x06)},
      {{ScalarOp::kSrav, "srav", {kRd, kRt, kRs}}, ScalarPattern::special(0x07)},
      {{ScalarOp::kJr, "jr", {kRs}}, ScalarPattern::special(0x08)},
      {{ScalarOp::kJalr, "jalr", {kRd, kRs}}, ScalarPattern::special(0x09)},
      {{ScalarOp::kBreak, "break", {}}, ScalarPattern::special(0x0d)},
      {{ScalarOp::kMfhi, "mfhi", {kRd}}, ScalarPattern::special(0x10)},
      {{ScalarOp::kMthi, "mthi", {kRs}}, ScalarPattern::special(0x11)},
      {{ScalarOp::kMflo, "mflo", {kRd}}, ScalarPattern::special(0x12)},
      {{ScalarOp::kMtlo, "mtlo", {kRs}}, ScalarPattern::special(0x13)},
      {{ScalarOp::kMult, "mult", {kRs, kRt}}, ScalarPattern::special(0x18)},
      {{ScalarOp::kMultu, "multu", {kRs, kRt}}, ScalarPattern::special(0x19)},
      {{ScalarOp::kDiv, "div", {kRs, kRt}}, ScalarPattern::special(0x1a)},
      {{ScalarOp::kDivu, "divu", {kRs, kRt}}, ScalarPattern::special(0x1b)},
      {{ScalarOp::kAdd, "add", {kRd, kRs, kRt}}, ScalarPattern::special(0x20)},
      {{ScalarOp::kAddu, "addu", {kRd, kRs, kRt}}, ScalarPattern::special(0x21)},
      {{ScalarOp::kSub, "sub", {kRd, kRs, kRt}}, ScalarPattern::special(0x22)},
      {{ScalarOp::kSubu, "subu", {kRd, kRs, kRt}}, ScalarPattern::special(0x23)},
      {{ScalarOp::kAnd, "and", {kRd, kRs, kRt}}, ScalarPattern::special(0x24)},
      {{ScalarOp::kOr, "or", {kRd, kRs, kRt}}, ScalarPattern::special(0x25)},
      {{ScalarOp::kXor, "xor", {kRd, kRs, kRt}}, ScalarPattern::special(0x26)},
      {{ScalarOp::kNor, "nor", {kRd, kRs, kRt}}, ScalarPattern::special(0x27)},
      {{ScalarOp::kSlt, "slt", {kRd, kRs, kRt}}, ScalarPattern::special(0x2a)},
      {{ScalarOp::kSltu, "sltu", {kRd, kRs, kRt}}, ScalarPattern::special(0x2b)},
      {{ScalarOp::kBltz, "bltz", {kRs, kBranch}}, ScalarPattern::regimm(0x00)},
      {{ScalarOp::kBgez, "bgez", {kRs, kBranch}}, ScalarPattern::regimm(0x01)},
      {{ScalarOp::kBltzal, "bltzal", {kRs, kBranch}}, ScalarPattern::regimm(0x10)},
      {{ScalarOp::kBgezal, "bgezal", {kRs, kBranch}}, ScalarPattern::regimm(0x11)},
      {{ScalarOp::kJ, "j", {kTarget}}, ScalarPattern::primary(0x02)},
      {{ScalarOp::kJal, "jal", {kTarget}}, ScalarPattern::primary(0x03)},
      {{ScalarOp::kBeq, "beq", {kRs, kRt, kBranch}}, ScalarPattern::primary(0x04)},
      {{ScalarOp::kBne, "bne", {kRs, kRt, kBranch}}, ScalarPattern::primary(0x05)},
      {{ScalarOp::kBlez, "blez", {kRs, kBranch}}, ScalarPattern::primary(0x06)},
      {{ScalarOp::kBgtz, "bgtz", {kRs, kBranch}}, ScalarPattern::primary(0x07)},
      {{ScalarOp::kAddi, "addi", {kRt, kRs, kSigned}}, ScalarPattern::primary(0x08)},
      {{ScalarOp::kAddiu, "addiu", {kRt, kRs, kSigned}}, ScalarPattern::primary(0x09)},
      {{ScalarOp::kSlti, "slti", {kRt, kRs, kSigned}}, ScalarPattern::primary(0x0a)},
      {{ScalarOp::kSltiu, "sltiu", {kRt, kRs, kSigned}}, ScalarPattern::primary(0x0b)},
      {{ScalarOp::kAndi, "andi", {kRt, kRs, kUnsigned}}, ScalarPattern::primary(0x0c)},
      {{ScalarOp::kOri, "ori", {kRt, kRs, kUnsigned}}, ScalarPattern::primary(0x0d)},
      {{ScalarOp::kXori, "xori", {kRt, kRs, kUnsigned}}, ScalarPattern::primary(0x0e)},
      {{ScalarOp::kLui, "lui", {kRt, kUnsigned}}, ScalarPattern::primary(0x0f)},
      {{ScalarOp::kLb, "lb", {kRt, kAddress}}, ScalarPattern::primary(0x20)},
      {{ScalarOp::kLh, "lh", {kRt, kAddress}}, ScalarPattern::primary(0x21)},
      {{ScalarOp::kLw, "lw", {kRt, kAddress}}, ScalarPattern::primary(0x23)},
      {{ScalarOp::kLbu, "lbu", {kRt, kAddress}}, ScalarPattern::primary(0x24)},
      {{ScalarOp::kLhu, "lhu", {kRt, kAddress}}, ScalarPattern::primary(0x25)},
      {{ScalarOp::kSb, "sb", {kRt, kAddress}}, ScalarPattern::primary(0x28)},
      {{ScalarOp::kSh, "sh", {kRt, kAddress}}, ScalarPattern::primary(0x29)},
      {{ScalarOp::kSw, "sw", {kRt, kAddress}}, ScalarPattern::primary(0x2b)},
      {{ScalarOp::kMfc2, "mfc2", {kRt, kQueue}}, ScalarPattern::cop2(0x00)},
      {{ScalarOp::kMtc2, "mtc2", {kRt, kTransferNumber}}, ScalarPattern::cop2(0x04)},
      {{ScalarOp::kLoop, "loop", {kRs, kBranch}}, ScalarPattern::primary(0x18)},
      {{ScalarOp::kDmaload, "dmaload", {kRs, kRt}}, ScalarPattern::extension(0x10)},
      {{ScalarOp::kDmastore, "dmastore", {kRs, kRt}}, ScalarPattern::extension(0x11)},
      {{ScalarOp::kDmawait, "dmawait", {kWait}}, ScalarPattern::extension(0x12)},
      {{ScalarOp::kStage, "stage", {kStage}}, ScalarPattern::extension(0x13)},
  });
}();

inline constexpr auto kScalarRegisterNames =
    name_list("zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "s0",
              "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra");

enum class TransferMode : std::uint8_t { kWords, kBytes, kControl };
constexpr auto value_names(TransferMode /*type*/) { return name_list("words", "bytes", "control"); }
inline constexpr auto kTransferSuffixes = name_list("", ".b", ".c");

struct TransferRegisterInfo {
  std::string_view name;
  int bits;
  bool wraps;  // it is used modulo a power of two, so any value will do; otherwise one that does not fit is a fault
};

// By number, from 1.
inline constexpr auto kTransferRegisters = std::to_array<TransferRegisterInfo>({
    {"LENGTH", 16, false},
    {"ROWS", 16, false},
    {"STRIDE", 32, true},
    {"RUN", 16, false},
    {"ROW_STEP", 16, true},
    {"ROW_PE", 16, true},
});

constexpr const ScalarInstruction& scalar_instruction(ScalarOp op) {
  return kScalarInstructions.at(static_cast<std::size_t>(op));
}

// These have a TransferMode as their shift amount.
constexpr bool is_transfer(ScalarOp op) { return op == ScalarOp::kDmaload || op == ScalarOp::kDmastore; }

constexpr int signed_immediate(std::uint32_t word) { return sign_extend(word, kImmediateField.bits); }

// Null for an illegal instruction. Bits that belong to no operand are ignored.
const ScalarInstruction* decode_scalar(std::uint32_t word);

// True for branches and jumps.
bool has_delay_slot(const ScalarInstruction& instruction);

// True for what may stand neither in a delay slot nor in a loop body.
bool changes_flow(const ScalarInstruction& instruction);

}  // namespace twistor
