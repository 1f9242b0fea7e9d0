// What docs/program/procedures.md promises, against known answers.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench.hpp"
#include "device/processor.hpp"
#include "files/input.hpp"
#include "iss/iss_device.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("Scalar expressions compute what they do on numbers") {
  for (const auto& [a, b] : {std::pair{-77, 5}, {100000, 8}, {3, 3}, {0, 1}}) {
    for (const std::string_view expression :
         {"a + b",  "a - b",       "70000 - a",    "a + 70000", "a * b",     "a * 8",
          "a * -3", "a // 4",      "a // 3",       "a % 3",     "a // b",    "a % b",
          "a % 16", "abs(a) // b", "abs(a) % b",   "a & b",     "a & -4",    "a | 0x12345",
          "a ^ b",  "~a",          "-a",           "a << b",    "a >> b",    "a >> 1",
          "1 << b", "a < b",       "a <= b",       "a == b",    "a != 3",    "a > 3",
          "a >= 3", "min(a, b)",   "max(a, b, 4)", "max(a, 0)", "min(a, 0)", "(a + 1) * (b + 2)"}) {
      CAPTURE(a, b, expression);
      const Numbers both = reports_of_main(fmt::format(
          ".scope\na = {0}\nb = {1}\nreport {2}\n.endscope\n.scalar a, b\nset a, {0}\nset b, {1}\nreport {2}", a, b,
          expression));
      CHECK(both.at(0) == both.at(1));
    }
  }
}

TEST_CASE("Every comparison branches both ways, with a scalar or a number on either side") {
  const Numbers expected = {0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1};
  for (const int b : {0, 7, 32767, 100000}) {
    for (const std::string_view operands : {"x {} y", "x {} B", "A {} y", "A {} B"}) {
      std::string body = fmt::format(".scalar x, y\nB = {}\nset y, B\n", b);
      for (const std::string_view sign : {"==", "!=", "<", "<=", ">", ">="}) {
        body += fmt::format(".for A, B - 1, B + 2\nset x, A\nif {}\nreport 1\nelse\nreport 0\nend\n.endfor\n",
                            fmt::format(fmt::runtime(operands), sign));
      }
      CAPTURE(b, operands);
      CHECK(reports_of_main(body) == expected);
    }
  }
}

TEST_CASE("A rare branch does what any other does, but is quicker when it is not taken") {
  const auto loop = [](std::string_view opener) {
    return fmt::format(
        "for i, 0, 6\n{0} i & 1\n{0} i == 3 or i == 9\nnext\nend\nrepeat i\nreport 7\nend\nelif i == 4\nexit\nelse\n"
        "report -1\nend\nreport i\nend\n{0} 0\nreport 8\nend\n{0} 1\nreturn\nend\nreport 9",
        opener);
  };
  CHECK(reports_of_main(loop("if")) == Numbers{-1, 0, 7, 1, -1, 2});
  CHECK(reports_of_main(loop("if.rare")) == Numbers{-1, 0, 7, 1, -1, 2});

  const auto cycles = [](std::string_view opener) {
    IssDevice device;
    Processor processor(device);
    processor.load(assemble_text(
        fmt::format(".procedure main\nfor i, 0, 100\n{} i < 0\nvmov [0], 1\nend\nend\n.endprocedure", opener)));
    return processor.run().cycles;
  };
  CHECK(cycles("if") - cycles("if.rare") == 300);
}

TEST_CASE("Branches and loops go where they say") {
  CHECK(reports_of_main("for i, 0, 6\nif i == 1 or i == 4\nreport -1\nelif not i < 3 and i != 5\nreport "
                        "-2\nelse\nreport i\nend\nend") == Numbers{0, -1, 2, -2, -1, 5});
  CHECK(reports_of_main("for i, 0, 9\nif i & 1\nnext\nend\nif i == 6\nexit\nend\nreport i\nend") == Numbers{0, 2, 4});
  CHECK(reports_of_main(".scalar n\nset n, 3\nwhile n\nreport n\nset n, n - 1\nend\nwhile n\nreport 9\nend") ==
        Numbers{3, 2, 1});
  CHECK(reports_of_main(".scalar n\nset n, 5\ndo\nhalf = n >> 1\nreport n\nset n, half\nuntil half == 0") ==
        Numbers{5, 2, 1});
  CHECK(reports_of_main(".scalar n\nset n, 7\nfor i, -2, n, 3\nreport i\nend\nfor i, n, 2\nreport 9\nend\nfor i, n, 3 "
                        "* n, n\nreport i\nend") == Numbers{-2, 1, 4, 7, 14});
  CHECK(reports_of_main(".scalar n\nset n, 2\nrepeat n\nrepeat n\nreport n\nset n, n + 1\nend\nend") ==
        Numbers{2, 3, 4, 5, 6, 7});
  CHECK(reports_of_main("repeat 0\nreport 1\nend\nrepeat 3\nend\nreport 2\nreturn\nreport 3") == Numbers{2});
}

