// Programs as images, as C, and as source again.
#include <fmt/format.h>
#include <zlib.h>

#include <string>

#include "assembler/assembler.hpp"
#include "isa/builtin.hpp"
#include "isa/program_image.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor {
namespace {

using Catch::Matchers::ContainsSubstring;

Program sample_program() {
  return assemble_text(R"(
      .routine main
        stage setup
        again: vmov v1, id || bnez $t0, again
        stage work
        halt
      .endroutine
      .data
      width: .word 640
      buffer: .space 40
      .byte 1, 2, 3
      end:)",
                       {{4, 512, 100, 64, 256}});
}

void put_number(std::string& image, std::size_t offset, std::uint64_t value) {
  for (std::size_t i = 0; i < 4; ++i) image.at(offset + i) = static_cast<char>(value >> (8 * i));
}

// As a faulty writer would make it: with a checksum that fits.
std::string sample_with(std::size_t offset, std::uint32_t value) {
  std::string image = write_program_image(sample_program());
  put_number(image, offset, value);
  put_number(image, image.size() - 4, crc32_z(0, reinterpret_cast<const Bytef*>(image.data()), image.size() - 4));
  return image;
}

void check_same_contents(const Program& found, const Program& expected) {
  CHECK(found.geometry == expected.geometry);
  CHECK(found.text == expected.text);
  CHECK(found.data == expected.data);
  CHECK(found.data_labels == expected.data_labels);
  CHECK(found.stages == expected.stages);
}

TEST_CASE("An image holds the whole program") {
  const Program program = sample_program();
  const Program read = read_program_image(write_program_image(program));
  check_same_contents(read, program);
  CHECK(read.text_labels == program.text_labels);
  REQUIRE(read.lines.size() == 4);
  CHECK(read.lines[3].file == "<text>");
  CHECK(read.lines[3].line == 6);
  CHECK(read.lines[3].routine == "main");
}

TEST_CASE("An image has the manual's layout") {
  Program program;
  program.text = {{1, 2, 3, 4, 5}};
  program.data = {6, 0, 0, 0};
  const std::string image = write_program_image(program);
  std::string expected = "\x89TWISTOR";
  for (const int number : {2, 2, 8, 2048, 4096, 16384, 1024, 1, 1, 2, 3, 4, 5, 4, 6, 0, 0, 0, 0, 0, 0}) {
    expected.append(4, '\0');
    put_number(expected, expected.size() - 4, static_cast<std::uint64_t>(number));
  }
  CHECK(image.substr(0, image.size() - 4) == expected);
}

TEST_CASE("A damaged image is refused") {
  const std::string image = write_program_image(sample_program());
  for (std::size_t offset = 0; offset < image.size(); ++offset) {
    std::string changed = image;
    changed[offset] ^= 0x10;
    CHECK_THROWS_WITH(read_program_image(changed), ContainsSubstring("program image"));
    CHECK_THROWS_WITH(read_program_image(image.substr(0, offset)), ContainsSubstring("program image"));
  }
  CHECK_THROWS_WITH(read_program_image(image + "x"), ContainsSubstring("damaged"));
  CHECK_THROWS_WITH(read_program_image("halt\n"), "this is not a Twistor program image");
  CHECK_THROWS_WITH(read_program_image(sample_with(16, 0)), ContainsSubstring("SIDE is 0"));
  CHECK_THROWS_WITH(read_program_image(sample_with(36, 0xffffffff)), ContainsSubstring("the number of words"));
  CHECK_THROWS_WITH(read_program_image(sample_with(36, 100)), ContainsSubstring("ends too early"));
  CHECK_THROWS_WITH(read_program_image(sample_with(image.size() - 12, 9)),
                    ContainsSubstring("unknown file or routine"));
}

TEST_CASE("An image of another version says so") {
  CHECK_THROWS_WITH(read_program_image(sample_with(8, 3)),
                    ContainsSubstring("version 3 of the file format") && ContainsSubstring("newer Twistor"));
  CHECK_THROWS_WITH(read_program_image(sample_with(12, 0)),
                    ContainsSubstring("version 0 of the instruction set") && ContainsSubstring("assemble it again"));
}

TEST_CASE("A disassembled program has the same data, labels and stages") {
  const Program program = sample_program();
  const Program again = assemble_text(disassemble(program), {program.geometry});
  check_same_contents(again, program);
  CHECK(again.text_labels == std::map<std::string, std::uint32_t>{{"main", 0}, {"at_0004", 4}});
  CHECK_THROWS_WITH(assemble_text(disassemble(program)), ContainsSubstring("assembled for a side of 4"));
}

TEST_CASE("A program as C compiles against the driver") {
  const Program program = sample_program();
  const test::Scratch scratch;
  scratch.write("sample.c", write_program_c(program, "sample"));
  scratch.write("empty.c", write_program_c({}, "empty"));
  scratch.write("main.c", R"(#include <stdio.h>
#include "empty.c"
#include "sample.c"
int main(void) {
  const struct twistor_geometry* g = &sample.geometry;
  printf("%u %u %u %u %u, ", g->side, g->local_words, g->control_words, g->data_bytes, g->table_words);
  printf("%u %u %u, %u %u, ", sample.text_words, sample.text[6], sample.text[15], sample.data_bytes, sample.data[46]);
  printf("%u %u, %u %u", sample_label_buffer, sample_stage_work, empty.text_words, empty.data_bytes);
}
)");
  CHECK(scratch.output("cc -std=c99 -Wall -Wextra -pedantic -Werror -I '" + test::source_dir() +
                       "/sw/driver' main.c && ./a.out") ==
        fmt::format("4 512 100 64 256, 4 {} 13, 47 3, 4 1, 0 0", program.text[1][1]));
  CHECK_THROWS_WITH(write_program_c(program, "my-program"), ContainsSubstring("not a name"));
}

TEST_CASE("The built-in programs are those of asm/") {
  CHECK(built_geometry().side == TWISTOR_SIDE);
  CHECK_THROWS_WITH(builtin_program("absent"), ContainsSubstring("no built-in program 'absent'"));
  const std::filesystem::path folder = test::source_dir() + "/asm";
  std::error_code no_programs;
  for (const auto& entry : std::filesystem::directory_iterator(folder, no_programs)) {
    if (!std::filesystem::exists(entry.path() / "main.s")) continue;
    INFO(entry.path());
    const Program program = builtin_program(entry.path().filename().string());
    check_same_contents(program, assemble_file(entry.path() / "main.s", {built_geometry(), {folder}}));
    check_same_contents(assemble_text(disassemble(program), {program.geometry}), program);
  }
}

}  // namespace
}  // namespace twistor
