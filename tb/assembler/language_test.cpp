// The language of docs/program/assembler.md. Most cases pair a source with the plain one that it must equal.
#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <vector>

#include "assembler/assembler.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Labels = std::map<std::string, std::uint32_t>;

void check_same(const std::string& source, const std::string& plain) {
  INFO(source);
  const Program expected = assemble_text(plain);
  REQUIRE_FALSE(expected.text.empty());
  CHECK(assemble_text(source).text == expected.text);
}

std::int32_t value_of(const std::string& expression, const std::string& definitions = "") {
  const Bytes data = assemble_text(definitions + "\n.data\n.word " + expression).data;
  return data.at(0) | data.at(1) << 8 | data.at(2) << 16 | data.at(3) << 24;
}

TEST_CASE("Expressions have the manual's operators, precedence and functions") {
  // clang-format off
  const std::vector<std::pair<std::string, int>> cases = {
      {"0x1F + 0b101 + 1e2 + 25e-1 * 2 + .5 * 4", 143}, {"0xe+1", 15},
      {"1 + 2 * 3", 7}, {"(1 + 2) * 3", 9}, {"10 - 3 - 2", 5}, {"7 / 2 * 2", 7}, {"- -3", 3}, {"~5", -6},
      {"7 // 2", 3}, {"-7 // 2", -4}, {"-7 % 3", 2}, {"7 % -3", -2}, {"-7 >> 1", -4}, {"1 << 2 + 1", 8},
      {"6 & 3 << 1", 6}, {"1 ^ 3 & 2", 3}, {"1 | 3 ^ 1", 3}, {"2 | 1 == 3", 1}, {"(1 << 40) >> 38", 4},
      {"(1 < 2) + (2 <= 2) + (3 > 2) + (3 >= 3) + (1 != 2)", 5}, {"(2 < 2) + (3 <= 2) + (2 > 2) + (2 >= 3)", 0},
      {"not 1 == 2", 1}, {"not 0 and 0", 0}, {"1 or 0 and 0", 1}, {"2 and 3", 1}, {"0 ? 1 : 0 ? 2 : 3", 3},
      {"1 ? 5 : 1 / 0", 5}, {"0 and missing", 0}, {"1 or missing", 1},
      {"round(2.5)", 3}, {"round(-2.5)", -3}, {"floor(-0.5)", -1}, {"ceil(0.5)", 1}, {"abs(-4)", 4},
      {"min(3, 1, 2)", 1}, {"max(3, 4)", 4}, {"sqrt(49)", 7}, {"round(1000 * exp(1))", 2718}, {"log2(1024)", 10},
      {"pow(3, 4)", 81}, {"round(100 * sin(PI / 6))", 50}, {"round(100 * cos(PI / 3))", 50},
      {"round(atan2(1, -1) * 180 / PI)", 135}, {"round(atan2(-0, -1))", 3},
      {"series(k, 1, 4, k * k)", 14}, {"series(k, 3, 3, missing)", 0}, {"series(i, 0, 4, series(j, 0, i, j))", 4},
      {"left == left", 1}, {"left == right", 0}, {"v3 != v(3)", 0}, {"v3 == 3", 0}, {"$s1 == $17", 1},
      {"[$s1 + 2] == [1 + $s1 + 1]", 1}, {"[2] == 2", 0}, {"0xffffffff", -1},
  };
  // clang-format on
  for (const auto& [expression, expected] : cases) {
    INFO(expression);
    CHECK(value_of(expression) == expected);
  }
}

TEST_CASE("The geometry is predefined") {
  const Geometry geometry{4, 512, 100, 64, 256};
  const Program program =
      assemble_text(".data\n.half SIDE, PES, LOCAL_WORDS, CONTROL_WORDS, DATA_BYTES, TABLE_WORDS", {geometry});
  CHECK(program.geometry == geometry);
  CHECK(program.data == Bytes{4, 0, 16, 0, 0, 2, 100, 0, 64, 0, 0, 1});
}

