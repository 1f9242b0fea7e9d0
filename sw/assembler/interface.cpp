#include "assembler/interface.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

constexpr auto kFieldTypes = std::to_array<FieldType>({{"u8", "uint8_t", 1},
                                                       {"i8", "int8_t", 1},
                                                       {"u16", "uint16_t", 2},
                                                       {"i16", "int16_t", 2},
                                                       {"u32", "uint32_t", 4},
                                                       {"i32", "int32_t", 4},
                                                       {"u64", "uint64_t", 8},
                                                       {"i64", "int64_t", 8}});

std::string upper_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return text;
}

std::string c_comment(std::string text) {
  for (std::size_t at = 0; (at = text.find("*/")) != std::string::npos;) text[at] = '.';
  return text.empty() ? text : fmt::format(" /* {} */", text);
}

}  // namespace

const FieldType* find_field_type(std::string_view name) { return find_named(kFieldTypes, name); }

std::string flat_name(std::string path) {
  std::ranges::replace(path, '.', '_');
  return path;
}

std::string c_header(const Interface& interface, std::string_view prefix) {
  const std::string macro = upper_case(std::string(prefix));
  std::string text = fmt::format(R"(/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef {0}_LAYOUT_H
#define {0}_LAYOUT_H

#include <stdint.h>

)",
                                 macro);
  for (const auto& [name, value, comment] : interface.constants) {
    const std::string number = fmt::format("{}", value);
    text += fmt::format("#define {}_{} {}{}\n", macro, upper_case(name),
                        value < 0 ? fmt::format("({})", number) : number, c_comment(comment));
  }
  for (const Layout& layout : interface.layouts) {
    text += fmt::format("\nstruct {}_{} {{{}\n", prefix, layout.name, c_comment(layout.comment));
    for (const auto& [name, type, count, comment] : layout.fields) {
      text += fmt::format("  {} {}{};{}\n", type->c_name, name, count ? fmt::format("[{}]", *count) : "",
                          c_comment(comment));
    }
    text += "};\n";
  }
  return text + "\n#endif\n";
}

}  // namespace twistor::assembly
