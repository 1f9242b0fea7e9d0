#include "assembler/part.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace twistor::assembly {

void Part::expect_operands(std::string_view usage) const {
  const auto wanted = static_cast<std::size_t>(usage.empty() ? 0 : std::ranges::count(usage, ',') + 1);
  if (size() == wanted) return;
  const std::string list = fmt::format("{} operand{} ({})", wanted, wanted == 1 ? "" : "s", usage);
  fail(size() > wanted ? written(wanted).where : where(),
       fmt::format("`{}{}` takes {}, not {}", name(), suffixes(), wanted == 0 ? "no operands" : list, size()));
}

void Part::reject_suffix(std::string_view suffix) const {
  fail(where_is(suffix), fmt::format("`{}` takes no suffix `{}`", name(), suffix));
}

Location Part::where_is(std::string_view suffix) const {
  Location place = where();
  place.column += static_cast<int>(suffix.data() - name().data());
  return place;
}

}  // namespace twistor::assembly