TEST_CASE("Calls copy arguments and results, and leave the caller's values alone") {
  CHECK(reports_of(R"(
      .scalar calls
      .procedure swap(vector pair(2), scalar a, b) -> vector turned(2), scalar c, d
          call count
          vmov turned(0), pair(1)
          vmov turned(1), pair(0)
          set c, b
          set d, a
          set a, 0
      .endprocedure
      .procedure count
          set calls, calls + 1
      .endprocedure
      .procedure main
          .vector both(2)
          .scalar x, y
          set calls, 0
          set x, 10
          vmov [3], 40
          call both, y, $zero, swap([3], id, x, x + 1)
          call both, x, y, swap(both, x, y)
          report_pe both(0), 5
          report_pe both(1), 5
          report x
          report y
          report calls
      .endprocedure)") == Numbers{40, 5, 11, 10, 2});
}

TEST_CASE("Where the assembler decides, `==` asks whether two scalars are the same one") {
  CHECK(reports_of_main(".scalar a, b\nset a, 1\nset b, 1\n.function same(x) = x == a\n"
                        ".if same(b)\nreport 5\n.endif\nreport same(b)\n.if same(a)\nreport 7\n.endif") ==
        Numbers{1, 7});
}

TEST_CASE("Calls nest in expressions") {
  CHECK(reports_of(".procedure less(scalar a, b) -> scalar c\nset c, a - b\n.endprocedure\n"
                   ".procedure main\nreport less(less(50, 8), less(5, 3)) + 100 * less(4, 1)\n.endprocedure") ==
        Numbers{340});
}

TEST_CASE("Operands count from left to right, and a result may be dropped") {
  CHECK(reports_of(".scalar g\n.procedure bump -> scalar none\nset g, g + 100\nset none, 0\n.endprocedure\n"
                   ".procedure first(scalar a, b) -> scalar c, vector d\nset c, a\nvmov d, b\n.endprocedure\n"
                   ".procedure main\n.scalar x\nset g, 1\nreport g + bump()\ncall x, $zero, first(g, bump())\nreport "
                   "x\n.endprocedure") == Numbers{1, 101});
}

TEST_CASE("A call does not change what stands to its left, wherever operands stand side by side") {
  const std::string bump = R"(
      .scalar g, pair(2)
      .vector shared
      .procedure bump(scalar by) -> scalar r
          set g, g + by
          set pair(0), 50
          vmov shared, 60
          vmov [0], 70
          set r, g
      .endprocedure
      .procedure show(scalar two(2), vector a, b, scalar last)
          report two(0)
          report_pe a, 0
          report_pe b, 0
      .endprocedure
      .procedure first(scalar two(2), last) -> scalar r
          set r, two(0)
      .endprocedure)";
  const auto reports = [&](const std::string& body) {
    return reports_of(
        bump + "\n.procedure main\n.scalar n\nset g, 1\nset pair(0), 2\nset pair(1), 0\nvmov shared, 3\nvmov [0], 4\n" +
        body + "\n.endprocedure");
  };
  CHECK(reports("if g < bump(1)\nreport g\nend") == Numbers{2});
  CHECK(reports("addu n, g, bump(5)\nreport n") == Numbers{7});
  CHECK(reports("addu g, g, bump(5)\nreport g") == Numbers{7});
  CHECK(reports("for i, g, bump(3)\nreport i\nend") == Numbers{1, 2, 3});
  CHECK(reports("for i, 0, g, bump(1) - 1\nreport i\nend") == Numbers{0});
  CHECK(reports("call show(pair, shared, [0], bump(1))") == Numbers{2, 3, 4});
  CHECK(reports("report first(pair, bump(1))") == Numbers{2});
  CHECK(reports("call g, first(pair, bump(9))\nreport g") == Numbers{2});
}

TEST_CASE("A `for` makes its passes over the whole range of scalars") {
  const auto passes = [](const std::string& from, const std::string& to, const std::string& step) {
    return reports_of_main(
        fmt::format(".scalar a, b\nset a, {}\nset b, {}\nfor i, a, b, {}\nreport i\nend", from, to, step));
  };
  CHECK(passes("0", "2e9", "5e8") == Numbers{0, 500'000'000, 1'000'000'000, 1'500'000'000});
  CHECK(passes("-0x80000000", "0x7fffffff", "0x7fffffff") == Numbers{INT32_MIN, -1, INT32_MAX - 1});
  CHECK(passes("2e9", "-2e9", "1").empty());
  CHECK(reports_of_main("for i, -2e9, 2e9\nreport i\nif i > -2e9\nexit\nend\nend") ==
        Numbers{-2'000'000'000, -1'999'999'999});
}

