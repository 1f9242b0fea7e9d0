// Register allocation for a whole program. Nothing is spilled: memory is the programmer's.
#pragma once

#include <optional>
#include <set>

#include "compiler/dependences.hpp"
#include "compiler/liveness.hpp"

namespace twistor::compiler {

// The registers that values can get: all but those that some procedure names.
Counts free_registers(const Module& module);

struct Allocation {
  Table<Reg> registers;  // for each Reg

  // If some value got none: why, and the procedures whose schedules may be the cause.
  std::optional<CompileError> failure = {};
  std::set<int> crowded = {};
};

// Throws CompileError for a value that would have to outlive a call of plain code.
Allocation allocate(const Module& module, const Liveness& liveness);

}  // namespace twistor::compiler
