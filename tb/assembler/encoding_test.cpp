// The bits of each instruction: against the manual, against GNU as, and back through the disassembler.
#include <fmt/format.h>

#include <cstring>
#include <random>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include "assembler/assembler.hpp"
#include "isa/scalar_syntax.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace twistor {
namespace {

Word word_of(const std::string& line) {
  const Program program = assemble_text(line);
  REQUIRE(program.text.size() == 1);
  return program.text.front();
}

// The fields that are not zero, in the words of docs/internals/encodings.md.
std::string fields_of(const std::string& line) {
  const ArrayOp op = decode(word_of(line));
  std::string text;
  for_each_field(op, [&]<typename T>(const Field& field, T value) {
    if (value == T{}) return;
    text += fmt::format("{}{}=", text.empty() ? "" : " ", field.name);
    if constexpr (std::is_enum_v<T>) {
      text += value_name(value);
    } else {
      text += std::to_string(value);
    }
  });
  return text;
}

int draw(std::mt19937& random, int least, int most) { return std::uniform_int_distribution(least, most)(random); }

ArrayOp any_legal_op(std::mt19937& random) {
  ArrayOp op;
  do {
    for_each_field(op, [&]<typename T>(const Field& field, T& value) {
      if constexpr (std::is_enum_v<T>) {
        value = static_cast<T>(random() % value_names(value).size());
      } else {
        value = static_cast<T>(random() % (1U << field.bits));
      }
    });
  } while (!is_legal(op));
  return decode(encode(op));
}

void clear_unused_sources(ArrayOp& op) {
  if (op.a_kind != AKind::kRegister) op.a_reg = 0;
  if (op.a_kind != AKind::kMemory && op.route != Route::kMemory) op.a_base = op.a_offset = 0;
  if (op.b_kind != BKind::kMemory) op.b_index = 0;
  if (op.b_kind == BKind::kMemory) op.set_b_address(op.b_base(), op.b_offset());
  if (op.b_kind == BKind::kRegister || op.b_kind == BKind::kScalar) op.b_value = op.b_reg();
  if (op.b_kind == BKind::kRoute) op.b_value = 0;
  if (op.b_kind != BKind::kRoute && op.route != Route::kShift) op.direction = Direction::kOwn;
  if (op.c_kind != CKind::kConstant) op.c_value = op.c_reg();
}

// A computing instruction with zero in every field that it does not use, and no second way to say the same.
ArrayOp tidy_compute_op(std::mt19937& random) {
  ArrayOp op = any_legal_op(random);
  op.kind = Kind::kCompute;
  clear_unused_sources(op);
  if (op.store || op.d_reg % 2 == 0) op.tree = Tree::kNone;
  if (op.tree != Tree::kNone) op.d_reg = 0;
  if (!op.store) op.d_base = op.d_offset = op.d_index = 0;
  if (op.alu == Alu::kSelect && op.cond == Cond::kAlways) op.cond = Cond::kEq;
  if (makes_own_factor(op.alu)) {
    op.c_kind = CKind::kConstant;
    op.c_value = 1;
  }
  const bool has_own_route = op.b_kind == BKind::kRoute || (op.b_kind == BKind::kMemory && op.b_index == 0);
  if (op.route == Route::kOperand && has_own_route) op.route = Route::kLookup;
  return op;
}

std::string random_operand(ScalarOperand role, std::mt19937& random) {
  const auto one_of = [&](int least, int most) {
    const int choice = draw(random, 0, 3);
    return choice == 0 ? least : choice == 1 ? most : draw(random, least, most);
  };
  // clang-format off
  switch (role) {
    case ScalarOperand::kShift: return std::to_string(one_of(0, 31));
    case ScalarOperand::kSigned: return std::to_string(one_of(-32768, 32767));
    case ScalarOperand::kUnsigned: return std::to_string(one_of(0, 65535));
    case ScalarOperand::kAddress: return fmt::format("{}(${})", one_of(-32768, 32767), one_of(0, 31));
    case ScalarOperand::kBranch:
    case ScalarOperand::kTarget: return draw(random, 0, 1) == 0 ? "first" : "last";
    case ScalarOperand::kQueue: return "$0";
    case ScalarOperand::kTransferNumber: return fmt::format("${}", one_of(1, 6));
    default: return fmt::format("${}", kScalarRegisterNames.at(static_cast<std::size_t>(one_of(0, 31))));
  }
  // clang-format on
}

// Empty for the few that GNU as refuses, as MIPS cannot restart them after an exception.
std::string random_line(const ScalarSpelling& spelling, std::mt19937& random) {
  std::vector<std::string> operands;
  for (const ScalarOperand role : spelling.operands) operands.push_back(random_operand(role, random));
  const bool links = spelling.op == ScalarOp::kBltzal || spelling.op == ScalarOp::kBgezal;
  if ((links && operands[0] == "$ra") || (spelling.op == ScalarOp::kJalr && operands[0] == operands[1])) return "";
  std::string line(spelling.name);
  for (const std::string& operand : operands) line += (&operand == operands.data() ? " " : ", ") + operand;
  return line + (changes_flow(scalar_instruction(spelling.op)) ? "\nnop\n" : "\n");
}

std::string mips_source() {
  std::vector<ScalarSpelling> spellings;
  for (const ScalarInstruction& instruction : kScalarInstructions) {
    if (instruction.op < ScalarOp::kLoop) spellings.push_back(instruction);
  }
  const std::set<std::string_view> only_ours = {"halt", "pop", "dmaset"};
  for (const ScalarSpelling& pseudo : kPseudoInstructions) {
    if (!only_ours.contains(pseudo.name)) spellings.push_back(pseudo);
  }
  std::mt19937 random(1);
  std::string source = "first:\njalr $t0\nnop\nlw $t0, 64\n";
  for (const char* value : {"0", "-1", "32767", "32768", "-32768", "-32769", "65535", "65536", "65537", "0x12345678",
                            "0xffff0000", "0xffff8000", "0xffffffff", "-2147483648"}) {
    source += fmt::format("li $t0, {}\n", value);
  }
  for (const ScalarSpelling& spelling : spellings) {
    for (int i = 0; i < 24; ++i) source += random_line(spelling, random);
  }
  return source + "last:\nnop\n";
}

TEST_CASE("Every MIPS instruction gives the same word as GNU as") {
  const std::string source = mips_source();
  const Program program = assemble_text(source);
  const test::Scratch scratch;
  scratch.write("all.s", ".set noreorder\n.set noat\n" + source);
  // To GNU as, `div rs, rt` is a macro that checks the divisor. The bare instruction names $0 first.
  const std::string bytes = scratch.output(R"(sed -E 's/^(divu?) /\1 $0, /' all.s | mipsel-linux-gnu-as -mips1 -o all.o
      mipsel-linux-gnu-objcopy -O binary -j .text all.o all.bin && cat all.bin)");
  REQUIRE(bytes.size() >= 4 * program.text.size());

  std::set<ScalarOp> seen;
  for (std::size_t index = 0; index < program.text.size(); ++index) {
    std::uint32_t theirs = 0;
    std::memcpy(&theirs, &bytes[4 * index], 4);
    INFO(disassemble(program.text[index]));
    REQUIRE(program.text[index] == Word{theirs});
    seen.insert(decode_scalar(theirs)->op);
  }
  CHECK(seen.size() == static_cast<std::size_t>(ScalarOp::kLoop));
}

TEST_CASE("The scalar extensions and an array instruction have the manual's bits") {
  CHECK(assemble_text("loop $a0, end\nnop\nnop\nend:").text.front() == Word{0x60800002});
  CHECK(word_of("dmaload $1, $2") == Word{0x70220010});
  CHECK(word_of("dmaload.b $1, $2") == Word{0x70220050});
  CHECK(word_of("dmastore.c $1, $2") == Word{0x70220091});
  CHECK(word_of("dmawait 1023") == Word{0x7000ffd2});
  CHECK(word_of("stage 15") == Word{0x700003d3});
  CHECK(word_of("vadd v1, v2, v3") == Word{0, 0x811, 0x800006, 0x8000, 0});
  CHECK(word_of("route down") == Word{0, 2, 0, 0, 0x118000});
}

TEST_CASE("Operands and suffixes reach their fields") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"vsub.mac.u.cu.m.us.ge.ors v31:[$s7 - 2048 + v15], [$s1 + 2047], [$s2 - 1 + v3], v15",
       "kind=compute alu=sub is_unsigned=1 a_kind=memory a_base=1 a_offset=2047 b_kind=memory b_value=12287 b_index=3 "
       "c_kind=register_unsigned c_value=15 start=acc window=middle saturate=unsigned d_reg=31 store=1 d_base=7 "
       "d_offset=-2048 d_index=15 cond=ge flags=or"},
      {"vand.mcc.h.s.lt.set sum, id, -32768, -131072",
       "kind=compute alu=and a_kind=id b_kind=constant b_value=32768 c_value=-131072 start=carry window=high "
       "saturate=signed tree=sum cond=lt flags=set"},
      {"vor.r.mul.gt.ands columns, v1, $t0, $ra",
       "kind=compute alu=or a_reg=1 b_kind=scalar b_value=8 c_kind=scalar c_value=31 start=round tree=columns cond=gt "
       "flags=and"},
      {"vxor.ne acc, v0, 65535", "kind=compute alu=xor b_kind=constant b_value=65535 c_value=1 cond=ne"},
      {"vmin.le acc, v0, rr", "kind=compute alu=min b_kind=route c_value=1 cond=le"},
      {"vmax.mul acc, v0, left, v2", "kind=compute alu=max b_kind=route c_kind=register c_value=2 direction=left"},
      {"vgate acc, v0, right", "kind=compute alu=gate b_kind=route c_value=1 direction=right"},
      {"vsel.eq acc, v0, up", "kind=compute alu=select b_kind=route c_value=1 cond=eq direction=up"},
      {"vslt.mac acc, v1, v2, 4", "kind=compute alu=less a_reg=1 b_value=2 c_value=4 start=acc"},
      {"vabsd.mac acc, v1, v2", "kind=compute alu=distance a_reg=1 b_value=2 c_value=1 start=acc"},
      {"vbytes.mac acc, v1, $t0", "kind=compute alu=bytes a_reg=1 b_kind=scalar b_value=8 c_value=1 start=acc"},
      {"smdslgt.u v1, v2", "kind=compare is_unsigned=1 a_reg=1 b_value=2 flags=set"},
      {"ands v1, v2 || route v2", "kind=compare a_reg=1 b_value=2 flags=and route=operand"},
      {"ors [5], v2 || route [5]", "kind=compare a_kind=memory a_offset=5 b_value=2 flags=or route=memory"},
      {"ors.all.ne", "kind=any cond=ne"},
      {"ands.lt.all", "kind=all cond=lt"},
      {"vfirst.gt", "kind=first cond=gt"},
      {"lutwrite $t0, -1", "kind=table_write b_kind=scalar b_value=8 c_value=-1"},
      {"route [$s3 + 4]", "kind=compare a_base=3 a_offset=4 route=memory"},
      {"route [4 + v1]", "kind=compare b_kind=memory b_value=4 b_index=1 route=operand"},
      {"lut [4]", "kind=compare b_kind=memory b_value=4 route=lookup"},
      {"vmul acc, [1], 2 || lut v9",
       "kind=compute alu=pass_a a_kind=memory a_offset=1 b_value=9 c_value=2 route=lookup"},
  };
  for (const auto& [line, fields] : cases) {
    INFO(line);
    CHECK(fields_of(line) == fields);
    const std::string text = disassemble(word_of(line));
    CHECK_FALSE(text.starts_with(".raw"));
    CHECK(word_of(text) == word_of(line));
  }
}

