// The debugging options of `twistor run`.

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kGrowing = R"(.data
total: .word 0
.text
.procedure main
    .vector grown
    .scalar result
    vmov grown, id
    for pass, 0, 3
        vadd grown, grown, 100
        vmov [pass + 8], grown
    end
    vcmp id, 1
    vmov sum, grown
    pop result
    sw result, total
.endprocedure
)";

constexpr std::string_view kPlain = R"(.macro bump
    addiu $t0, $t0, 1
    addiu $t0, $t0, 1
.endmacro
.routine first
    li $t0, 0
    vcmp id, 2
again:
    bump
    vmov.lt v1, $t0
done:
.endroutine
.routine second
done:
    halt
.endroutine
)";

class DebuggedFolder : public Scratch {
 public:
  DebuggedFolder() {
    write("kernels/grow.s", kGrowing);
    write("plain.s", kPlain);
  }

  // Without the cycles and registers, which are the compiler's affair.
  [[nodiscard]] std::string shown(std::string_view arguments) const {
    return output(fmt::format(
        R"(twistor run --side 4 {} | sed -E 's/, cycle [0-9]+//; s/ \((v[0-9]+|\$\w+)\)//' | tr -s ' ')", arguments));
  }
};

TEST_CASE_METHOD(DebuggedFolder, "a run stops at a visit of a line, and shows the named values there") {
  const std::string stop = shown("kernels/grow.s --no-schedule --stop grow.s:10#2");
  CHECK(stop.starts_with("Stopped before kernels/grow.s:10 vmov [pass + 8], grown\n"));
  CHECK_THAT(stop, ContainsSubstring("pass at grow.s:10#2: 1\n"));
  CHECK_THAT(stop, ContainsSubstring("grown at grow.s:10#2:\n 200 201 202 203\n"));

  check_fails("twistor run kernels/grow.s --stop grow.s:12 --stats s.json", 0, "No output is written");
  CHECK(list() == "kernels plain.s");
  check_fails("twistor run kernels/grow.s --stop grow.s:12#2", 0, "never reached grow.s:12#2");
  check_fails("twistor run kernels/grow.s --stop grow.s:99", 2, "no code after line");
  check_fails("twistor run kernels/grow.s --stop row.s:9", 2, "it has kernels/grow.s");
}

TEST_CASE_METHOD(DebuggedFolder, "named values, memory and flags are shown in scheduled code too") {
  const std::string text =
      shown("kernels/grow.s --show grown@grow.s:13 --show result@grow.s:15 --show '[10:2]' --show flags --show total");
  CHECK_THAT(text, ContainsSubstring("grown at grow.s:13:\n 300 301 302 303\n"));
  CHECK_THAT(text, ContainsSubstring("result at grow.s:15: 4920\n"));
  CHECK_THAT(text, ContainsSubstring("[10] at the end:\n 300 301 302 303\n"));
  CHECK_THAT(text, ContainsSubstring("[11] at the end:\n ? ? ? ?\n"));
  CHECK_THAT(text, ContainsSubstring("flags at the end:\n L- -- -G -G\n"));
  CHECK(text.ends_with("total at the end: 4920\n"));
}

TEST_CASE_METHOD(DebuggedFolder, "regions, parameters, constants and fields are shown by their names") {
  write("names.s", R"(GAIN = 1.5
.record point
    u16 x
    u16 y
.endrecord
.parameters
    i16 shift = -2
    u8 taps(2) = 200
.endparameters
.region points, 8, 2 * point.WORDS
.procedure main
    LAST = 3
    for at, 0, LAST + 1
        vadd [points + at], id, at
    end
.endprocedure
)");
  CHECK(shown("names.s --show GAIN --show LAST --show point.y --show shift --show parameters") ==
        "GAIN at the end: 1.5\nLAST at the end: 3\npoint.y at the end: 1\nshift at the end: -2\nshift at the end: -2\n"
        "taps at the end: 200 200\n");
  const std::string region = shown("names.s --show points");
  CHECK(region.starts_with("[8] at the end:\n 0 1 2 3\n"));
  CHECK_THAT(region, ContainsSubstring("[11] at the end:\n 3 4 5 6\n") && !ContainsSubstring("[12]"));
  CHECK(shown("names.s --show '[points + point.WORDS + point.y]'").starts_with("[11] at the end:\n 3 4 5 6\n"));
  CHECK(shown("names.s --no-schedule --show '[points + at - 1]@names.s:14#3'")
            .starts_with("[9] at names.s:14#3:\n 1 2 3 4\n"));
  check_fails("twistor run names.s --show '[point + 1]'", 2, "no scalar, constant or region");
}

