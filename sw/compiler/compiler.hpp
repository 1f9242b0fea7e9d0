// The back end: turns a Module into words. docs/compiler.md describes its steps.
#pragma once

#include <string>
#include <vector>

#include "compiler/bound.hpp"
#include "compiler/ir.hpp"
#include "isa/geometry.hpp"
#include "isa/program.hpp"

namespace twistor::compiler {

struct Options {
  Geometry geometry = {};
  bool schedules = true;  // if not, each instruction has its own word, in the source's order
};

struct LoopReport {
  int origin = 0;
  double cycles = 0;  // for each pass of the source, once the loop runs steadily
  Bound bound = {};
  int stages = 1;
  int copies = 1;  // of the source's body in the loop's
};

inline constexpr int kNoOrigin = -1;

struct CompiledWord {
  Word bits = {};
  int procedure = 0;
  int array_origin = kNoOrigin;
  int scalar_origin = kNoOrigin;
};

// A named value is in this register when the words from `first` up to `end` begin.
struct Residence {
  std::string name;
  Reg reg = kNoReg;
  int first = 0;
  int end = 0;
};

struct Compiled {
  Table<CompiledWord> words;  // from address 0, where the entry is
  std::vector<LoopReport> loops;
  std::vector<Residence> residences;
};

// Procedures that the entry does not reach get no words. Throws CompileError.
Compiled compile(Module module, const Options& options);

}  // namespace twistor::compiler