TEST_CASE("Short forms are the long ones, and order does not matter") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"vmov v1, v2", "vpassb v1, v0, v2"},
      {"vmov v1, id", "vpassa v1, id, v0"},
      {"vmov v1, [3]", "vpassb v1, v0, [3]"},
      {"vmov [1], [3]", "vpassa [1], [3], v0"},
      {"vmov v2:[1], [3]", "vpassa v2:[1], [3], v0"},
      {"vmov [1], [3 + v2]", "vpassb [1], v0, [3 + v2]"},
      {"vmul v1, [3], 5", "vpassa.mul v1, [3], v0, 5"},
      {"vmac v1, v2, 5", "vpassb.mac v1, v0, v2, 5"},
      {"vmcc v1, [v2], 5", "vpassb.mcc v1, v0, [v2], 5"},
      {"vmul.cu v1, v2, 5", "vmul v1, v2, 5"},
      {"vsll v1, v2, 16", "vmul v1, v2, 65536"},
      {"vsra.r v1, [2], 3", "vmul.h.r v1, [2], 8192"},
      {"vsrl v1, v2, 16", "vmul.h.u v1, v2, 1"},
      {"vcmp v1, 3", "smdslgt v1, 3"},
      {"smdmra acc, left, 7", "vmac acc, left, 7 || route left"},
      {"smdmra.mul.r.m acc, up, 7", "vmul.r.m acc, up, 7 || route up"},
      {"smdmra v1, rr, v2, [$s1]", "vmac v1, rr, v2 || route [$s1]"},
      {"cdpe v1", "vmov v1, rr"},
      {"cdpe.mul.h v1, v2 || lut rr", "vmul.h v1, rr, v2 || lut rr"},
      {"vmov v1, -1 || route 65535", "vmov v1, 65535 || route -1"},
      {"vsub.lt.s.h.u.mac v1, v2, v3, 4", "vsub.mac.u.h.s.lt v1, v2, v3, 4"},
      {"route up || halt || vmov v1, v2", "vmov v1, v2 || route up || break"},
      {"pop $t0", "mfc2 $t0, $0"},
      {"dmaset ROW_PE, $t0", "mtc2 $t0, $6"},
      {"la $t0, 5", "addiu $t0, $zero, 5"},
  };
  for (const auto& [brief, full] : cases) {
    INFO(brief);
    CHECK(word_of(brief) == word_of(full));
  }
}

