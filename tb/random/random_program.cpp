#include "random/random_program.hpp"

#include <fmt/format.h>

#include <random>

#include "assembler/assembler.hpp"
#include "isa/host_registers.hpp"
#include "isa/timing.hpp"
#include "iss/decoded_word.hpp"

namespace twistor::test {
namespace {

// These scalar registers are never a random destination.
constexpr int kTemporary = 26;
constexpr int kOtherTemporary = 27;
constexpr int kDataPointer = 28;
constexpr int kPassesLeft = 29;

// Beside transfers, the array keeps to the lower half of local memory through these, and the CU to its own data.
constexpr int kSafeBase = 1;
constexpr int kSafeIndex = 15;
constexpr int kCuDataBytes = 1024;
constexpr int kDataBytes = 4096;
constexpr int kWindowBytes = 1 << 16;
constexpr std::size_t kBodyWords = 1800;
constexpr std::size_t kMostGapWords = 12'000;  // so that every address fits an immediate

// Makes all state defined, from the window's noise.
constexpr std::string_view kPrologue = R"(
    li $t0, LOCAL_WORDS
    dmaset LENGTH, $t0
    dmaset RUN, $zero
    dmaset ROW_STEP, $zero
    li $t0, PES
    dmaset ROWS, $t0
    li $t0, 202
    dmaset STRIDE, $t0
    li $t0, 1
    dmaset ROW_PE, $t0
    lw $t0, memory
    dmaload $t0, $zero
    li $t1, TABLE_WORDS
    li $t2, 0
    loop $t1, filled
    lh $t3, 4($t2)
    addiu $t1, $t1, -1
    lutwrite $t1, $t3 || addiu $t2, $t2, 2
filled:
    dmawait 0
    .for n, 1, 32
        vmov v(n), [n]
    .endfor
    mthi $t3
    mtlo $t2
)";

class Generator {
 public:
  Generator(const Geometry& geometry, std::uint32_t seed)
      : geometry_(geometry), random_(seed), spreads_(seed % 3 == 0) {}

  RandomProgram generate(int passes) {
    // The first array instruction must leave nothing undefined for the lock step to see.
    Program program = assemble_text(
        fmt::format("vpassa.set acc, id, 5 || route 5\n{}\n.data\nmemory: .word 0", kPrologue), {geometry_});
    text_ = program.text;
    for (int number = 1; number < kRegisters; ++number) load(number, number == kDataPointer ? 512 : interesting());
    load(kPassesLeft, static_cast<std::uint32_t>(passes));
    const std::size_t top = text_.size();
    while (text_.size() < top + kBodyWords + gap_words_) section();
    plain(ScalarOp::kAddiu, kPassesLeft, kPassesLeft, -1);
    plain(ScalarOp::kBgtz, 0, kPassesLeft, static_cast<int>(top - text_.size() - 1));
    mixed(0);
    settle();
    text_.push_back({bits(ScalarOp::kBreak)});

    program.text = text_;
    program.lines.clear();
    for (int word = 0; word < std::ssize(text_); ++word) program.lines.push_back({"word", word, ""});
    while (program.data.size() < kDataBytes)
      program.data.push_back(static_cast<std::uint8_t>(interesting() >> below(32)));
    std::vector<std::uint8_t> memory;
    while (memory.size() < kWindowBytes) {
      const std::uint32_t value = interesting();
      memory.insert(memory.end(), {static_cast<std::uint8_t>(value), static_cast<std::uint8_t>(value >> 8)});
    }
    return {program, memory};
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<std::uint32_t>(limit)); }
  bool one_in(int chances) { return below(chances) == 0; }

  // Often near a power of two, where saturation and carries happen.
  std::uint32_t interesting() {
    if (one_in(2)) return static_cast<std::uint32_t>(random_());
    const std::uint32_t value =
        (1U << (one_in(2) ? 15 + 16 * below(2) : below(32))) + static_cast<std::uint32_t>(below(3) - 1);
    return one_in(2) ? value : ~value;
  }