TEST_CASE("Functions recurse, return any value, and see the names around their definition") {
  CHECK(value_of("fib(40)", ".function fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)") == 102334155);
  CHECK(value_of("count(500)", ".function count(n) = n == 0 ? 0 : 1 + count(n - 1)") == 500);
  CHECK(value_of("f(5)", "k = 1\n.function g() = k\n.function f(k) = 10 * k + g()") == 51);
  check_same(R"(.function ring(n) = n > 3 ? ring(n - 4) : v(8 + n)
                .function cell(row, n) = n == 0 ? row : cell([row + 16], n - 1)
                vadd ring(6), cell([$s2], 3), [cell([1], 1) + ring(0)])",
             "vadd v10, [$s2 + 48], [17 + v8]");
  check_same(R"(.macro scaled n
                  .function times(k) = n * k
                  li $t0, times(2)
                .endmacro
                scaled 3
                scaled 4)",
             "li $t0, 6\nli $t0, 8");
}

TEST_CASE("Memory operands are values") {
  check_same("row = [$s1 + 12]\nvmov v1, [row + 3 + v2]", "vmov v1, [$s1 + 15 + v2]");
  check_same("far = [$s1 + 5000]\nvmov v1, [far - (4000 + 2 * 4)]", "vmov v1, [$s1 + 992]");
  check_same("vmov v1, [$zero + 4 + v0]", "vmov v1, [4]");
  check_same(R"(.macro copy to, from
                  vmov to, from
                .endmacro
                both = v2:[$s3 - 1]
                copy [7 + v1], [$s7]
                copy both, 1 ? v4 : [0])",
             "vmov [v1 + 7], [$s7 + 0]\nvmov v2:[$s3 - 1], v4");
}

TEST_CASE("Labels, constants, functions and macros may be used before their definition") {
  check_same(
      "b end\nli $t0, twice(a)\nlate 3\nend:\na = b + 1\nb = end\n.function twice(x) = 2 * x\n"
      ".macro late n\nli $t1, n\n.endmacro",
      "b 12\nli $t0, 26\nli $t1, 3");
  SECTION("even where they decide how long the code is") {
    check_same("li $t0, end + BIG\n.for k, 0, N\nnop\n.endfor\n.if N > 1\nhalt\n.endif\nend:\nBIG = 0x10000\nN = 2",
               "lui $t0, 1\nori $t0, $t0, 20\nnop\nnop\nhalt");
  }
  SECTION("and a later inner name hides an earlier outer one") {
    check_same("done: nop\n.scope\nb done\nnop\ndone: halt\n.endscope\nb done\nnop", "nop\nb 12\nnop\nhalt\nb 0\nnop");
  }
  SECTION("and a branch that is not taken in the end leaves nothing behind") {
    check_same("x = 1\n.scope\n.if x\ny = 5\n.assert 0\n.endif\nx = 0\nli $t0, y\n.endscope\ny = 7", "li $t0, 7");
  }
}

TEST_CASE("Macros, loops and conditions nest, each with its own names") {
  check_same(R"(.macro step dir, n
                  .for k, 0, n
                    .if dir == left
                      amount = k + bias
                    .elif k == 1
                      amount = 100
                    .else
                      amount = -1
                    .endif
                    here: vmul v(k + 1), dir, amount || li $t0, here
                  .endfor
                .endmacro
                .for bias, 10, 12
                  step bias == 10 ? left : up, 2
                .endfor
                .for never, 3, 0
                  halt
                .endfor)",
             R"(vmul v1, left, 10 || li $t0, 0
                vmul v2, left, 11 || li $t0, 4
                vmul v1, up, -1 || li $t0, 8
                vmul v2, up, 100 || li $t0, 12)");
  check_same(".macro down_from n\n.if n > 0\nli $t0, n\ndown_from n - 1\n.endif\n.endmacro\ndown_from 2",
             "li $t0, 2\nli $t0, 1");
  check_same("x = 1\n.scope\nx = x + 1\nli $t0, x\n.endscope\nli $t0, x", "li $t0, 2\nli $t0, 1");
}

TEST_CASE("Scalar loads and stores take offset(base) or an address") {
  const std::string names = "table = 8\nbase = $t1\n.function field(n) = 4 * n\n";
  for (const char* address :
       {"table($t1)", "2 * table - table(base)", "(4 + 4)(base)", "field(2)($t1)", "-(-8)($t1)"}) {
    check_same(names + "lw $t0, " + address + " || vmov v1, 0", "lw $t0, 8($t1) || vmov v1, 0");
  }
  for (const char* address : {"table", "field(2)", "4 + field(1)", "(4 + field(1))", "max(8, 1)", "abs(-8)"}) {
    check_same(names + "sw $t0, " + address, "sw $t0, 8($zero)");
  }
  check_same("lb $t0, ($t1)", "lb $t0, 0($t1)");
}

