// The part of the last pass that collects the program's own names, for debugging.
#include "assembler/pass.hpp"

namespace twistor::assembly {

SourceInfo Pass::source_info(const compiler::Compiled& compiled) {
  for (const compiler::CompiledWord& word : compiled.words) info_.region_uses.push_back(word.region_use);
  add_names(symbols_.outermost(), "", "");
  return std::move(info_);
}

void Pass::add_names(const Scope& scope, const std::string& path, const std::string& routine) {
  for (const auto& [key, symbol] : scope.symbols) {
    if (key.first != NameSpace::kValue || !symbols_.is_current(symbol)) continue;
    const std::string name = path + std::string(key.second);
    const StatementForm form = symbol.statement == nullptr ? StatementForm::kConstant : symbol.statement->form;
    if (symbol.members != nullptr) {
      add_names(*symbol.members, name + '.', routine);
    } else if (form == StatementForm::kProcedure) {
      add_names(*scope.children.at({symbol.statement, 0}), "", std::string(key.second));
    } else if (symbol.value && form != StatementForm::kLabel && form != StatementForm::kRoutine &&
               form != StatementForm::kRegion) {
      add_name(name, routine, *symbol.value);
    }
  }
}

void Pass::add_name(const std::string& name, const std::string& routine, const Value& value) {
  if (value.type == Type::kNumber) info_.numbers.push_back({name, routine, value.number});
  if (value.type != Type::kMemory || value.index != 0) return;
  const compiler::Reg base = compiler::base_reg(value.base);
  NamedNumber address{name, routine, value.number, true};
  if (base != compiler::kNoReg) {
    address.base = compiler::is_value(base) ? procedures_.module.values[base].name
                                            : kScalarRegisterNames.at(static_cast<std::size_t>(base));
    if (address.base.empty()) return;
  }
  const auto number = static_cast<std::size_t>(value.region);
  if (info_.regions.at(number).name == name) address.words = info_.regions[number].words;
  info_.numbers.push_back(address);
}

}  // namespace twistor::assembly