  int pe_register(int count) { return one_in(6) ? below(count) : (pool_ + below(4)) % count; }
  int scalar_source() { return one_in(6) ? below(kRegisters) : 15 + (pool_ + below(4)) % 9; }
  int scalar_destination() {
    const int number = scalar_source();
    const bool is_reserved = (number >= kTemporary && number <= kPassesLeft) ||
                             (beside_transfers_ && number == kBaseRegisterBias + kSafeBase);
    return is_reserved ? 0 : number;
  }

  static std::uint32_t bits(ScalarOp op, int rt = 0, int rs = 0, int low = 0) {
    return scalar_instruction(op).pattern.match | kRsField.put(rs) | kRtField.put(rt) | kImmediateField.put(low);
  }
  void plain(ScalarOp op, int rt, int rs, int low) { text_.push_back({bits(op, rt, rs, low)}); }
  void load(int number, std::uint32_t value) {
    if (value >> 16 != 0) plain(ScalarOp::kLui, number, 0, static_cast<int>(value >> 16));
    plain(ScalarOp::kOri, number, value >> 16 != 0 ? number : 0, static_cast<int>(value));
  }

  void choose_address(int& base, int& offset, int& index) {
    offset = one_in(8) && !beside_transfers_ ? below(4096) - 2048 : below(3);
    base = one_in(2) ? 0 : beside_transfers_ ? kSafeBase : 1 + (pool_ + below(2)) % 7;
    index = !one_in(3) ? 0 : beside_transfers_ ? kSafeIndex : pe_register(kNarrowRegisters);
  }

  ArrayOp legal_fields() {
    ArrayOp op;
    do {
      for_each_field(op, [&]<typename T>(const Field& field, T& member) {
        if constexpr (std::is_enum_v<T>) {
          member = static_cast<T>(random_() % value_names(member).size());
        } else {
          member = static_cast<T>(interesting() >> (one_in(2) ? 0 : 32 - field.bits) & ((1U << field.bits) - 1));
        }
      });
      if (!one_in(4)) op.kind = Kind::kCompute;
      if (!one_in(3)) op.route = Route::kNone;
      if (one_in(2)) op.cond = Cond::kAlways;
      if (!one_in(4)) op.tree = Tree::kNone;
    } while (!is_legal(op));
    return op;
  }

  ArrayOp array_instruction() {
    ArrayOp op = legal_fields();
    op.a_reg = pe_register(kRegisters);
    op.d_reg = pe_register(kRegisters);
    if (beside_transfers_ && op.d_reg == kSafeIndex) op.d_reg = 0;
    int base = 0;
    int offset = 0;
    choose_address(op.a_base, op.a_offset, op.b_index);
    choose_address(op.d_base, op.d_offset, op.d_index);
    choose_address(base, offset, op.b_index);
    if (op.b_kind == BKind::kMemory) op.set_b_address(base, offset);
    if (op.b_kind == BKind::kRegister) op.b_value = pe_register(kRegisters);
    if (op.b_kind == BKind::kScalar) op.b_value = scalar_source();
    if (op.c_kind != CKind::kConstant)
      op.c_value = op.c_kind == CKind::kScalar ? scalar_source() : pe_register(kNarrowRegisters);
    if (op.c_kind == CKind::kConstant && one_in(3)) op.c_value = 1;
    return op;
  }

