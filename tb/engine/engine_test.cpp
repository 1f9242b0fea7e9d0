// sw/engine as a binding would use it, and its checks of a user's program.

#include "engine/engine.hpp"

#include <fmt/format.h>

#include "assembler/assembler.hpp"
#include "engine/call.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

engine::Engine engine_named(const std::string& name) {
  engine::Settings settings;
  settings.name = name;
  return engine::Engine(settings);
}

engine::Answer perform(const engine::Engine& engine, const Program& program, const engine::Request& request = {}) {
  engine::Call call(program, request);
  Session session = engine.open(program);
  return engine.perform(call, session);
}

// `body` may store to the output `word`, and save local address 0 as the output `row`.
std::uint32_t result_of(const std::string& body, const std::string& name = "iss") {
  const std::string source = R"(.macro save_row
    li $k0, 4
    dmaset LENGTH, $k0
    li $k0, 1
    dmaset ROWS, $k0
    dmaset RUN, $k0
    dmastore.b $zero, $zero
.endmacro
.data
word: .word 0
row: .word 0
.text
)";
  const Program program = assemble_text(source + body + "\nhalt\n", {built_geometry()});
  const Buffer row = Buffer::of(std::vector<std::uint8_t>(4), {2, 2});
  const engine::Request request{.buffers = {{"row", row, 2, 2}}, .outputs = {"row"}, .readings = {{"word", 1}}};
  return static_cast<std::uint32_t>(perform(engine_named(name), program, request).readings.front().front());
}

constexpr int kFirstBodyLine = 13;

TEST_CASE("an engine is chosen by name, and a run is interrupted from its progress") {
  CHECK_THROWS_AS(engine_named("fpga"), UsageError);
  CHECK_THROWS_AS(engine_named("board"), UsageError);
  const Program spin = assemble_text("spin: b spin\nnop\n", {built_geometry()});
  CHECK_THROWS_AS(perform(engine_named("golden"), spin), UsageError);
  engine::Settings settings;
  settings.run.progress = [](std::uint64_t /*cycles*/) { throw std::logic_error("enough"); };
  CHECK_THROWS_WITH(perform(engine::Engine(settings), spin), "enough");
}

TEST_CASE("an undefined value that matters is an error with its line and its origin") {
  struct Case {
    const char* body;
    int line;  // of the body, from 0
    const char* reached;
    const char* origin;
  };
  const std::vector<Case> cases = {
      {"addiu $t0, $t1, 5\nsw $t0, word", 1, "the output \"word\"", "$t1"},
      {"sw $zero, word\nmflo $t0\nsb $t0, word + 3\nsb $zero, word", 2, "the output \"word\"", "lo"},
      {"vmov sum, v9\npop $t0\nsw $t0, word", 2, "the output \"word\"", "v9"},
      {"vmac sum, id, 1\npop $t0\nsw $t0, word", 2, "the output \"word\"", "acc"},
      {"vmov sum, left\npop $t0\nsw $t0, word", 2, "the output \"word\"", "rr"},
      {"lut 3\ncdpe sum\npop $t0\nsw $t0, word", 3, "the output \"word\"", "an entry of the look-up table"},
      {"ands id, 99\nors.all.lt\npop $t0\nsw $t0, word", 3, "the output \"word\"", "a flag"},
      {"lw $t0, 64($zero)\nsw $t0, word", 1, "the output \"word\"", "data memory beyond the program's data"},
      {"vmov [0], [37]\nvcmp id, 3\nvmov.lt [0], 1\nsave_row", 7 - kFirstBodyLine, "the output \"row\", at x 1 and y 1",
       "local address 37"},
      {"li $t0, 12345\nbeq $t0, $t2, on\nnop\non:", 1, "a branch, through $t2", "$t2"},
      {"andi $t0, $a0, 1\nloop $t0, on\nnop\non:", 1, "a loop's count, through $t0", "$a0"},
      {"jr $ra\nnop", 0, "a branch, through $ra", "$ra"},
      {"andi $t0, $t1, 4\nlw $t0, 0($t0)", 1, "an address in data memory, through $t0", "$t1"},
      {"vmov [$s2 + 1], 0", 0, "a local address, through $s2", "$s2"},
      {"vmov [v2], 0", 0, "the index of a store, in every PE", "v2"},
      {"vmov [0], 1\nvcmp id, 1\nvmov.ne v2, 9\nvmov [v2], 7\nsave_row", 7 - kFirstBodyLine,
       "the output \"row\", at x 1 and y 0", "v2"},
      {"lutwrite $t3, 0", 0, "an address in the look-up table, through $t3", "$t3"},
      {"li $t0, 1\ndmaset LENGTH, $t0\ndmaload $zero, $zero", 2, "a transfer's ROWS", "the transfer register ROWS"},
      {"li $t1, 0x7fffffff\nadd $t0, $t1, $t2", 1, "an addition or subtraction that can overflow", "$t2"},
  };
  for (const Case& each : cases) {
    INFO(each.body);
    CHECK_THROWS_WITH(result_of(each.body),
                      ContainsSubstring(fmt::format("<text>:{}: an undefined value reaches {}: it comes from {},",
                                                    kFirstBodyLine + each.line, each.reached, each.origin)));
  }
  CHECK_THROWS_WITH(result_of(cases.front().body, "rtl"), ContainsSubstring("it comes from $t1"));
}

TEST_CASE("an undefined value that does not matter raises no alarm") {
  const std::vector<std::pair<std::string, std::uint32_t>> cases = {
      {"xor $t0, $t1, $t1", 0},
      {"addiu $t0, $t1, 7\nsubu $t0, $t0, $t1", 7},
      {"sll $t0, $t1, 8\nori $t0, $t0, 9\nandi $t0, $t0, 255", 9},
      {"vmul sum, v1, 0\npop $t0", 0},
      {"vcmp id, 2\nvmov.lt v1, 4\nvmov.lt sum, v1\npop $t0", 8},
      {"vcmp id, 0\nvmov.eq v1, 0\nvmov.eq [v1], 6\nvmov.eq sum, [v1]\npop $t0", 6},
      {"vmov v1, [v2]\nlut v1\nvmov [5], v1\nsw $t1, 64($zero)\nli $t0, 1", 1},
      {"vcmp id, 0\nvmov.eq v1, 3\nvmov [v1], 5\nvmov.eq sum, [3]\npop $t0", 5},
      {"vmov [0], id\nsave_row\nli $t0, 2", 2},
      {"dmaset ROWS, $zero\ndmastore $t1, $t2\nli $t0, 3", 3},
  };
  for (const auto& [body, expected] : cases) {
    INFO(body);
    CHECK(result_of(body + "\nsw $t0, word") == expected);
  }
}

TEST_CASE("running off the end has one message on every engine, whatever ran before") {
  const std::string name = GENERATE("iss", "rtl");
  const Program longer = assemble_text("nop\nnop\nhalt\n", {built_geometry()});
  const Program endless = assemble_text("nop\nli $t0, 1\n", {built_geometry()});
  Session session = engine_named(name).open();
  session.run(longer, {});
  CHECK_THROWS_WITH(session.run(endless, {}), ContainsSubstring("<text>:2: the program ran off its end"));
}

}  // namespace
}  // namespace twistor::test
