// Any bytes are refused, or give a program that the disassembler turns into source for the same words and data.
#include "isa/program_image.hpp"

#include <zlib.h>

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "assembler/assembler.hpp"

namespace {

void read_and_reassemble(const std::string& image) {
  twistor::Program program;
  try {
    program = twistor::read_program_image(image);
  } catch (const std::runtime_error&) {
    return;
  }
  const twistor::Program again = twistor::assemble_text(twistor::disassemble(program), {program.geometry});
  if (again.text != program.text || again.data != program.data) std::abort();
  if (twistor::write_program_c(program, "program").empty()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string image(data, data + size);
  read_and_reassemble(image);

  // Again with the right checksum after it, which a mutation would hardly ever find.
  const uLong checksum = crc32_z(0, data, size);
  for (int shift = 0; shift < 32; shift += 8) image.push_back(static_cast<char>(checksum >> shift));
  read_and_reassemble(image);
  return 0;
}
