// What a pass has made of the procedures, and the way from the compiler's results back to the source.
#pragma once

#include <cstddef>
#include <vector>

#include "assembler/assembler.hpp"
#include "assembler/output.hpp"
#include "compiler/compiler.hpp"

namespace twistor::assembly {

struct Procedures {
  compiler::Module module = {};
  compiler::Table<Origin> origins = {};
  bool has_main = false;
  std::size_t reserved_words = 0;  // by this pass, before the plain code

  int add_origin(const Origin& origin);

  // Throws AssemblyError.
  [[nodiscard]] compiler::Compiled compile(const AssemblerOptions& options) const;

  void place(const compiler::Compiled& compiled, Output& output) const;
  [[nodiscard]] std::string listing(const std::vector<compiler::LoopReport>& loops) const;  // a line for each
};

// A value is `name.NUMBER`, with `:REGISTER` once it has one. Each instruction has its line of the source beside it.
std::string module_text(const compiler::Module& module, const compiler::Table<Origin>& origins);

}  // namespace twistor::assembly
