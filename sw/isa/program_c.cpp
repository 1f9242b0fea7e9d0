// A program as C source for the freestanding driver.
#include <fmt/format.h>

#include <span>
#include <stdexcept>

#include "isa/names.hpp"
#include "isa/program_image.hpp"

namespace twistor {
namespace {

// C has no empty arrays, so an empty one gets a zero that the size beside it leaves out.
template <typename Element>
std::string c_elements(std::span<const Element> elements, std::size_t in_line,
                       fmt::format_string<const Element&> form) {
  std::string text = elements.empty() ? "\n    0," : "";
  for (std::size_t n = 0; n < elements.size(); ++n) {
    text += (n % in_line == 0 ? "\n    " : " ") + fmt::format(form, elements[n]);
  }
  return text;
}

std::string c_macros(const Program& program, std::string_view name) {
  std::string macros;
  for (const auto& [label, address] : program.data_labels) {
    macros += fmt::format("#define {}_label_{} {:#x}U\n", name, label, address);
  }
  for (std::size_t number = 0; number < program.stages.size(); ++number) {
    const std::string& stage = program.stages[number];
    if (is_name(stage)) macros += fmt::format("#define {}_stage_{} {}U\n", name, stage, number);
  }
  return macros.empty() ? macros : "/* Addresses in data memory, and the numbers of the stages. */\n" + macros + "\n";
}

}  // namespace

std::string write_program_c(const Program& program, std::string_view name) {
  if (!is_name(name)) throw std::runtime_error(fmt::format("'{}' is not a name that C accepts", name));
  const auto [side, local, control, data, table] = program.geometry;
  const std::span parts(reinterpret_cast<const std::uint32_t*>(program.text.data()),
                        Word{}.size() * program.text.size());
  return fmt::format(R"(/* A program for twistor_load(), written by the Twistor assembler. */
#include "twistor.h"

{macros}static const uint32_t {name}_text[] = {{{text}
}};

static const uint8_t {name}_data[] = {{{data}
}};

extern const struct twistor_program {name};
const struct twistor_program {name} = {{
    {{{sizes}}}, {name}_text, {words}, {name}_data, {bytes},
}};
)",
                     fmt::arg("macros", c_macros(program, name)), fmt::arg("name", name),
                     fmt::arg("text", c_elements(parts, Word{}.size(), "{:#010x}U,")),
                     fmt::arg("data", c_elements(std::span(program.data), 16, "{:#04x},")),
                     fmt::arg("sizes", fmt::join(std::array{side, local, control, data, table}, ", ")),
                     fmt::arg("words", program.text.size()), fmt::arg("bytes", program.data.size()));
}

}  // namespace twistor