TEST_CASE("The disassembler writes what a programmer would") {
  for (const char* line :
       {"nop", "vadd.mac acc, [$s1 - 3], [$s1 + 3], 1200 || addiu $s1, $s1, 1", "vmov v1, id", "smdmra.u.m v1, left, 7",
        "smdmra.mul acc, rr, v2, [$s1]", "vmul.r.h [-4 + v2], v3, $t0", "vmov v1, -1 || route up || dmaset STRIDE, $a0",
        "dmastore.b $a0, $a1", "move $t0, $t1", "lw $t0, -4($sp)", "ors.all.ne || halt", "lut v3 || stage 2"}) {
    CHECK(disassemble(word_of(line)) == line);
  }
  CHECK(disassemble(Word{0x1500fffe}, 0x40) == "bnez $t0, 0x3c");
  CHECK(disassemble(Word{0x4d}) == ".raw 0x4d, 0x0, 0x0, 0x0, 0x0  # break");
  CHECK(disassemble(Word{0, 7}) == ".raw 0x0, 0x7, 0x0, 0x0, 0x0  # illegal");
}

TEST_CASE("Every tidy computing instruction has a spelling") {
  std::mt19937 random(2);
  for (int i = 0; i < 5000; ++i) {
    const Word word = encode(tidy_compute_op(random));
    const std::string line = disassemble(word);
    INFO(line);
    REQUIRE_FALSE(line.starts_with(".raw"));
    REQUIRE(word_of(line) == word);
  }
}

