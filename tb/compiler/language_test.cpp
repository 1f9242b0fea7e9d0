// What docs/procedures.md promises, against known answers.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench.hpp"
#include "files/input.hpp"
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

TEST_CASE("The library divides, takes roots, normalises and gathers") {
  const Numbers numbers = reports_of(R"(
      .include "lib/pe_math.inc"
      .include "lib/gather.s"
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
          call gather(root)
          report lhu(gathered + 2 * 63)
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
  for (const LoopSummary& loop : report.loops) CHECK_THAT(report.listing, ContainsSubstring(loop.text));
  return report.loops;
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
  CHECK(text_of("vmov [p], x\nset p, p + 1\nset q, q + 1") ==
        "<text>:9: 2 cycles a pass; at least 2, for scalar instructions");
  CHECK_THAT(text_of("lut [from + p]\ncdpe [to + p]\nset p, p + 1"),
             ContainsSubstring("at least 12, for the look-up tables"));
  CHECK_THAT(text_of("vadd x, [from + p], 1\nvmul [to + q], x, 3\nset p, p + 1\nset q, q + 1"),
             ContainsSubstring(": 2 cycles a pass; at least 2, for array instructions"));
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
      {"do\n@end", "expected `until`"},
      {"if 1\nelse\n@elif 1\nend", "expected `end`"},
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
  CHECK_THROWS_WITH(assemble_text(".procedure main\n.for k, 0, 9000\nvmov [0], k\n.endfor\n.endprocedure"),
                    ContainsSubstring("control memory is full"));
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
