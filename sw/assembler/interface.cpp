#include "assembler/interface.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

std::string c_comment(std::string text) {
  for (std::size_t at = 0; (at = text.find("*/")) != std::string::npos;) text[at] = '.';
  return text.empty() ? text : fmt::format(" /* {} */", text);
}

}  // namespace

std::string flat_name(std::string path) {
  std::ranges::replace(path, '.', '_');
  return path;
}

std::string c_header(const Interface& interface, std::string_view prefix) {
  const std::string macro = upper_case(prefix);
  std::string text = fmt::format(R"(/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef {0}_LAYOUT_H
#define {0}_LAYOUT_H

#include {1}

)",
                                 macro, interface.signature.empty() ? "<stdint.h>" : "\"twistor_jobs.h\"");
  for (const auto& [name, value, comment] : interface.constants) {
    const std::string number = fmt::format("{}", value);
    text += fmt::format("#define {}_{} {}{}\n", macro, upper_case(name),
                        value < 0 ? fmt::format("({})", number) : number, c_comment(comment));
  }
  for (const Layout& layout : interface.layouts) text += c_struct(layout, prefix);
  if (!interface.signature.empty())
    text += "\n/* NOLINTBEGIN: this is C */" + c_functions(interface, prefix) + "/* NOLINTEND */\n";
  return text + "\n#endif\n";
}

std::string c_struct(const Layout& layout, std::string_view prefix) {
  std::string text = fmt::format("\nstruct {}_{} {{{}\n", prefix, layout.name, c_comment(layout.comment));
  for (const auto& [name, type, count, comment] : layout.fields) {
    text +=
        fmt::format("  {} {}{};{}\n", type->c_name, name, count ? fmt::format("[{}]", *count) : "", c_comment(comment));
  }
  return text + "};\n";
}

}  // namespace twistor::assembly
