#pragma once

#include "assembler/source.hpp"
#include "assembler/syntax.hpp"

namespace twistor::assembly {

// Throws SourceError at the first mistake of syntax.
Block parse(const SourceFile& file);

}  // namespace twistor::assembly
