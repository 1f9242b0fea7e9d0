// A word that no instruction spells exactly becomes `.raw`, with what it does in a comment.
#pragma once

#include <cstdint>
#include <string>

#include "isa/program.hpp"

namespace twistor {

// One line, for the word at this byte address. Targets and stages are numbers.
std::string disassemble(const Word& word, std::uint32_t address = 0);

// Source that assembles to the same words, data, labels and stages. Targets that have no label get one.
std::string disassemble(const Program& program);

}  // namespace twistor
