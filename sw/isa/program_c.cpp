// A program as C source for the freestanding driver.
#include <fmt/format.h>

#include <stdexcept>

#include "isa/names.hpp"
#include "isa/program_image.hpp"

namespace twistor {
namespace {

constexpr std::size_t kCBytesPerLine = 16;

// C has no empty arrays, so an empty one gets a zero that the size beside it leaves out.
std::string c_array(std::string_view type, const std::string& name, const std::string& elements) {
  return fmt::format("static const {} {}[] = {{{}\n}};\n\n", type, name, elements.empty() ? "\n    0," : elements);
}

std::string c_text(const Program& program) {
  std::string elements;
  for (const Word& word : program.text) {
    elements += "\n   ";
    for (const std::uint32_t part : word) elements += fmt::format(" {:#010x}U,", part);
  }
  return elements;
}

std::string c_data(const Program& program) {
  std::string elements;
  for (std::size_t i = 0; i < program.data.size(); ++i) {
    elements += fmt::format("{} {:#04x},", i % kCBytesPerLine == 0 ? "\n   " : "", program.data[i]);
  }
  return elements;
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
  const Geometry& sizes = program.geometry;
  return fmt::format(R"(/* A program for twistor_load(), written by the Twistor assembler. */
#include "twistor.h"

{macros}{text}{data}extern const struct twistor_program {name};
const struct twistor_program {name} = {{
    {{{side}, {local}, {control}, {bytes}, {table}}}, {name}_text, {words}, {name}_data, {size},
}};
)",
                     fmt::arg("macros", c_macros(program, name)), fmt::arg("name", name),
                     fmt::arg("text", c_array("uint32_t", fmt::format("{}_text", name), c_text(program))),
                     fmt::arg("data", c_array("uint8_t", fmt::format("{}_data", name), c_data(program))),
                     fmt::arg("side", sizes.side), fmt::arg("local", sizes.local_words),
                     fmt::arg("control", sizes.control_words), fmt::arg("bytes", sizes.data_bytes),
                     fmt::arg("table", sizes.table_words), fmt::arg("words", program.text.size()),
                     fmt::arg("size", program.data.size()));
}

}  // namespace twistor
