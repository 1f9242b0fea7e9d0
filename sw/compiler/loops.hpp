// Modulo scheduling: the passes of a hardware loop overlap, so that one's waits are filled by its neighbours' work.
#pragma once

#include "compiler/builder.hpp"
#include "compiler/compiler.hpp"
#include "compiler/dependences.hpp"

namespace twistor::compiler {

// Writes the fastest form of a loop that is worth its words. With `reorders` off, it is written as it stands.
LoopReport write_loop(Builder& out, Module& module, int procedure, const Trips& trips, const Table<Op>& body,
                      const Surroundings& surroundings, bool reorders);

}  // namespace twistor::compiler
