// Writes a sweep as one procedure, around the walk of lib/stencil.s.
#pragma once

#include <fmt/format.h>

#include <string>

#include "kernel/tiling.hpp"

namespace twistor::kernel {

struct Text {
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    append(format, fmt::make_format_args(arguments...));
  }
  void append(fmt::string_view format, fmt::format_args arguments) { text += fmt::vformat(format, arguments) + '\n'; }

  std::string text;
};

// Fit for a comment.
std::string on_one_line(std::string text);
std::string short_line(const Node& node);

// The label of each constant table's entries, which the program declares once.
using TableLabels = std::map<std::vector<std::uint16_t>, std::string>;

// The procedure's body. Histograms add up at the label `counts`, which needs as many words as they have bins.
std::string sweep_body(const Schedule& schedule, bool serves_any_size, TableLabels& tables);

}  // namespace twistor::kernel
