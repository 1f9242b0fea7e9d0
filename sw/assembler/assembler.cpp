#include "assembler/assembler.hpp"

#include <fmt/format.h>

#include <utility>

#include "assembler/pass.hpp"

namespace twistor {
namespace assembly {
namespace {

// Repeats the pass over the file until no name changes, and `finish` takes it. That may change the words that
// procedures need.
template <typename Finish>
void settle(Loader& loader, const std::filesystem::path& path, const AssemblerOptions& options, Finish finish) try {
  const Block& source = loader.load_file(path);
  Budget budget(options.step_limit);
  Symbols symbols(budget);
  std::size_t compiled_words = 0;
  std::uint32_t scratch_start = 0;
  for (int count = 0; count < kMaxPasses; ++count) {
    const std::uint32_t assumed_start = scratch_start;
    Pass pass(options, loader, symbols, budget, compiled_words, scratch_start);
    pass.run(source);
    if (!symbols.settled() || scratch_start != assumed_start) continue;
    pass.throw_any_error();
    if (finish(pass, compiled_words)) return;
  }
  const auto& [name, statement] = symbols.last_change();
  fail(statement->where,
       fmt::format("`{}` still changes after {} passes: does it depend on itself?", name, kMaxPasses));
} catch (const SourceError& error) {
  throw AssemblyError(explain(error));
}

}  // namespace
}  // namespace assembly

std::vector<std::string_view> compiler_passes() { return compiler::pass_names(); }

Program assemble_file(const std::filesystem::path& path, const AssemblerOptions& options, AssemblyReport* report) {
  assembly::Loader loader(options);
  compiler::Module last_module;
  compiler::Compiled compiled;
  Program program;
  assembly::settle(loader, path, options, [&](assembly::Pass& pass, std::size_t& compiled_words) {
    const assembly::Procedures& procedures = pass.procedures();
    if (procedures.has_main && procedures.module != last_module) {
      last_module = procedures.module;
      compiled = procedures.compile(options);
    }
    if (std::exchange(compiled_words, compiled.words.size()) != compiled.words.size()) return false;
    procedures.place(compiled, pass.output());
    program = pass.output().finish();
    program.source = std::make_shared<SourceInfo>(pass.source_info(compiled));
    program.signature = pass.interface().signature;
    if (report != nullptr) *report = {pass.output().listing() + procedures.listing(compiled.loops), loader.files()};
    return true;
  });
  return program;
}

Program assemble_text(std::string_view text, const AssemblerOptions& options, AssemblyReport* report) {
  AssemblerOptions with_text = options;
  with_text.sources["<text>"] = text;
  return assemble_file("<text>", with_text, report);
}

assembly::Interface interface_of(const std::filesystem::path& path, const AssemblerOptions& options) {
  assembly::Loader loader(options);
  assembly::Interface interface;
  assembly::settle(loader, path, options, [&](const assembly::Pass& pass, std::size_t /*compiled_words*/) {
    interface = pass.interface();
    return true;
  });
  return interface;
}

}  // namespace twistor
