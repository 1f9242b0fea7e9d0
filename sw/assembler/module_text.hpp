// The compiler's procedures as text, for those who want to see what a pass has done.
#pragma once

#include <string>

#include "assembler/output.hpp"
#include "compiler/ir.hpp"

namespace twistor::assembly {

// A value is `name.NUMBER`, with `:REGISTER` once it has one. Each instruction has its line of the source beside it.
std::string module_text(const compiler::Module& module, const compiler::Table<Origin>& origins);

}  // namespace twistor::assembly
