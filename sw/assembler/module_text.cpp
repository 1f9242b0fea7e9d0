// The compiler's procedures as text, for those who want to see what a pass has done.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <map>
#include <utility>

#include "assembler/assembler.hpp"
#include "assembler/procedures.hpp"
#include "isa/transformed.hpp"

namespace twistor::assembly {
namespace {

using namespace compiler;

std::string reg_text(const Module& module, Reg reg) {
  if (reg < kFirstPeRegister) return fmt::format("${}", kScalarRegisterNames.at(static_cast<std::size_t>(reg)));
  if (!is_value(reg)) return fmt::format("v{}", reg - kFirstPeRegister);
  const ValueInfo& value = module.values[reg];
  return fmt::format("{}.{}{}", value.name.empty() ? "_" : value.name, reg - kFirstValue,
                     value.home == kNoReg ? "" : ':' + reg_text(module, value.home));
}

std::string list_text(const Module& module, const std::vector<Reg>& regs) {
  return fmt::to_string(fmt::join(transformed(regs, [&](Reg reg) { return reg_text(module, reg); }), ", "));
}

std::string source_text(const Module& module, Source source) {
  return source.is_constant() ? std::to_string(source.constant) : reg_text(module, source.reg);
}

// The disassembler spells the instruction with registers that stand in for its values.
std::string op_text(const Module& module, Op op) {
  if (op.form == Op::Form::kDeclare) return ".declare " + reg_text(module, op.regs[kSlotD]);
  if (op.is_barrier()) return op.form == Op::Form::kCut ? ".cut" : ".barrier";
  std::map<std::string, std::string> names;
  Reg last_scalar = kBaseRegisterBias;
  Reg last_vector = kFirstPeRegister;
  for (Reg& reg : op.regs) {
    if (reg == kNoReg) continue;
    const Reg real = std::exchange(reg, module.file_of(reg) == File::kScalar ? ++last_scalar : ++last_vector);
    names[reg_text(module, reg)] = reg_text(module, real);
  }
  const std::string spelt = disassemble(op.is_array() ? encode(array_half(op)) : Word{scalar_half(op)});
  std::string text;
  std::string word;
  for (const char letter : spelt + ' ') {
    if (letter == '$' || std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      word += letter;
    } else {
      text += (names.contains(word) ? names[word] : word) + letter;
      word.clear();
    }
  }
  return text.substr(0, text.size() - 1);
}

std::string exit_text(const Module& module, const compiler::Block& block) {
  std::string last = op_text(module, block.last);
  const auto arguments = transformed(block.arguments, [&](Source each) { return source_text(module, each); });
  // clang-format off
  switch (block.exit) {
    case Exit::kJump:
    case Exit::kBranch: return fmt::format("{} L{}", last.substr(0, last.rfind(' ')), block.target);
    case Exit::kLoop: return fmt::format("repeat {}, {}", source_text(module, block.trips.count), block.trips.least);
    case Exit::kRepeat: return "end";
    case Exit::kCall:
      return fmt::format("call {}{}{}({})", list_text(module, block.results), block.results.empty() ? "" : ", ",
                         module.procedures[block.target].name, fmt::join(arguments, ", "));
    case Exit::kCallPlain: return fmt::format("call plain code at {:#x}", block.target);
    case Exit::kReturn: return "return";
    case Exit::kUnwind: return "return from main";
    default: return last;
  }
  // clang-format on
}

}  // namespace

std::string module_text(const Module& module, const Table<Origin>& origins) {
  std::string text;
  const auto add = [&](const std::string& instruction, int origin) {
    const SourceLine line = origins[origin].line();
    text += fmt::format("    {:<60} # {}:{}\n", instruction, printable(line.file), line.line);
  };
  for (const Procedure& procedure : module.procedures) {
    if (procedure.blocks.empty()) continue;
    text += fmt::format(".procedure {}({}){}{}\n", procedure.name, list_text(module, procedure.parameters),
                        procedure.results.empty() ? "" : " -> ", list_text(module, procedure.results));
    for (const compiler::Block& block : procedure.blocks) {
      text += fmt::format("L{}:\n", block.label);
      for (const Op& op : block.ops) add(op_text(module, op), op.origin);
      if (block.exit != Exit::kFall) add(exit_text(module, block), block.last.origin);
    }
  }
  return text;
}

}  // namespace twistor::assembly
