#pragma once

#include "compiler/compiler.hpp"
#include "compiler/liveness.hpp"

namespace twistor::compiler {

// Lays out scheduled procedures. If `pairs`, it joins the halves of words and fills delay slots.
Compiled emit_words(const Module& module, const Liveness& liveness, const Table<Reg>& registers, bool pairs);

}  // namespace twistor::compiler