  // Any that neither changes the flow, nor needs its registers prepared.
  std::uint32_t scalar_instruction_bits() {
    using enum ScalarOperand;
    const ScalarInstruction& instruction = kScalarInstructions.at(random_() % kScalarInstructions.size());
    const ScalarOp op = instruction.op;
    const bool may_overflow = op == ScalarOp::kAdd || op == ScalarOp::kAddi || op == ScalarOp::kSub;
    const int rs = may_overflow ? kDataPointer : scalar_source();
    const int rd = static_cast<int>(kRdField.put(scalar_destination()));
    if (changes_flow(instruction)) return 0;
    const ScalarOperands& operands = instruction.operands;
    if (operands.has(kShift)) return bits(op, scalar_source(), 0, rd) | kShiftField.put(below(32));
    if (operands.has(kRd) && operands.has(kRs)) return bits(op, may_overflow ? kPassesLeft : scalar_source(), rs, rd);
    if (operands.has(kRd)) return bits(op, 0, 0, rd);
    if (operands.has(kSigned) || operands.has(kUnsigned)) {
      return bits(op, scalar_destination(), rs, static_cast<int>(interesting()));
    }
    if (operands.has(kAddress)) {
      const int size = instruction.name[1] == 'w' ? 4 : instruction.name[1] == 'h' ? 2 : 1;
      return bits(op, scalar_destination(), kDataPointer,
                  (one_in(4) ? below(kCuDataBytes - 4) - 508 : below(8)) / size * size);
    }
    if (operands.has(kStage)) return bits(op) | kStageField.put(below(16));
    return operands.has(kRs) && !is_transfer(op) ? bits(op, scalar_source(), rs) : 0;
  }

  // A word with this scalar instruction, and perhaps an array instruction that asks for no result.
  void mixed(std::uint32_t scalar) {
    ArrayOp op = array_instruction();
    if (one_in(3) || iss::DecodedWord(encode(op)).array.queues_result) op = {};
    text_.push_back(encode(op, scalar));
  }

  void random_word() {
    ArrayOp op = one_in(sparseness_) ? array_instruction() : ArrayOp{};
    const iss::ArrayPart part = iss::DecodedWord(encode(op)).array;
    const int asked = !part.queues_result ? 0 : part.tree == Tree::kColumns ? geometry_.side : 1;
    if (owed_ + asked > kResultQueueDepth) {
      op = {};
    } else {
      owed_ += asked;
    }
    const bool pops = owed_ > 0 && one_in(4);
    owed_ -= pops ? 1 : 0;
    text_.push_back(encode(op, pops ? bits(ScalarOp::kMfc2, scalar_destination()) : scalar_instruction_bits()));
  }

  void settle() {
    for (; owed_ > 0; --owed_) mixed(bits(ScalarOp::kMfc2, scalar_destination()));
  }

  // It leaves no result owed, so it may be skipped or repeated.
  void block(int most_words) {
    pool_ = below(kRegisters);
    sparseness_ = one_in(4) ? 4 : 1;
    for (int word = 1 + below(most_words); word > 0; --word) random_word();
    settle();
  }

  void branch_over_block() {
    using enum ScalarOperand;
    const ScalarInstruction* instruction = nullptr;
    do {
      instruction = &kScalarInstructions.at(random_() % kScalarInstructions.size());
    } while (!has_delay_slot(*instruction) && instruction->op != ScalarOp::kLoop);
    const ScalarOperands& operands = instruction->operands;
    const bool is_loop = instruction->op == ScalarOp::kLoop;
    const bool has_target_register = !operands.has(kBranch) && !operands.has(kTarget);
    const std::size_t setup = text_.size();
    if (has_target_register) plain(ScalarOp::kOri, kTemporary, 0, 0);
    if (is_loop) plain(ScalarOp::kAndi, kTemporary, scalar_source(), 3);
    const std::size_t branch = text_.size();
    const int rs = has_target_register || is_loop ? kTemporary : operands.has(kTarget) ? 0 : scalar_source();
    mixed(bits(instruction->op, operands.has(kRt) ? scalar_source() : 0, rs));
    if (!is_loop) mixed(scalar_instruction_bits());
    block(is_loop ? 12 : 4);

    const auto target = static_cast<std::uint32_t>(text_.size());
    if (operands.has(kRd)) text_[branch][0] |= kRdField.put(scalar_destination());
    if (has_target_register) text_[setup][0] |= 4 * target;
    if (!has_target_register)
      text_[branch][0] |= operands.has(kTarget) ? target : target - static_cast<std::uint32_t>(branch) - 1;
  }