TEST_CASE("`exit` leaves a `do` ... `end`, and `next` the loop around it") {
  CHECK(reports_of_main("for i, 0, 3\ndo\nif i == 0\nexit\nelif i == 1\nnext\nend\nreport 10\nend\nreport i\nend") ==
        Numbers{0, 10, 2});
}

TEST_CASE("Nothing moves across a barrier, which takes no word") {
  const auto text_with = [](const std::string& between, bool schedules) {
    return assemble_text(
               ".procedure main\n.vector x\nvmov x, id\nvmov [0], x\n" + between + "\nvmov [1], 5\n.endprocedure",
               {.schedules = schedules})
        .text;
  };
  CHECK(text_with("", true) != text_with("", false));
  CHECK(text_with(".barrier", true) == text_with("", false));
}

TEST_CASE("A long block of accesses that may all meet is cut, and keeps its order") {
  constexpr int kWords = 300;
  const std::string shift = fmt::format(".for k, 0, {}\nvadd [k + 1 + none], [k], 1\n.endfor\n", kWords);
  const std::string start = ".vector none\nvmov none, 0\nvmov [0], 0\n";
  CHECK(reports_of_main(start + shift + fmt::format("report_pe [{}], 1", kWords)) == Numbers{kWords});
  CHECK(reports_of_main(start + "repeat 3\n" + shift + fmt::format("vmov [0], [{}]\nend\nreport_pe [0], 1", kWords)) ==
        Numbers{3 * kWords});

  std::string dump;
  assemble_text(".procedure main\n" + start + shift + ".endprocedure",
                {.schedules = false, .dump_after = "cuts", .dump = [&](const std::string& text) { dump = text; }});
  CHECK_THAT(dump, ContainsSubstring(".cut"));
}

TEST_CASE("A plain routine finds the accumulator as the source has left it") {
  CHECK(reports_of(".routine show\nvmac sum, v0, 0\njr $ra\npop $v0\n.endroutine\n.procedure main\n.vector x\n"
                   "vmov x, 4\nvmul [0], x, 2\nvmov acc, 100\ncall show\nreport $v0\n.endprocedure") == Numbers{6400});
}

TEST_CASE("A procedure calls a plain routine through the registers that it names") {
  CHECK(reports_of(".routine double\njr $ra\naddu $v0, $a0, $a0\n.endroutine\n"
                   ".procedure main\ncall inner\nreport $v0\n.endprocedure\n"
                   ".procedure inner\nset $a0, 21\ncall double\n.endprocedure\n") == Numbers{42});
}

TEST_CASE("Plain code fills the tables too") {
  CHECK(
      reports_of(
          ".include \"lib/table.s\"\n.data\nentries: .half 7, 9\n.text\n.procedure main\nset $a0, entries\nset $a1, 2\n"
          "call load_table\nlut 1\nreport_pe rr, 0\n.endprocedure") == Numbers{9});
}

TEST_CASE("The library divides, takes roots and normalises") {
  const Numbers numbers = reports_of(R"(
      .include "lib/pe_math.inc"
      .include "lib/numbers64.s"
      .data
      .align 4
      wide: .space 8
      .text
      .procedure main
          .vector n(1), d(1), q(1), low, root, factor
          .scalar shift
          vmul n(0), id, 500
          vmov d(0), 30001
          divide q, n, d, 1
          report_pe q(0), 50
          vmov low, 12345
          square_root root, low, id
          report_pe root, 63
          vmov low, 300
          normalise low, factor
          report_pe factor, 0
          store_cross wide, 1000000, -3000000, 7, 9
          call shift, normalise_numbers(wide, wide, 1, 20)
          report shift
          report lw(wide)
      .endprocedure)");
  CHECK(numbers == Numbers{25000 * 32768 / 30001, static_cast<int>(std::sqrt(63 * 65536 + 12345)), 64, 22,
                           static_cast<int>(-3'000'000'000'063 >> 22)});
}

std::vector<LoopSummary> loops_of(const std::string& source) {
  AssemblyReport report;
  assemble_text(source, {.include_path = {source_dir() + "/asm"}}, &report);
  return loops_in(report.listing);
}