TEST_CASE_METHOD(Scratch, "a run fails where a region's promise is broken") {
  const auto program = [&](std::string_view body) {
    write("p.s", fmt::format(".region a, 0, 16\n.region b, 8\n.procedure idle\n.endprocedure\n.procedure main\n.vector "
                             "x\nvmov x, id\n{}\n.endprocedure\n",
                             body));
    return "twistor run p.s --side 4 --engine iss";
  };
  check_fails(program("for i, 0, 17\nvmov [a + i], 0\nend"), 1,
              "p.s:9: PE 0 writes word 16 through the region `a`, which has only the words 0 to 15");
  check_fails(program("vmov x, [a + x - 1]"), 1, "PE 0 reads word 2047");
  check_fails(program("vmov [a + x], 1\nvmov [b + 1], 2"), 1, "PE 9 writes word 9 through the region `");
  check_fails(program("vmov [b], 1\nvmov x, [a + 8]"), 1, "no `.barrier` parts that from its");
  for (const std::string_view sound :
       {"vmov [b], 1\n.barrier\nvmov x, [a + 8]", "vmov [b], 1\ncall idle\nvmov x, [a + 8]",
        "vmov x, [b]\nvmov x, [a + 8]", "repeat 9\n.barrier\nvmov [b], 1\ndmawait 0\nvmov [a + 8], 1\nend",
        "vcmp x, 0\nvmov.gt [a + x - 1], 1", "vcmp x, 3\nvmov.lt [a + 8], 1\nvmov.ge [b], 1",
        "vmov x, [100]\nvmov x, [a + x]"}) {
    CHECK_NOTHROW(output(program(sound)));
  }
}

TEST_CASE_METHOD(DebuggedFolder, "the compiler's procedures are printed after the pass that is asked for") {
  CHECK(output("twistor asm kernels/grow.s --dump loops").starts_with("# after loops\n.procedure main()\n"));
  check_fails("twistor asm kernels/grow.s --dump parse", 2, "passes are source, calls,");
}

TEST_CASE_METHOD(DebuggedFolder, "any label or line is a place, and that of a macro's use too") {
  CHECK(shown("plain.s --show t0@first --show t0@again --show t0@plain.s:9 --show t0@first.done") ==
        "$t0 at first: ?\n$t0 at again: 0\n$t0 at plain.s:9: 0\n$t0 at first.done: 2\n");
  CHECK_THAT(shown("plain.s --stop 0x8"), ContainsSubstring("$t0 0 $t1 ?"));
  check_fails("twistor run plain.s --stop done", 2, "may be first.done or second.done");
}

TEST_CASE_METHOD(DebuggedFolder, "a range is traced with the values that it writes") {
  CHECK(shown("plain.s --trace-from plain.s:3 --trace-to second --trace-pes 1,2 | cut -c17-") ==
        "plain.s:3 addiu $t0, $t0, 1\n$t0 = 2\nplain.s:10 vmov.lt v1, $t0\nv1 = 2 .\n");
  CHECK_THAT(shown("kernels/grow.s --trace-from main"), ContainsSubstring("\n grown = 300 301 302 303\n"));
  check_fails("twistor run plain.s --side 4 --trace-from first --trace-pes 16", 2, "no PE 16");
}

}  // namespace
}  // namespace twistor::test
