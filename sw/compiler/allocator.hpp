// Register allocation for a whole program. Nothing is spilled: memory is the programmer's.
#pragma once

#include <optional>
#include <set>

#include "compiler/dependences.hpp"
#include "compiler/liveness.hpp"

namespace twistor::compiler {

// The registers that each procedure's values can get: all but those that its program names.
Table<Counts> free_registers(const Module& module, const Liveness& liveness);

// Why some value got no register, and the procedures whose schedules may be the cause.
struct Shortage {
  CompileError error;
  File file;
  std::set<int> crowded;
};

// Sets ValueInfo::home, unless registers are short. Throws CompileError for a value that would have to outlive a call
// of plain code.
std::optional<Shortage> allocate(Module& module, const Liveness& liveness);

}  // namespace twistor::compiler
