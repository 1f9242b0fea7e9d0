// Programs that are linked into a chain, each of which runs as if it were alone.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bench.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string main_with(const std::string& body) { return ".procedure main\n" + body + "\n.endprocedure\n"; }

// Links the source "part" so many times, and runs each copy.
std::string chain_of(int copies, bool with_stages = false) {
  std::string links;
  std::string calls;
  for (int n = 0; n < copies; ++n) {
    links += fmt::format(".link p{}, \"part\"{}\n", n, with_stages ? fmt::format(", s{}", n) : "");
    calls += fmt::format("call p{}.main\n", n);
  }
  return links + main_with(calls);
}

TEST_CASE("`halt` returns from the linked `main` that is running") {
  const std::string part = R"(
      .scalar depth, mark
      .procedure main
          if depth == 0
              halt
          end
          set mark, 10
          call middle
          set mark, 30
      .endprocedure
      .procedure middle
          call inner
          set mark, 20
      .endprocedure
      .procedure inner
          .scalar other
          set other, lw(reported) + 77
          sw other, reports + 400
          if depth == 1
              halt
          end
      .endprocedure)";
  const std::string chain =
      ".link part, \"part\"\n" +
      main_with(
          "set part.mark, 0\nfor i, 0, 3\nset part.depth, i\ncall part.main\nreport part.mark\nend\nhalt\nreport 9");
  CHECK(reports_of(chain, {.sources = {{"part", part}}}) == Numbers{0, 10, 30});
  CHECK(reports_of(".link chain, \"chain\"\n" + main_with("call chain.main\nreport 5"),
                   {.sources = {{"part", part}, {"chain", chain}}}) == Numbers{0, 10, 30, 5});

  const auto calling = [](const std::string& calls) {
    return ".link part, \"part\"\n" + main_with("set part.depth, 1\n" + calls);
  };
  CHECK(reports_of(calling("report 1\ncall part.inner\nreport 2"), {.sources = {{"part", part}}}) == Numbers{1});
  CHECK_THROWS_WITH(reports_of(calling("call part.main\ncall part.inner"), {.sources = {{"part", part}}}),
                    ContainsSubstring("that may be `part.main` or `main`"));
}

TEST_CASE("A linked program's transfers have ended when its `main` returns") {
  const Program program = assemble_text(chain_of(1), {.sources = {{"part", main_with("dmastore 0, 0")}}});
  CHECK(program.text.back() == assemble_text("dmawait 0").text.front());
}

TEST_CASE("Each linked program has all registers for its shared values, and its own copy of what it includes") {
  const std::string values = ".vector kept(30)\n";
  const std::string part = ".include \"values\"\n.include \"values\"\n" +
                           main_with(
                               "vcmp id, 1\n.for k, 0, 30\nvmov.eq kept(k), k\n.endfor\nreport 1\n.for k, 1, 30\nvadd "
                               "kept(0), kept(0), kept(k)\n.endfor\nreport_pe kept(0), 1");
  CHECK(reports_of(chain_of(3), {.sources = {{"part", part}, {"values", values}}}) == Numbers{1, 435, 1, 435, 1, 435});
}

TEST_CASE("The registers that one linked program names are free for the others, unless they carry something") {
  const std::string names = main_with(".for k, 1, 32\nvmov v(k), k\n.endfor\nreport_pe v31, 0");
  const std::string values = main_with(
      ".vector x(30)\n.for k, 0, 30\nvadd x(k), id, k\n.endfor\n.barrier\n.for k, 0, 30\nvmov [k], "
      "x(k)\n.endfor\nreport_pe [29], 1");
  CHECK(reports_of(".link a, \"names\"\n.link b, \"values\"\n.link c, \"reader\"\n" +
                       main_with("call a.main\ncall b.main\ncall c.main"),
                   {.sources = {{"names", names}, {"values", values}, {"reader", main_with("report_pe v20, 0")}}}) ==
        Numbers{31, 30, 20});
  CHECK(reports_of(".link a, \"names\"\n" + main_with(".vector kept\nvmov kept, 99\ncall a.main\nreport_pe kept, 0"),
                   {.sources = {{"names", main_with(".for k, 2, 32\nvmov v(k), k\n.endfor")}}}) == Numbers{99});
}

TEST_CASE("A linked program can count under one stage") {
  const AssemblerOptions options{.sources = {{"part", main_with(".for k, 0, 16\nstage k\n.endfor")}}};
  const Program program = assemble_text(chain_of(2, true), options);
  CHECK(program.stages == std::vector<std::string>{"s0", "s1"});
  const Word second = assemble_text("stage 1").text.front();
  CHECK(std::ranges::count(program.text, second) == 17);
}

TEST_CASE("Procedures lie in the order of the call tree") {
  const auto labels =
      assemble_text(chain_of(2),
                    {.sources = {{"part", ".procedure helper\n.endprocedure\n" + main_with("call helper")}}})
          .text_labels;
  CHECK(std::ranges::is_sorted(std::array{labels.at("main"), labels.at("p0_main"), labels.at("p0_helper"),
                                          labels.at("p1_main"), labels.at("p1_helper")}));
}

}  // namespace
}  // namespace twistor::test
