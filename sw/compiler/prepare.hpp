// The steps between a front end and the schedulers.
#pragma once

#include "compiler/ir.hpp"
#include "compiler/liveness.hpp"

namespace twistor::compiler {

// Spells out calls, checks that values are written before they are read, and joins blocks. Throws CompileError.
void prepare(Module& module, int control_words);

// Removes blocks that nothing reaches, and makes one of those that always follow each other.
void join_blocks(Procedure& procedure);

// Gives a new value to each result that does not outlive these instructions, so that a name's uses do not order them.
void rename_temporaries(Module& module, int procedure, Table<Op>& ops, const RegSet& live_out);

// Sets ValueInfo::restricted.
void mark_restricted(Module& module);

}  // namespace twistor::compiler
