#include "rtl_probe.hpp"

#include <verilated.h>
#include <verilated_sym_props.h>

#include <stdexcept>

namespace twistor {

std::span<std::byte> find_signal(const VerilatedContext& context, const std::string& scope, const std::string& name) {
  const VerilatedScope* module = context.scopeFind(("TOP.twistor.u_core." + scope).c_str());
  const VerilatedVar* signal = module == nullptr ? nullptr : module->varFind(name.c_str());
  if (signal == nullptr) {
    throw std::logic_error("the Verilated core has no public signal " + scope + "." + name);
  }
  return {static_cast<std::byte*>(signal->datap()), signal->totalSize()};
}

}  // namespace twistor
