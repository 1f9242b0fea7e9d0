// The back end: turns a Module into words. docs/internals/compiler.md describes its steps.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/bound.hpp"
#include "compiler/ir.hpp"
#include "compiler/plan.hpp"
#include "isa/geometry.hpp"
#include "isa/program.hpp"

namespace twistor::compiler {

struct Options {
  Geometry geometry = {};
  bool schedules = true;  // if not, each instruction has its own word, in the source's order
  std::function<void(std::string_view pass, const Module& module)> after_pass = {};
};

// The passes, in their order.
std::vector<std::string_view> pass_names();

struct LoopReport {
  int origin = 0;
  double cycles = 0;  // for each pass of the source, once the loop runs steadily
  Bound bound = {};
  int stages = 1;
  int copies = 1;  // of the source's body in the loop's

  // Why it misses its bound, if it does.
  std::optional<Wait> longest_wait = {};
  std::string_view limit = {};  // what keeps it from a better order: a format, which may name the lines of `doubt`
  std::array<int, 2> doubt = {};
};

inline constexpr int kNoOrigin = -1;

struct CompiledWord {
  Word bits = {};
  int procedure = 0;
  int array_origin = kNoOrigin;
  int scalar_origin = kNoOrigin;
  RegionUse region_use = {};
};

struct Compiled {
  Table<CompiledWord> words;  // from address 0, where the entry is
  std::vector<LoopReport> loops;
  std::vector<NamedValue> values;
};

// Procedures that the entry does not reach get no words. Throws CompileError.
Compiled compile(Module module, const Options& options);

}  // namespace twistor::compiler