  void transfer() {
    const int mode = below(3);
    const int length = one_in(20) ? 0 : 1 + below(one_in(3) ? 150 : 12);
    const int unit = mode == static_cast<int>(TransferMode::kBytes) ? 1 : 2;
    const std::array values{length,         below(7),      unit * (below(600) - 300), below(one_in(2) ? 3 : 12),
                            below(40) - 20, below(1 << 16)};
    for (std::size_t n = 0; n < values.size(); ++n) {
      plain(ScalarOp::kAddiu, kTemporary, 0, values.at(n));
      mixed(bits(ScalarOp::kMtc2, kTemporary) | kRdField.put(static_cast<int>(n) + 1));
    }
    const bool to_data = mode == static_cast<int>(TransferMode::kControl);
    const int internal =
        to_data ? kCuDataBytes + 2 * below(600) : below(256) << 16 | (geometry_.local_words * 5 / 8 + below(200));
    load(kTemporary, static_cast<std::uint32_t>(4096 + unit * below(one_in(2) ? 20000 : 100)));
    plain(ScalarOp::kLw, kOtherTemporary, 0, 0);  // `memory`, which no random store reaches
    plain(ScalarOp::kAddu, kOtherTemporary, kTemporary, static_cast<int>(kRdField.put(kTemporary)));
    load(kOtherTemporary, static_cast<std::uint32_t>(internal));
    mixed(bits(one_in(2) ? ScalarOp::kDmaload : ScalarOp::kDmastore, kOtherTemporary, kTemporary) |
          kShiftField.put(mode));
  }

  void transfers_beside_blocks() {
    constexpr int kBaseRegister = kBaseRegisterBias + kSafeBase;
    text_.push_back(encode({.kind = Kind::kCompute,
                            .alu = Alu::kAnd,
                            .a_reg = pe_register(kRegisters),
                            .b_kind = BKind::kConstant,
                            .b_value = 255,
                            .c_value = 1,
                            .d_reg = kSafeIndex},
                           bits(ScalarOp::kAndi, kBaseRegister, kBaseRegister, 255)));
    beside_transfers_ = true;
    for (int count = 1 + below(4); count > 0; --count) {
      transfer();
      if (one_in(2)) block(25);
      if (one_in(4)) mixed(bits(ScalarOp::kDmawait) | kWaitField.put(below(3)));
    }
    mixed(bits(ScalarOp::kDmawait));
    beside_transfers_ = false;
    plain(ScalarOp::kLw, scalar_destination(), 0, kCuDataBytes + 4 * below(400));
  }

  // To just before the edge of a page, so that the next section lies across it.
  void jump_over_gap() {
    const std::size_t page = page_words(static_cast<std::uint32_t>(geometry_.control_words));
    const std::size_t edge = ((text_.size() + 8) / page + 1 + static_cast<std::size_t>(below(8))) * page;
    const std::size_t target = edge - static_cast<std::size_t>(below(7));
    mixed(bits(ScalarOp::kJ) | static_cast<std::uint32_t>(target));
    mixed(scalar_instruction_bits());
    gap_words_ += target - text_.size();
    text_.resize(target, {UINT32_MAX});
  }

  void section() {
    if (spreads_ && gap_words_ < kMostGapWords && one_in(8)) jump_over_gap();
    if (one_in(14)) return transfers_beside_blocks();
    if (one_in(2)) return branch_over_block();
    load(scalar_destination(), interesting());
    block(30);
  }

  Geometry geometry_;
  std::mt19937 random_;
  bool spreads_;
  std::vector<Word> text_;
  std::size_t gap_words_ = 0;
  int pool_ = 0;
  int sparseness_ = 1;
  int owed_ = 0;
  bool beside_transfers_ = false;
};

}  // namespace

RandomProgram random_program(const Geometry& geometry, std::uint32_t seed, int passes) {
  return Generator(geometry, seed).generate(passes);
}

}  // namespace twistor::test