TEST_CASE("Data is little-endian, and the host sees the outermost labels") {
  const Program program = assemble_text(R"(.data
      flag: .byte 255
      .align 4
      pointer: .word squares
      squares:
      .for k, 1, 4
        inner: .half -k * k
      .endfor
      .space 2
      .text
      nop
      .routine main
        local: halt
      .endroutine)");
  CHECK(program.data == Bytes{255, 0, 0, 0, 8, 0, 0, 0, 0xff, 0xff, 0xfc, 0xff, 0xf7, 0xff, 0, 0});
  CHECK(program.data_labels == Labels{{"flag", 0}, {"pointer", 4}, {"squares", 8}});
  CHECK(program.text_labels == Labels{{"main", 4}});
  REQUIRE(program.lines.size() == 2);
  CHECK(program.lines[0].routine.empty());
  CHECK(program.lines[1].routine == "main");
  CHECK(program.lines[1].line == 13);
}

TEST_CASE("Stages are numbered as their names first appear") {
  const std::string source = "stage blur\nstage columns\nstage blur";
  CHECK(assemble_text(source).stages == std::vector<std::string>{"blur", "columns"});
  check_same(source, "stage 0\nstage 1\nstage 0");
}

TEST_CASE("Comments, blank lines and line ends do not matter") {
  check_same("\xef\xbb\xbf# caf\xc3\xa9\r\n\r\n\tone: two:\tli $t0, 1#x\r\n.assert 1, \"a # b\"", "li $t0, 1");
  check_same("# a comment\rli $t0, 1\r", "li $t0, 1");
  CHECK(assemble_text("").text.empty());
}

TEST_CASE("Includes are found beside the file and then along the path, and read once") {
  const test::Scratch scratch;
  std::filesystem::create_directories(scratch.path("lib"));
  std::filesystem::create_directories(scratch.path("app"));
  scratch.write("app/main.s",
                ".data\n.include \"near.inc\"\n.byte 2\n.include \"far.inc\"\n.include \"../lib/far.inc\"\n"
                ".if 0\n.include \"absent.inc\"\n.endif\n");
  scratch.write("app/near.inc", "li $t0, 1\n.data\n.byte 1\n.text\n.include \"main.s\"\n");
  scratch.write("lib/near.inc", "halt\n");
  scratch.write("lib/far.inc", "\nli $t0, 2\n");

  AssemblyReport report;
  const Program program = assemble_file(scratch.path("app/main.s"), {{}, {scratch.path("lib")}}, &report);
  CHECK(program.text == assemble_text("li $t0, 1\nli $t0, 2").text);
  CHECK(program.data == Bytes{1, 2});
  CHECK(program.lines.at(1).file == scratch.path("lib/far.inc"));
  CHECK(program.lines.at(1).line == 2);
  CHECK(report.files ==
        std::vector{scratch.path("app/main.s"), scratch.path("app/near.inc"), scratch.path("lib/far.inc")});
}

TEST_CASE("The listing has the address, the bits and the source") {
  AssemblyReport report;
  assemble_text("start:\nbig: li $t0, 0x12345678\n.data\n.half 1, 2\n.space 9\nend:", {}, &report);
  const auto row = [](const char* address, const char* bits, int line, const char* source) {
    return fmt::format("{}  {:<44}  <text>:{:<21} {}\n", address, bits, line, source);
  };
  CHECK(report.listing ==
        row("T 00000", "", 1, "start:") +
            row("T 00000", "3c081234 00000000 00000000 00000000 00000000", 2, "big: li $t0, 0x12345678") +
            "T 00004  35085678 00000000 00000000 00000000 00000000\n" + row("D 00000", "01 00 02 00", 4, ".half 1, 2") +
            row("D 00004", "", 5, ".space 9") + row("D 0000d", "", 6, "end:"));
}

TEST_CASE("The manual's example assembles") {
  const test::Scratch scratch;
  std::filesystem::create_directories(scratch.path("lib"));
  scratch.write("lib/example.inc", "");
  scratch.output("awk '/^```/ { if (n++) exit; next } n' '" + test::source_dir() +
                 "/docs/program/assembler.md' > example.s");
  const Program program = assemble_file(scratch.path("example.s"));
  REQUIRE(program.text.size() == 9);
  CHECK(program.text[2] == assemble_text("vadd.mac.u.m v3, [$s1 - 1], [$s1 + 1], 155").text[0]);
}

}  // namespace
}  // namespace twistor
