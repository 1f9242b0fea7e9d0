// Parameters, records, linking, and constants from outside.
#include "bench.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kCounter = R"(
STEP = 3                                    # of the count
.export STEP
.record point                               # a place
    u32 address
    i16 x                                   # pixels
    u8 flags(2)
.endrecord
.parameters
    u32 count = 10
    u16 spare
.endparameters
.procedure main
    sw lw(count) + STEP, count
.endprocedure
)";

TEST_CASE_METHOD(Scratch, "The header has the program's declarations, with their comments") {
  write("counter.s", std::string(kCounter));
  const std::string header = c_header(interface_of(path("counter.s")), "counter");
  CHECK_THAT(header,
             ContainsSubstring("#define COUNTER_STEP 3 /* of the count */\n#define COUNTER_PARAMETERS_ADDRESS 0 "));
  CHECK_THAT(header, ContainsSubstring("struct counter_point { /* a place */\n  uint32_t address;\n  int16_t x; /* "
                                       "pixels */\n  uint8_t flags[2];\n};"));
  CHECK_THAT(header, ContainsSubstring("struct counter_parameters {\n  uint32_t count;\n  uint16_t spare;\n};"));
  CHECK(assemble_file(path("counter.s")).data == std::vector<std::uint8_t>{10, 0, 0, 0, 0, 0, 0, 0});
}

TEST_CASE_METHOD(Scratch, "Linked programs are resident together, each with its own names") {
  write("counter.s", std::string(kCounter));
  const std::string source = R"(
      .link first, "counter.s"
      .link second, "counter.s"
      STEP = 100
      .procedure main
          call first.main
          call second.main
          call first.main
          report lw(first.count)
          report lw(second.count)
          report STEP + first.point.x + first.point.BYTES
      .endprocedure)";
  CHECK(reports_of(source, {.include_path = {path("")}}) == Numbers{16, 13, 110});
  CHECK(reports_of(source, {.include_path = {path("")}, .defines = {{"second.STEP", 5}, {"STEP", 0}}}) ==
        Numbers{16, 15, 10});
  const Program program = assemble_text(".link first, \"counter.s\"\n.procedure main\ncall first.main\n.endprocedure",
                                        {.include_path = {path("")}});
  CHECK(program.data_labels.at("first_count") == 0);
  CHECK(program.text_labels.at("first_main") > program.text_labels.at("main"));
}

TEST_CASE("A constant from outside replaces the source's or stands in for it, and a misspelt one is refused") {
  const auto word_with = [](const std::string& source, const std::string& name) {
    return assemble_text(source, {.defines = {{name, 7}}}).data.at(0);
  };
  CHECK(word_with(".data\n.byte TAPS\nTAPS = 5", "TAPS") == 7);
  CHECK(word_with(".data\n.byte TAPS", "TAPS") == 7);
  CHECK_THROWS_WITH(word_with(".data\n.byte TAPS\nTAPS = 5", "TAP"), ContainsSubstring("no such constant"));
  CHECK_THROWS_WITH(word_with(".data\n.byte SIDE", "SIDE"), ContainsSubstring("predefined"));
}

TEST_CASE("A record that C would pad is refused") {
  CHECK_THROWS_WITH(assemble_text(".record r\nu16 a\nu32 b\n.endrecord"), ContainsSubstring("misaligned, at byte 2"));
  CHECK_THROWS_WITH(assemble_text(".record r\nu32 a\nu16 b\n.endrecord"), ContainsSubstring("multiple of 4"));
  CHECK_THROWS_WITH(assemble_text(".record r\nfloat a\n.endrecord"), ContainsSubstring("a field's type"));
}

}  // namespace
}  // namespace twistor::test
