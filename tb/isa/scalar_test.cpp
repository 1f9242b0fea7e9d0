// The scalar instructions, and the faults of a word.
#include <fmt/format.h>

#include "isa/array_op.hpp"
#include "isa/bench.hpp"
#include "support/catch.hpp"
#include "support/data_labels.hpp"

namespace twistor::test {
namespace {

struct ScalarCase {
  std::string source;
  std::uint32_t t0;
  std::uint32_t t1;
  Values expected;  // $v0, and $v1 if there are two
};

void check_scalar_cases(const std::vector<ScalarCase>& cases) {
  on_each_engine([&](Bench& bench) {
    for (const auto& [source, t0, t1, expected] : cases) {
      INFO(source << " with " << t0 << " and " << t1);
      Values values =
          bench.reports(fmt::format("li $v0, 0\nli $v1, 0\nli $t0, {}\nli $t1, {}\n{}\nreport $v0\nreport $v1\n"
                                    ".data\ncell: .word 0x8091a2b3, 0x11223344",
                                    t0, t1, source));
      values.resize(expected.size());
      CHECK(values == expected);
    }
  });
}

TEST_CASE("Scalar arithmetic and logic") {
  check_scalar_cases({
      {"add $v0, $t0, $t1", 0x7ffffffe, 1, {0x7fffffff}},
      {"add $v0, $t0, $t1", 0xffffffff, 0x80000001, {0x80000000}},
      {"addu $v0, $t0, $t1", 0x7fffffff, 2, {0x80000001}},
      {"sub $v0, $t0, $t1", 0xffffffff, 0x7fffffff, {0x80000000}},
      {"subu $v0, $t0, $t1", 0x80000000, 1, {0x7fffffff}},
      {"and $v0, $t0, $t1\nor $v1, $t0, $t1", 0xff00ff00, 0x0ff00ff0, {0x0f000f00, 0xfff0fff0}},
      {"xor $v0, $t0, $t1\nnor $v1, $t0, $t1", 0xff00ff00, 0x0ff00ff0, {0xf0f0f0f0, 0x000f000f}},
      {"slt $v0, $t0, $t1\nsltu $v1, $t0, $t1", 0x80000000, 1, {1, 0}},
      {"slt $v0, $t0, $t1\nsltu $v1, $t0, $t1", 0x7fffffff, 0xffffffff, {0, 1}},
      {"slt $v0, $t0, $t1\nsltu $v1, $t0, $t1", 5, 5, {0, 0}},
      {"sll $v0, $t0, 4\nsrl $v1, $t0, 4", 0x87654321, 0, {0x76543210, 0x08765432}},
      {"sra $v0, $t0, 4\nsra $v1, $t1, 31", 0x87654321, 0x7fffffff, {0xf8765432, 0}},
      {"sllv $v0, $t0, $t1\nsrlv $v1, $t0, $t1", 0x87654321, 40, {0x65432100, 0x00876543}},
      {"srav $v0, $t0, $t1\nsrav $v1, $t0, $zero", 0x87654321, 0xffffffff, {0xffffffff, 0x87654321}},
      {"addi $v0, $t0, -32768\naddiu $v1, $t1, 1", 0, 0x7fffffff, {0xffff8000, 0x80000000}},
      {"slti $v0, $t0, -1\nsltiu $v1, $t0, -1", 5, 0, {0, 1}},
      {"slti $v0, $t0, -1\nsltiu $v1, $t0, 7", 0xfffffffe, 0, {1, 0}},
      {"andi $v0, $t0, 0x80f0\nori $v1, $t1, 0x8001", 0xffffffff, 0x10000, {0x80f0, 0x18001}},
      {"xori $v0, $t0, 0xffff\nlui $v1, 0x8765", 0x12345678, 0, {0x1234a987, 0x87650000}},
      {"addiu $zero, $t0, 1\naddu $v0, $zero, $t1", 5, 3, {3}},
  });
}

TEST_CASE("Scalar multiplication and division") {
  const std::string mult = "mult $t0, $t1\nmfhi $v0\nmflo $v1";
  const std::string multu = "multu $t0, $t1\nmfhi $v0\nmflo $v1";
  const std::string div = "div $t0, $t1\nmfhi $v0\nmflo $v1";
  const std::string divu = "divu $t0, $t1\nmfhi $v0\nmflo $v1";
  check_scalar_cases({
      {mult, 0xfffffffd, 5, {0xffffffff, 0xfffffff1}},
      {mult, 0x80000000, 0x80000000, {0x40000000, 0}},
      {multu, 0xffffffff, 0xffffffff, {0xfffffffe, 1}},
      {div, 0xfffffff9, 2, {0xffffffff, 0xfffffffd}},
      {div, 7, 0xfffffffe, {1, 0xfffffffd}},
      {div, 0x80000000, 0xffffffff, {0, 0x80000000}},
      {div, 7, 0, {7, 0xffffffff}},
      {div, 0xfffffff9, 0, {0xfffffff9, 1}},
      {divu, 0xfffffff9, 16, {9, 0x0fffffff}},
      {divu, 0xfffffff9, 0, {0xfffffff9, 0xffffffff}},
      {"mthi $t0\nmtlo $t1\nmfhi $v0\nmflo $v1", 11, 12, {11, 12}},
      {"mult $t0, $t1\nmthi $t0\nmfhi $v0\nmflo $v1", 11, 12, {11, 132}},
      {"div $t0, $t1\nmult $t0, $t1\nmfhi $v0\nmflo $v1", 11, 12, {0, 132}},
  });
}

TEST_CASE("Scalar loads and stores") {
  check_scalar_cases({
      {"lw $v0, cell\nlw $v1, cell + 4", 0, 0, {0x8091a2b3, 0x11223344}},
      {"lb $v0, cell + 1\nlbu $v1, cell + 3", 0, 0, {0xffffffa2, 0x80}},
      {"lb $v0, cell + 6\nlh $v1, cell + 4", 0, 0, {0x22, 0x3344}},
      {"lh $v0, cell + 2\nlhu $v1, cell", 0, 0, {0xffff8091, 0xa2b3}},
      {"sb $t1, cell - 7($t0)\nlw $v0, cell", 9, 0x1234, {0x8034a2b3}},
      {"sh $t1, cell + 2\nlw $v0, cell\naddiu $v1, $v0, 1", 0, 0x51234, {0x1234a2b3, 0x1234a2b4}},
      {"sw $t1, DATA_BYTES - 4\nlw $v0, DATA_BYTES - 4", 0, 0xcafef00d, {0xcafef00d}},
  });
}

TEST_CASE("Branches and their delay slots") {
  const auto branch = [](std::string_view instruction) {
    return fmt::format(
        "li $ra, 0\n{} target\naddiu $v0, $v0, 1\nafter: addiu $v0, $v0, 10\n"
        "target: xori $v1, $ra, after\nsltiu $v1, $v1, 1",
        instruction);
  };
  // Each letter is for $t0 = -1, 0 and 1 in turn, with $t1 = 0: taken or not.
  const std::vector<std::tuple<std::string, std::string_view, std::uint32_t>> branches = {
      {branch("beq $t0, $t1,"), "nTn", 0},
      {branch("bne $t0, $t1,"), "TnT", 0},
      {branch("blez $t0,"), "TTn", 0},
      {branch("bgtz $t0,"), "nnT", 0},
      {branch("bltz $t0,"), "Tnn", 0},
      {branch("bgez $t0,"), "nTT", 0},
      {branch("bltzal $t0,"), "Tnn", 1},
      {branch("bgezal $t0,"), "nTT", 1},
      {branch("j"), "TTT", 0},
      {branch("jal"), "TTT", 1}};
  std::vector<ScalarCase> cases = {
      {"la $t0, there\njr $t0\nli $v0, 1\nli $v0, 2\nthere:", 0, 0, {1}},
      {"la $t0, there\njalr $t1, $t0\nback = there - 4\nxori $v0, $t1, back\nli $v1, 2\nthere:", 0, 0, {0, 0}},
      {"again: addiu $t0, $t0, -1\nbnez $t0, again\naddu $v0, $v0, $t0", 5, 0, {10}},
      {"vmov v1, 0\nb over\nvadd v1, v1, 1\nvadd v1, v1, 2\nover: vmov sum, v1\npop $v0\nxori $v0, $v0, PES",
       0,
       0,
       {0}},
  };
  for (const auto& [source, taken, links] : branches) {
    for (std::uint32_t n = 0; n < 3; ++n) cases.push_back({source, n - 1, 0, {taken[n] == 'T' ? 1U : 11U, links}});
  }
  check_scalar_cases(cases);
}

TEST_CASE("Loops") {
  std::vector<ScalarCase> cases = {
      {"loop $t0, done\naddiu $t0, $t0, 1\ndone: move $v0, $t0", 5, 0, {10}},
      {"loop $t0, one\naddiu $v0, $v0, 1\none: loop $t1, two\naddiu $v1, $v1, 1\ntwo:", 3, 4, {3, 4}},
      {"loop $t0, done\naddiu $v0, $v0, 1\ndone:", 66000, 0, {66000}},
  };
  for (std::uint32_t words = 1; words <= 5; ++words) {
    const std::string source =
        fmt::format("loop $t0, done\n.for n, 0, {}\naddiu $v0, $v0, 1\n.endfor\ndone: addiu $v1, $v1, 1", words);
    for (const std::uint32_t passes : {0U, 1U, 2U, 7U}) cases.push_back({source, passes, 0, {passes * words, 1}});
  }
  check_scalar_cases(cases);
}

TEST_CASE("A faulting word stops the run, and names the cause and its address") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"lui $t0, 0x4000\nadd $t1, $t0, $t0", "overflow at 4"},
      {"lui $t0, 0x8000\naddi $t1, $t0, -1", "overflow at 4"},
      {"lui $t0, 0x8000\nsub $zero, $zero, $t0", "overflow at 4"},
      {"nop\nli $t0, 2\nlw $t1, 0($t0)", "address at 8"},
      {"li $t0, 1\nlhu $t1, 0($t0)", "address at 4"},
      {"li $t0, 1\nsh $t1, 0($t0)", "address at 4"},
      {"li $t0, DATA_BYTES\nlb $t1, 0($t0)", "address at 4"},
      {"li $t0, -4\nsw $t1, 0($t0)", "address at 4"},
      {"lui $t0, 1\nsb $t1, 0($t0)", "address at 4"},
      {"li $t0, 6\njr $t0\nnop", "address at 6"},
      {"li $t0, 4 * CONTROL_WORDS\njr $t0\nnop", fmt::format("address at {}", 4 * Geometry{}.control_words)},
      {"lui $t0, 0x100\njr $t0\nnop", "address at 16777216"},
      {"li $t0, 65535\ndmaset LENGTH, $t0\ndmaset ROWS, $t0\ndmaset RUN, $t0", "none"},
      {"li $t0, -1\ndmaset STRIDE, $t0\ndmaset ROW_STEP, $t0\ndmaset ROW_PE, $t0", "none"},
      {"nop\npop $t0", "result_queue at 4"},
      {"vfirst.lt\npop $t0\npop $t0", "result_queue at 8"},
      {".for n, 0, 33\nvmov sum, 1\n.endfor", "result_queue at 128"},
      {".for n, 0, 33 - SIDE\nvfirst.lt\n.endfor\n.for n, 0, SIDE\nnop\n.endfor\nvmov columns, 1",
       "result_queue at 132"},
      {".for n, 0, 32\nvmov sum, 1\n.endfor", "none"},
      {"lui $t0, 0x4000\nb over\nnop\nadd $t1, $t0, $t0\nover:", "none"},
  };
  on_each_engine([&](Bench& bench) {
    for (const auto& [source, fault] : cases) {
      INFO(source);
      bench.load(source);
      CHECK(bench.fault() == fault);
    }
  });
}

