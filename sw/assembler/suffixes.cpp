#include "assembler/suffixes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/names.hpp"

namespace twistor::assembly {

Suffixes::Suffixes(const Part& part) : part_(part) {
  for (std::string_view rest = part.suffixes(); !rest.empty();) {
    const std::string_view text = rest.substr(0, rest.find('.', 1));
    rest.remove_prefix(text.size());
    const ArraySuffix* suffix = find_named(kArraySuffixes, text.substr(1));
    if (suffix == nullptr) part.reject_suffix(text);
    Given& slot = given_.at(static_cast<std::size_t>(suffix->group));
    if (!slot.text.empty()) fail(part.where_is(text), fmt::format("`{}` cannot go with `{}`", text, slot.text));
    slot = {text, suffix->value};
  }
}

void Suffixes::forbid(SuffixGroup group) const {
  if (has(group)) part_.reject_suffix(given(group).text);
}

void Suffixes::allow_only(std::initializer_list<SuffixGroup> groups) const {
  for (std::size_t index = 0; index < kSuffixGroups; ++index) {
    const auto group = static_cast<SuffixGroup>(index);
    if (std::ranges::count(groups, group) == 0) forbid(group);
  }
}

}  // namespace twistor::assembly
