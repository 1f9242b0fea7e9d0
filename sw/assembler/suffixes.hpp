#pragma once

#include <array>
#include <initializer_list>
#include <string_view>

#include "assembler/part.hpp"
#include "isa/array_mnemonics.hpp"

namespace twistor::assembly {

// The suffixes of an array instruction, at most one of each group.
class Suffixes {
 public:
  explicit Suffixes(const Part& part);

  [[nodiscard]] bool has(SuffixGroup group) const { return !given(group).text.empty(); }
  [[nodiscard]] Location where(SuffixGroup group) const { return part_.where_is(given(group).text); }

  template <typename Enum>
  [[nodiscard]] Enum get(SuffixGroup group, Enum otherwise) const {
    return has(group) ? static_cast<Enum>(given(group).value) : otherwise;
  }

  void forbid(SuffixGroup group) const;
  void allow_only(std::initializer_list<SuffixGroup> groups) const;

 private:
  struct Given {
    std::string_view text;  // with its dot
    int value = 0;
  };

  [[nodiscard]] const Given& given(SuffixGroup group) const { return given_.at(static_cast<std::size_t>(group)); }

  Part part_;
  std::array<Given, kSuffixGroups> given_{};
};

}  // namespace twistor::assembly
