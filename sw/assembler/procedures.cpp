#include "assembler/procedures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "assembler/interface.hpp"

namespace twistor::assembly {

namespace {

std::string why_slower(const compiler::LoopReport& loop, const compiler::Table<Origin>& origins) {
  const auto line = [&](int origin) {
    const SourceLine place = origins[origin].line();
    return place.file == origins[loop.origin].line().file ? fmt::format("line {}", place.line)
                                                          : fmt::format("{}:{}", printable(place.file), place.line);
  };
  std::string loss = "not every scalar instruction shares a word";
  if (const auto& wait = loop.longest_wait) {
    loss = fmt::format("{} waits for {}", line(wait->waiting),
                       wait->awaited ? line(*wait->awaited) : std::string(wait->resource));
  }
  return fmt::format("; slower as {}, and {}", loss,
                     fmt::format(fmt::runtime(loop.limit), line(loop.doubt[0]), line(loop.doubt[1])));
}

}  // namespace

int Procedures::add_origin(const Origin& origin) {
  origins.push_back(origin);
  return origins.count() - 1;
}

compiler::Compiled Procedures::compile(const AssemblerOptions& options) const {
  const auto after_pass = [&](std::string_view pass, const compiler::Module& now) {
    if (pass == options.dump_after) options.dump(fmt::format("# after {}\n{}", pass, module_text(now, origins)));
  };
  try {
    return compiler::compile(module, {options.geometry, options.schedules, after_pass});
  } catch (const compiler::CompileError& error) {
    refuse(origins[error.origin], error.what());
  }
}

void Procedures::place(const compiler::Compiled& compiled, Output& output) const {
  using compiler::kNoOrigin;
  output.switch_to(Section::kText);
  for (int index = 0; index < compiled.words.count(); ++index) {
    const auto& [bits, number, array, scalar, region_use] = compiled.words[index];
    const compiler::Procedure& procedure = module.procedures[number];
    const int first = array != kNoOrigin ? array : scalar != kNoOrigin ? scalar : procedure.origin;
    output.place_compiled(static_cast<std::size_t>(index), bits, origins[first],
                          scalar != kNoOrigin && scalar != first ? &origins[scalar] : nullptr);
    if (index == 0 || compiled.words[index - 1].procedure != number) {
      output.export_label(flat_name(procedure.name), static_cast<std::uint32_t>(index * kWordBytes),
                          origins[procedure.origin].statement->where);
    }
  }
  for (const NamedValue& value : compiled.values) output.add_name(value);
}

std::string Procedures::listing(const std::vector<compiler::LoopReport>& loops) const {
  std::string text;
  for (const compiler::LoopReport& loop : loops) {
    std::set<int> lines;
    for (const int origin : loop.bound.circle) lines.insert(origins[origin].line().line);
    const std::string cause = loop.bound.resource.empty()
                                  ? fmt::format("a result that the next pass needs (line{} {})",
                                                lines.size() == 1 ? "" : "s", fmt::join(lines, ", "))
                                  : std::string(loop.bound.resource);
    const SourceLine place = origins[loop.origin].line();
    const double least = loop.bound.over_passes.value_or(loop.bound.cycles);
    text += fmt::format("L {}:{}: {:g} cycles a pass; at least {:g}, for {}", printable(place.file), place.line,
                        loop.cycles, least, cause);
    if (loop.stages > 1) text += fmt::format("; {} stages", loop.stages);
    if (loop.copies > 1) text += fmt::format("; unrolled {} times", loop.copies);
    if (loop.cycles > loop.bound.cycles) text += why_slower(loop, origins);
    text += '\n';
  }
  return text;
}

}  // namespace twistor::assembly
