#include "assembler/procedures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "assembler/interface.hpp"

namespace twistor::assembly {

int Procedures::add_origin(const Origin& origin) {
  origins.push_back(origin);
  return origins.count() - 1;
}

compiler::Compiled Procedures::compile(const compiler::Options& options) const {
  try {
    return compiler::compile(module, options);
  } catch (const compiler::CompileError& error) {
    refuse(origins[error.origin], error.what());
  }
}

void Procedures::place(const compiler::Compiled& compiled, Output& output) const {
  using compiler::kNoOrigin;
  output.switch_to(Section::kText);
  for (int index = 0; index < compiled.words.count(); ++index) {
    const auto& [bits, number, array, scalar] = compiled.words[index];
    const compiler::Procedure& procedure = module.procedures[number];
    const int first = array != kNoOrigin ? array : scalar != kNoOrigin ? scalar : procedure.origin;
    output.place_compiled(static_cast<std::size_t>(index), bits, origins[first],
                          scalar != kNoOrigin && scalar != first ? &origins[scalar] : nullptr);
    if (index == 0 || compiled.words[index - 1].procedure != number) {
      output.export_label(flat_name(procedure.name), static_cast<std::uint32_t>(index * kWordBytes),
                          origins[procedure.origin].statement->where);
    }
  }
  for (const auto& [name, reg, first, end] : compiled.residences) {
    output.add_name({name, reg >= compiler::kFirstPeRegister, reg % kRegisters, static_cast<std::size_t>(first),
                     static_cast<std::size_t>(end)});
  }
}

std::vector<LoopSummary> Procedures::summarise(const std::vector<compiler::LoopReport>& loops) const {
  std::vector<LoopSummary> summaries;
  for (const compiler::LoopReport& loop : loops) {
    std::set<int> lines;
    for (const int origin : loop.bound.circle) lines.insert(origins[origin].line().line);
    const std::string cause = loop.bound.resource.empty()
                                  ? fmt::format("a result that the next pass needs (line{} {})",
                                                lines.size() == 1 ? "" : "s", fmt::join(lines, ", "))
                                  : std::string(loop.bound.resource);
    const SourceLine place = origins[loop.origin].line();
    std::string text = fmt::format("{}:{}: {:g} cycles a pass; at least {}, for {}", printable(place.file), place.line,
                                   loop.cycles, loop.bound.cycles, cause);
    if (loop.stages > 1) text += fmt::format("; {} stages", loop.stages);
    if (loop.copies > 1) text += fmt::format("; unrolled {} times", loop.copies);
    summaries.push_back({loop.cycles, loop.bound.cycles, text});
  }
  return summaries;
}

}  // namespace twistor::assembly
