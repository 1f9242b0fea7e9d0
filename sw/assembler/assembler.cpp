#include "assembler/assembler.hpp"

#include <fmt/format.h>

#include "assembler/pass.hpp"

namespace twistor {
namespace assembly {
namespace {

// Repeats the pass until no name changes.
Program assemble(Loader& loader, const Block& source, const AssemblerOptions& options, AssemblyReport* report) {
  Budget budget(options.step_limit);
  Symbols symbols(budget);
  for (int count = 0; count < kMaxPasses; ++count) {
    Pass pass(options.geometry, loader, symbols, budget);
    pass.run(source);
    if (!symbols.settled()) continue;

    pass.errors().throw_if_any();
    Program program = pass.output().finish();
    if (report != nullptr) *report = {pass.output().listing(), loader.files()};
    return program;
  }
  const auto& [name, statement] = symbols.last_change();
  fail(statement->where,
       fmt::format("`{}` still changes after {} passes: does it depend on itself?", name, kMaxPasses));
}

template <typename Load>
Program load_and_assemble(Load load, const AssemblerOptions& options, AssemblyReport* report) {
  Loader loader(options.include_path);
  try {
    return assemble(loader, load(loader), options, report);
  } catch (const SourceError& error) {
    throw AssemblyError(explain(error));
  }
}

}  // namespace
}  // namespace assembly

Program assemble_file(const std::filesystem::path& path, const AssemblerOptions& options, AssemblyReport* report) {
  return assembly::load_and_assemble(
      [&](assembly::Loader & loader) -> auto& { return loader.load_file(path); }, options, report);
}

Program assemble_text(std::string_view text, const AssemblerOptions& options, AssemblyReport* report) {
  return assembly::load_and_assemble(
      [&](assembly::Loader & loader) -> auto& { return loader.load_text(std::string(text)); }, options, report);
}

}  // namespace twistor