TEST_CASE("The listing says what limits each loop") {
  const auto text_of = [](const std::string& body) {
    return loops_of(
               ".region from, 0\n.region to, 512\n.procedure main\n.vector x\n.scalar p, q\nvmov x, id\nset p, 0\nset "
               "q, 0\nrepeat 256\n" +
               body + "\nend\n.endprocedure")
        .at(0)
        .text;
  };
  CHECK(text_of("vadd x, x, 1\nvmul x, x, 3") ==
        "<text>:9: 12 cycles a pass; at least 12, for a result that the next pass needs (lines 10, 11)");
  CHECK_THAT(text_of("vadd x, [p], 1\nvmov [p + 4], x\nset p, p + 1"), ContainsSubstring("at least 3.5, for a result"));
  CHECK(text_of("vmov [p], x\nset p, p + 1\nset q, q + 1") ==
        "<text>:9: 2 cycles a pass; at least 2, for scalar instructions");
  CHECK_THAT(text_of("lut [from + p]\ncdpe [to + p]\nset p, p + 1"),
             ContainsSubstring("at least 12, for the look-up tables"));
  CHECK_THAT(text_of("vadd x, [from + p], 1\nvmul [to + q], x, 3\nset p, p + 1\nset q, q + 1"),
             ContainsSubstring(": 2 cycles a pass; at least 2, for array instructions"));
}

TEST_CASE("A loop that misses its bound says why") {
  const auto text_of = [](const std::string& suffix, const std::string& between) {
    return loops_of(".region from, 0\n.region to, 512\n.procedure main\n.vector x\n.scalar p\nset p, 0\nrepeat" +
                    suffix + " 256\nvadd x, [from + p], 1\n" + between +
                    "\nvmul [to + p], x, 3\nset p, p + 1\nend\n.endprocedure")
        .at(0)
        .text;
  };
  CHECK_THAT(text_of("", ""), !ContainsSubstring("slower"));
  CHECK_THAT(text_of(".plain", ""),
             ContainsSubstring("; slower as line 10 waits for line 8, and `.plain` allows no overlap"));
  CHECK_THAT(text_of(".compact", ""), ContainsSubstring("`.compact` allows only two stages"));
  CHECK_THAT(text_of("", ".barrier"),
             ContainsSubstring("line 10 waits for line 8, and nothing moves across its `.barrier`"));
}

TEST_CASE("The procedures can be printed after any pass") {
  const auto dump_after = [](std::string_view pass) {
    std::string dump;
    assemble_text(
        ".procedure main\ncall fill(7)\n.endprocedure\n.procedure fill(vector x)\nfor i, 0, 9\nvadd [i + 2], x, "
        "i\nend\n.endprocedure",
        {.dump_after = std::string(pass), .dump = [&](const std::string& text) { dump += text; }});
    return dump;
  };
  for (const std::string_view pass : compiler_passes())
    CHECK(dump_after(pass).starts_with(fmt::format("# after {}\n.procedure main()", pass)));
  CHECK_THAT(dump_after("source"), ContainsSubstring("call fill(7)") &&
                                       ContainsSubstring("vadd [i.1 + 2], x.0, i.1 ") &&
                                       ContainsSubstring("# <text>:6"));
  CHECK_THAT(dump_after("calls"), ContainsSubstring("vmov x.0, 7") && ContainsSubstring("call fill()"));
  CHECK_THAT(dump_after("registers"), ContainsSubstring("x.0:v"));
}

TEST_CASE("The tutorial's filter runs within 10% of its loop's lower bound") {
  const LoopSummary loop = loops_of(read_file(source_dir() + "/examples/sobel.s")).at(0);
  CHECK(loop.lower_bound == 14);
  CHECK(loop.cycles <= 1.1 * loop.lower_bound);
}

