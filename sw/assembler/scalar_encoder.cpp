#include <fmt/format.h>

#include <algorithm>

#include "assembler/encoder.hpp"
#include "isa/effects.hpp"
#include "isa/host_registers.hpp"
#include "isa/names.hpp"
#include "isa/scalar_syntax.hpp"
#include "isa/transformed.hpp"

namespace twistor::assembly {
namespace {

// In the order of ScalarOperand.
constexpr auto kOperandUsage = name_list("rd", "rs", "rt", "shift", "constant", "constant", "offset(base)", "label",
                                         "label", "$0", "rd", "NAME", "n", "NAME");
static_assert(kOperandUsage.size() == static_cast<std::size_t>(ScalarOperand::kStage) + 1);

std::vector<compiler::Op> load_immediate(const Part& part) {
  if (!part.suffixes().empty()) part.reject_suffix(part.suffixes());
  part.expect_operands("rt, constant");
  const int reg = part[0].scalar();
  return compiler::constant_ops(reg, static_cast<std::int32_t>(part[1].any_bits(32, "the constant")));
}

std::uint32_t offset_bits(const Operand& address) {
  if (!address.is(Type::kNumber) && !address.is(Type::kScalar) && !address.is(Type::kDisplaced)) {
    address.reject("`offset(base)` or an address");
  }
  return kImmediateField.put(address.offset().signed_bits(kImmediateField.bits, "the offset"));
}

// Counted in words from the byte address `origin`.
Operand word_distance(const Operand& target, std::int64_t origin) {
  if (target.whole() % kWordBytes != 0) target.reject("the address of a word, a multiple of 4");
  const std::int64_t words = (target.whole() - origin) / kWordBytes;
  return {number_value(static_cast<double>(words)), target.where};
}

std::uint32_t transfer_register_named(const Expr& written) {
  const TransferRegisterInfo* info = find_named(kTransferRegisters, written.name);
  if (info != nullptr && written.form == ExprForm::kName) return kRdField.put(info - kTransferRegisters.data() + 1);
  const auto names = transformed(kTransferRegisters, &TransferRegisterInfo::name);
  fail(written.where, fmt::format("expected the name of a transfer register: {}", fmt::join(names, " ")));
}

std::uint32_t transfer_register_numbered(const Operand& operand) {
  const Operand number{number_value(operand.scalar()), operand.where};
  return kRdField.put(number.within(1, std::ssize(kTransferRegisters), "a transfer register's number"));
}

void check_transferred(const Operand& constant, std::uint32_t bits) {
  const TransferRegisterInfo& info = kTransferRegisters.at(kRdField.get(bits) - 1);
  static_cast<void>(info.wraps ? constant.any_bits(info.bits, info.name)
                               : constant.unsigned_bits(info.bits, info.name));
}

bool is_stage_name(const Expr& written) { return is_name(written.name) && written.form != ExprForm::kCall; }

void check_stage_kind(const Expr& written, const std::vector<std::string>& stages) {
  if (!stages.empty() && is_name(stages.front()) != is_stage_name(written)) {
    fail(written.where, "a program's stages have either names or numbers, not both");
  }
}

// A stage that is given by number has that number as its name.
std::uint32_t stage_number(const Part& part, const Stages& stages) {
  if (stages.only || is_stage_name(part.written(0))) return kStageField.put(named_stage(part.written(0), stages));
  check_stage_kind(part.written(0), stages.names);
  const std::int64_t number = part[0].within(0, kStages - 1, "a stage's number");
  while (std::ssize(stages.names) <= number) stages.names.push_back(std::to_string(stages.names.size()));
  return kStageField.put(number);
}

std::uint32_t operand_bits(ScalarOperand role, const Operand& operand, std::uint32_t address) {
  switch (role) {
    case ScalarOperand::kShift:
      return kShiftField.put(operand.unsigned_bits(kShiftField.bits, "the shift"));
    case ScalarOperand::kSigned:
      return kImmediateField.put(operand.signed_bits(kImmediateField.bits, "the constant"));
    case ScalarOperand::kUnsigned:
      return kImmediateField.put(operand.unsigned_bits(kImmediateField.bits, "the constant"));
    case ScalarOperand::kBranch:
      return kImmediateField.put(
          word_distance(operand, address + kWordBytes).signed_bits(kImmediateField.bits, "the distance in words"));
    case ScalarOperand::kTarget:
      return kTargetField.put(word_distance(operand, 0).unsigned_bits(kTargetField.bits, "the target word"));
    case ScalarOperand::kTransferNumber:
      return transfer_register_numbered(operand);
    case ScalarOperand::kWait:
      return kWaitField.put(operand.unsigned_bits(kWaitField.bits, "the number of transfers"));
    default:
      if (operand.scalar() != 0) operand.reject("`$0`, the result queue");
      return 0;
  }
}

std::uint32_t suffix_bits(const Part& part, ScalarOp op) {
  if (part.suffixes().empty()) return 0;
  const auto* const mode = std::ranges::find(kTransferSuffixes, part.suffixes());
  if (!is_transfer(op) || mode == kTransferSuffixes.end()) part.reject_suffix(part.suffixes());
  return kShiftField.put(mode - kTransferSuffixes.begin());
}

}  // namespace

std::int64_t named_stage(const Expr& name, const Stages& stages) {
  if (stages.only) return *stages.only;
  if (!is_stage_name(name)) fail(name.where, "expected the name of a stage");
  check_stage_kind(name, stages.names);
  const auto number = std::ranges::find(stages.names, name.name) - stages.names.begin();
  if (number == kStages) {
    fail(name.where,
         fmt::format("a program has at most {} stages: `.link` can count a whole program under one", kStages));
  }
  if (number == std::ssize(stages.names)) stages.names.emplace_back(name.name);
  return number;
}

bool is_load_immediate(std::string_view name) { return name == "li" || name == "la"; }

bool is_scalar_mnemonic(std::string_view name) { return is_load_immediate(name) || find_spelling(name) != nullptr; }

std::vector<compiler::Op> encode_scalar(const Part& part, std::uint32_t address, const Stages& stages) {
  if (is_load_immediate(part.name())) return load_immediate(part);
  ScalarSpelling spelling = *find_spelling(part.name());
  std::uint32_t bits = scalar_instruction(spelling.op).pattern.match | suffix_bits(part, spelling.op);
  int rd = 0;
  int rs = 0;
  int rt = 0;
  if (spelling.op == ScalarOp::kJalr && part.size() == 1) {
    spelling.operands = {ScalarOperand::kRs};
    rd = kLinkRegister;
  }
  const auto usage = [](ScalarOperand role) { return kOperandUsage.at(static_cast<std::size_t>(role)); };
  part.expect_operands(fmt::to_string(fmt::join(transformed(spelling.operands, usage), ", ")));
  std::optional<Operand> transferred;
  for (std::size_t index = 0; const ScalarOperand role : spelling.operands) {
    if (role == ScalarOperand::kStage) {
      bits |= stage_number(part, stages);
    } else if (role == ScalarOperand::kTransferName) {
      bits |= transfer_register_named(part.written(index));
    } else if (role == ScalarOperand::kAddress) {
      const Operand place = part.address(index);
      bits |= offset_bits(place);
      rs = place.value.reg;
    } else if (role == ScalarOperand::kRd) {
      rd = part.result(index);
    } else if (role == ScalarOperand::kRs) {
      rs = part.in_register(part[index]);
    } else if (role == ScalarOperand::kRt && spelling.op == ScalarOp::kMtc2) {
      transferred = part[index];
      rt = part.in_register(*transferred);
    } else if (role == ScalarOperand::kRt) {
      rt = effects_of(spelling.op).writes_rt ? part.result(index) : part.in_register(part[index]);
    } else {
      bits |= operand_bits(role, part[index], address);
    }
    ++index;
  }
  if (transferred && transferred->is(Type::kNumber)) check_transferred(*transferred, bits);
  if (spelling.op == ScalarOp::kLoop && signed_immediate(bits) < 1) {
    fail(part.written(1).where, "a loop's label must come after its body, which has at least one word");
  }
  return {compiler::scalar_op(bits, rd, rs, rt)};
}

}  // namespace twistor::assembly
