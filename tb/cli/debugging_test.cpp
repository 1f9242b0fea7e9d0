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