TEST_CASE("Every scalar instruction has a spelling") {
  const Program program = assemble_text(mips_source() + "loop $t0, end\ndmaload.c $1, $2\ndmawait 9\nstage one\nend:");
  const std::string source = disassemble(program);
  CHECK(source.find(".raw") == std::string::npos);
  const Program again = assemble_text(source);
  CHECK(again.text == program.text);
  CHECK(again.text_labels == program.text_labels);
  CHECK(again.stages == program.stages);
}

TEST_CASE("Random words assemble back to the same bits") {
  std::mt19937 random(3);
  Program program;
  while (std::ssize(program.text) < program.geometry.control_words) {
    // Sparse bits leave the fields of no operand clear often enough.
    const ScalarPattern pattern = kScalarInstructions.at(random() % kScalarInstructions.size()).pattern;
    auto scalar = static_cast<std::uint32_t>(random());
    for (int thinning = draw(random, 0, 3); thinning > 0; --thinning) scalar &= static_cast<std::uint32_t>(random());
    scalar = (scalar & ~pattern.mask) | pattern.match;

    const int choice = draw(random, 0, 3);
    Word word = encode(choice == 0 ? ArrayOp{} : choice == 1 ? tidy_compute_op(random) : any_legal_op(random), scalar);
    if (choice == 3) word.at(random() % word.size()) = static_cast<std::uint32_t>(random());
    program.text.push_back(word);
  }
  CHECK(assemble_text(disassemble(program)).text == program.text);
}

}  // namespace
}  // namespace twistor
