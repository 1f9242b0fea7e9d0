// The steps between a front end and the schedulers.
#pragma once

#include "compiler/ir.hpp"
#include "compiler/liveness.hpp"

namespace twistor::compiler {

// As far as a branch reaches.
inline constexpr int kMaxProcedureWords = (1 << (kImmediateField.bits - 1)) - 1;
[[noreturn]] void refuse_as_too_long(const Procedure& procedure);

// These are passes, as compiler.cpp lists them. They throw CompileError.
void drop_unreached(Module& module);
void spell_out_calls(Module& module);
void check_values(Module& module);
void cut_long_blocks(Module& module);

// Removes blocks that nothing reaches, and makes one of those that always follow each other.
void join_blocks(Procedure& procedure);

// Gives a new value to each result that does not outlive these instructions, so that a name's uses do not order them.
void rename_temporaries(Module& module, int procedure, Table<Op>& ops, const RegSet& live_out);

// Sets ValueInfo::restricted.
void mark_restricted(Module& module);

}  // namespace twistor::compiler
