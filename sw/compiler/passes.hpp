// The steps from a front end's module to words, which compiler.cpp puts in order.
#pragma once

#include "compiler/builder.hpp"
#include "compiler/compiler.hpp"

namespace twistor::compiler {

// prepare.cpp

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

// loops.cpp

// Writes the fastest form of a loop that is worth its words. With `reorders` off, it is written as it stands.
LoopReport write_loop(Builder& out, Module& module, int procedure, const Trips& trips, const Table<Op>& body,
                      const Surroundings& surroundings, bool reorders);

// allocator.cpp, for a whole program. Nothing is spilled: memory is the programmer's.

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

// emitter.cpp

// Lays out procedures whose values have their registers. If `pairs`, it joins the halves of words and fills delay
// slots.
Compiled emit_words(const Module& module, bool pairs);

}  // namespace twistor::compiler