TEST_CASE("Mistakes in procedures are refused at their line, with the cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {".vector x\n@vadd x, x, 1", "`x` is read here, but nothing has written it"},
      {"repeat 2\n.scalar n\n@set n, n + 1\nend", "`n` is read here"},
      {"@call main", "recursive"},
      {"@call other(1, 2)", "`other` takes 1 and gives 0 values, but this call has 2 and 0"},
      {"@call other(id)", "a scalar cannot hold a vector"},
      {".scalar n\nset n, 1\n@call plain\nsw n, 0", "`n` is live across this call"},
      {"@if 1", "this `if` has no `end`"},
      {"repeat 2\n@until 1", "expected `end`"},
      {"do\n@next\nend", "stands in no loop"},
      {"@for i, 0, 0x80000000\nend", "a bound of `for` must be"},
      {"@dmaset LENGTH, 65536", "LENGTH must be in 0..65535"},
      {"@dmaset ROWS, -1", "ROWS must be in 0..65535"},
      {"@mtc2 65536, $4", "RUN must be in 0..65535"},
      {"@dmaset ROW_STEP, -32769", "ROW_STEP must be in -32768..65535"},
      {"@.region r, 2000, 49", "size must be in 1..48"},
      {".scalar p\n@.region r, [p], 4", "a fixed address"},
      {"if 1\nelse\n@elif 1\nend", "expected `end`"},
      {"if 1\n@elif.rare 1\nend", ".rare"},
      {"@end", "belongs to no open block"},
      {"@exit", "stands in no loop"},
      {"@b plain", "a procedure has no `b`"},
      {"@here:", "no labels"},
      {".vector x\nvmov x, 1\n@if x\nend", "expected a scalar or a number, but this is `vector`"},
      {".scalar n\nset n, 4\n@set n, n / 2", "`//`"},
      {".scalar n\nset n, 4\n@lw n + 1, 0", "cannot be written"},
      {".vector x(2)\n@vmov x(2), 0", "must be in 0..1"},
      {".scalar n\nlw n, 0\ndivu n, 5\n@sw n * 12, 0\nmfhi n", "`hi` or `lo` is still to be read"},
      {".scalar n\nlw n, 0\n@sw n == 0 ? 1 : 2, 0", "cannot test a scalar"},
      {".scalar n\nlw n, 0\n@set n, 0xffffffff // n", "use `divu`"},
      {"@set $ra, 1", "`$ra` is the compiler's"},
      {"@repeat -1\nend", "the count must be"},
      {"@repeat.fast 1\nend", "no suffix `.fast`"},
  };
  for (auto [body, message] : mistakes) {
    CAPTURE(body);
    const auto line = 2 + std::count(body.begin(), std::ranges::find(body, '@'), '\n');
    std::erase(body, '@');
    CHECK_THROWS_WITH(assemble_text(".procedure main\n" + body +
                                    "\n.endprocedure\n.procedure other(scalar a)\n.endprocedure\nplain: jr $ra\nnop"),
                      Catch::Matchers::StartsWith(fmt::format("<text>:{}:", line)) && ContainsSubstring(message));
  }
  CHECK_THROWS_WITH(assemble_text(".procedure lonely\n.endprocedure"), ContainsSubstring("`main`"));
  CHECK_THROWS_WITH(assemble_text("nop\n.procedure main\n.endprocedure"), ContainsSubstring("nothing reaches"));
  CHECK_THROWS_WITH(assemble_text(".procedure main(scalar n)\n.endprocedure"), ContainsSubstring("arguments"));
  CHECK_THROWS_WITH(assemble_text(".vector x\nvmov x, 1"), ContainsSubstring("only inside a `.procedure`"));
  CHECK_THROWS_WITH(assemble_text(".barrier"), ContainsSubstring("only a procedure has barriers"));
  CHECK_THROWS_WITH(
      assemble_text(".procedure main\n.for k, 0, 32768\nvmov [0], k\n.endfor\n.endprocedure", {.schedules = false}),
      ContainsSubstring("`main` is longer than the 32767 words that a branch reaches"));
}

TEST_CASE("All registers can be used, and running out names the live values") {
  const auto holding = [](int count, std::string_view use) {
    return fmt::format(
        ".procedure main\n.vector kept({0})\n.for k, 0, {0}\nvadd kept(k), id, k\n.endfor\ncall idle\n"
        ".for k, 0, {0}\n{1}\n.endfor\n.endprocedure\n.procedure idle\n.endprocedure",
        count, use);
  };
  CHECK_NOTHROW(assemble_text(holding(31, "vmov [k], kept(k)")));
  CHECK_THROWS_WITH(assemble_text(holding(32, "vmov [k], kept(k)")), ContainsSubstring("no PE register is left") &&
                                                                         ContainsSubstring("`kept(0)`") &&
                                                                         ContainsSubstring("`kept(31)`"));
  CHECK_NOTHROW(assemble_text(holding(15, "vmov [kept(k)], 0")));
  CHECK_THROWS_WITH(assemble_text(holding(16, "vmov [kept(k)], 0")), ContainsSubstring("v1..v15"));
}

TEST_CASE("The keywords of procedures are free for macros outside them") {
  CHECK(assemble_text(".macro repeat n\nli $t0, n\n.endmacro\n.macro end\nhalt\n.endmacro\nrepeat 3\nend").text ==
        assemble_text("li $t0, 3\nhalt").text);
}

}  // namespace
}  // namespace twistor::test
