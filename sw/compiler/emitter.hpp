#pragma once

#include "compiler/compiler.hpp"

namespace twistor::compiler {

// Lays out procedures whose values have their registers. If `pairs`, it joins the halves of words and fills delay
// slots.
Compiled emit_words(const Module& module, bool pairs);

}  // namespace twistor::compiler
