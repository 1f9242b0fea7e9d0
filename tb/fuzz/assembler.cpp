// Any text is refused with an AssemblyError, or gives a program that survives its image and the disassembler.
#include "assembler/assembler.hpp"

#include <cstdint>
#include <cstdlib>

#include "isa/program_image.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // Without an include path no file is read. A small budget keeps runaway inputs short.
  const twistor::AssemblerOptions options{.geometry = {.control_words = 64, .data_bytes = 256}, .step_limit = 100'000};
  twistor::Program program;
  try {
    twistor::AssemblyReport report;
    program = twistor::assemble_text({reinterpret_cast<const char*>(data), size}, options, &report);
  } catch (const twistor::AssemblyError&) {
    return 0;
  }
  const twistor::Program read = twistor::read_program_image(twistor::write_program_image(program));
  const twistor::Program again = twistor::assemble_text(twistor::disassemble(read), {program.geometry});
  if (again.text != program.text || again.data != program.data) std::abort();
  return 0;
}