TEST_CASE("Nothing after a faulting word takes effect") {
  on_each_engine([](Bench& bench) {
    bench.load("lui $t0, 0x4000\nsw $t0, cell\nadd $t1, $t0, $t0\nsw $t0, cell + 4\n.data\ncell: .word 1, 2\n.text");
    CHECK(bench.fault() == "overflow at 8");
    CHECK(read_word(bench.processor(), "cell") == 0x40000000);
    CHECK(read_word(bench.processor(), "cell", 1) == 2);
  });
}

// The assembler refuses these, so they replace the second word of a good program.
TEST_CASE("Illegal instructions") {
  const auto scalar = [](std::uint32_t bits) { return Word{bits}; };
  const Word jump = scalar(0x08000002);
  const Word loop = scalar(0x60000001);
  const Word halt = scalar(0x0000000d);
  const std::vector<Word> anywhere = {
      scalar(0x88000000) /* lwl */,
      scalar(0x98000000) /* lwr */,
      scalar(0xa8000000) /* swl */,
      scalar(0xb8000000) /* swr */,
      scalar(0x0000000c) /* syscall */,
      scalar(0x40000000) /* mfc0 */,
      scalar(0x44000000) /* mfc1 */,
      scalar(0x4c000000) /* mfc3 */,
      scalar(0x04020000) /* bltzl */,
      scalar(0x60000000) /* loop without a body */,
      scalar(0x48000800) /* mfc2 from 1 */,
      scalar(0x48800000) /* mtc2 to 0 */,
      scalar(0x48803800) /* mtc2 to 7 */,
      scalar(0x700000d0) /* dmaload of mode 3 */,
      scalar(0x70000014),
      encode({.kind = static_cast<Kind>(7)}),
      encode({.kind = Kind::kCompute, .alu = static_cast<Alu>(14)}),
      encode({.kind = Kind::kCompute, .cond = static_cast<Cond>(7)}),
      encode({.kind = Kind::kCompute, .alu = Alu::kAdd, .flags = Flags::kSet}),
      encode({.kind = Kind::kCompare, .route = Route::kShift}),
      encode({.kind = Kind::kTableWrite}),
  };
  on_each_engine([&](Bench& bench) {
    const auto check_after = [&](std::string_view first_words, const std::vector<Word>& words) {
      bench.load(fmt::format("li $t0, 2\n{}\nnop\nend:", first_words));
      for (const Word& word : words) {
        INFO(first_words << fmt::format(", then {:08x} {:08x}", word[0], word[1]));
        Program program = bench.program();
        program.text[2] = word;
        bench.load(program);
        CHECK(bench.fault() == "illegal_instruction at 8");
      }
    };
    check_after("nop", anywhere);
    for (const std::string_view before : {"b end", "beqz $t0, end", "loop $t0, end"}) {
      check_after(before, {jump, loop, halt});
    }
  });
}

}  // namespace
}  // namespace twistor::test
