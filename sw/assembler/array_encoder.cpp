#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "assembler/encoder.hpp"
#include "isa/array_mnemonics.hpp"
#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

constexpr int kHighWindowShift = 16;

// The suffixes of an array instruction, at most one of each group.
class Suffixes {
 public:
  explicit Suffixes(const Part& part) : part_(part) {
    for (std::string_view rest = part.suffixes(); !rest.empty();) {
      const std::string_view text = rest.substr(0, rest.find('.', 1));
      rest.remove_prefix(text.size());
      const ArraySuffix* suffix = find_named(kArraySuffixes, text.substr(1));
      if (suffix == nullptr) part.reject_suffix(text);
      Given& slot = given_.at(static_cast<std::size_t>(suffix->group));
      if (!slot.text.empty()) fail(part.where_is(text), fmt::format("`{}` cannot go with `{}`", text, slot.text));
      slot = {text, suffix->value};
    }
  }

  [[nodiscard]] bool has(SuffixGroup group) const { return !given(group).text.empty(); }
  [[nodiscard]] Location where(SuffixGroup group) const { return part_.where_is(given(group).text); }

  template <typename Enum>
  [[nodiscard]] Enum get(SuffixGroup group, Enum otherwise) const {
    return has(group) ? static_cast<Enum>(given(group).value) : otherwise;
  }

  void forbid(SuffixGroup group) const {
    if (has(group)) part_.reject_suffix(given(group).text);
  }

  void allow_only(std::initializer_list<SuffixGroup> groups) const {
    for (std::size_t index = 0; index < kSuffixGroups; ++index) {
      const auto group = static_cast<SuffixGroup>(index);
      if (std::ranges::count(groups, group) == 0) forbid(group);
    }
  }

 private:
  struct Given {
    std::string_view text;  // with its dot
    int value = 0;
  };

  [[nodiscard]] const Given& given(SuffixGroup group) const { return given_.at(static_cast<std::size_t>(group)); }

  Part part_;
  std::array<Given, kSuffixGroups> given_{};
};

// An instruction so far. A routing part may take `b` only if it is free or already what it needs.
struct Draft : ArrayOp {
  Regions regions = {};
  bool uses_b = false;
};

// What the second port of local memory can read.
bool is_unindexed_memory(const Operand& operand) { return operand.is(Type::kMemory) && operand.value.index == 0; }

int address_offset(const Operand& memory) {
  return static_cast<int>(memory.offset().signed_bits(kOffsetBits, "the offset"));
}

void set_a(Draft& op, const Operand& a) {
  if (a.is(Type::kVector)) {
    op.a_reg = a.value.reg;
  } else if (a.is(Type::kId)) {
    op.a_kind = AKind::kId;
  } else if (is_unindexed_memory(a)) {
    op.a_kind = AKind::kMemory;
    op.a_base = a.value.base;
    op.a_offset = address_offset(a);
    op.regions[0] = a.value.region;
  } else {
    a.reject("a PE register, `id` or memory without an index as operand a");
  }
}

void set_b(Draft& op, const Operand& b) {
  op.uses_b = true;
  switch (b.value.type) {
    case Type::kVector:
    case Type::kScalar:
      op.b_kind = b.is(Type::kVector) ? BKind::kRegister : BKind::kScalar;
      op.b_value = b.value.reg;
      break;
    case Type::kMemory:
      op.b_kind = BKind::kMemory;
      op.set_b_address(b.value.base, address_offset(b));
      op.b_index = b.value.index;
      op.regions[1] = b.value.region;
      break;
    case Type::kNumber:
      op.b_kind = BKind::kConstant;
      op.b_value = static_cast<std::uint16_t>(b.any_bits(kOperandBits, "a constant b"));
      break;
    case Type::kRouting:
      op.b_kind = BKind::kRoute;
      op.direction = static_cast<Direction>(b.value.reg);
      break;
    default:
      b.reject("a register, memory, a constant, `rr` or a neighbour as operand b");
  }
}

void set_c(ArrayOp& op, const Operand& c) {
  if (c.is(Type::kNumber)) {
    op.c_value = static_cast<int>(c.signed_bits(kFactorBits, "a constant c"));
  } else if (c.is(Type::kScalar) || (c.is(Type::kVector) && (c.value.reg < kNarrowRegisters || c.is_named()))) {
    op.c_kind = c.is(Type::kScalar) ? CKind::kScalar : CKind::kRegister;
    op.c_value = c.value.reg;
  } else {
    c.reject("one of `v0`..`v15`, a constant or a scalar register as operand c");
  }
}

void set_d(Draft& op, const Operand& d) {
  if (d.is(Type::kMemory) || d.is(Type::kBoth)) {
    op.store = true;
    op.d_base = d.value.base;
    op.d_offset = address_offset(d);
    op.d_index = d.value.index;
    op.regions[2] = d.value.region;
  } else if (d.is(Type::kSum) || d.is(Type::kColumns)) {
    op.tree = d.is(Type::kSum) ? Tree::kSum : Tree::kColumns;
  } else if (!d.is(Type::kVector) && !d.is(Type::kAcc)) {
    d.reject("a PE register, memory, `acc`, `sum` or `columns` as the destination");
  }
  op.d_reg = d.value.reg;
}

void route_from_memory(Draft& op, const Operand& source) {
  if (!is_unindexed_memory(source)) source.reject("memory without an index");
  const int offset = address_offset(source);
  if (op.a_kind == AKind::kMemory && (op.a_base != source.value.base || op.a_offset != offset)) {
    fail(source.where, "`route` shares a port with memory as operand a, so both must read the same word");
  }
  op.route = Route::kMemory;
  op.a_base = source.value.base;
  op.a_offset = offset;
  op.regions[0] = source.value.region;
}

void route_from_neighbour(ArrayOp& op, const Operand& source) {
  const auto direction = static_cast<Direction>(source.value.reg);
  if (op.b_kind == BKind::kRoute && op.direction != direction) {
    fail(source.where, "operand b is a routing operand, so `route` must name the same one");
  }
  op.route = Route::kShift;
  op.direction = direction;
}

void route_through_b(Draft& op, const Operand& source, Route route) {
  const Draft before = op;
  set_b(op, source);
  if (before.uses_b && op != before) {
    fail(source.where, "this goes through operand b, which the instruction beside it uses for something else");
  }
  op.route = route;
}

bool is_neighbour(const Operand& operand) {
  return operand.is(Type::kRouting) && static_cast<Direction>(operand.value.reg) != Direction::kOwn;
}

Operand routed_operand(const Part& part) {
  Suffixes(part).allow_only({});
  part.expect_operands("b");
  return part[0];
}

void add_routing(Draft& op, const Part& part, const Operand& source) {
  if (op.kind == Kind::kNone) op.kind = Kind::kCompare;
  if (op.kind != Kind::kCompute && op.kind != Kind::kCompare) {
    fail(part.where(), fmt::format("`{}` can only stand beside a computing or comparing instruction", part.name()));
  }
  if (op.route != Route::kNone) fail(part.where(), "the instruction beside this already routes");

  if (find_named(kArrayMnemonics, part.name())->form == ArrayForm::kLookup) {
    route_through_b(op, source, Route::kLookup);
  } else if (is_neighbour(source)) {
    route_from_neighbour(op, source);
  } else if (is_unindexed_memory(source)) {
    route_from_memory(op, source);
  } else {
    route_through_b(op, source, Route::kOperand);
  }
}

class InstructionEncoder {
 public:
  explicit InstructionEncoder(const Part& part)
      : part_(part), mnemonic_(*find_named(kArrayMnemonics, part.name())), suffixes_(part) {}

  Draft encode() {
    op_.is_unsigned = suffixes_.has(SuffixGroup::kUnsigned);
    op_.cond = suffixes_.get(SuffixGroup::kCondition, Cond::kAlways);
    op_.flags = suffixes_.get(SuffixGroup::kFlags, mnemonic_.flags);
    if (mnemonic_.form == ArrayForm::kFirst) {
      vote(Kind::kFirst, {SuffixGroup::kCondition});
    } else if (mnemonic_.form == ArrayForm::kCompare) {
      compare();
    } else if (mnemonic_.form == ArrayForm::kTableWrite) {
      table_write();
    } else {
      compute();
    }
    return op_;
  }

 private:
  void need_condition() const {
    if (op_.cond == Cond::kAlways) {
      fail(part_.where(), fmt::format("`{}{}` needs a condition, such as `.lt`", part_.name(), part_.suffixes()));
    }
  }

  void vote(Kind kind, std::initializer_list<SuffixGroup> allowed) {
    suffixes_.allow_only(allowed);
    need_condition();
    part_.expect_operands("");
    op_.kind = kind;
    op_.flags = Flags::kKeep;
  }

  void compare() {
    if (suffixes_.has(SuffixGroup::kVote) && mnemonic_.flags != Flags::kSet) {
      vote(mnemonic_.flags == Flags::kOr ? Kind::kAny : Kind::kAll, {SuffixGroup::kVote, SuffixGroup::kCondition});
      return;
    }
    suffixes_.allow_only({SuffixGroup::kUnsigned});
    part_.expect_operands("a, b");
    op_.kind = Kind::kCompare;
    set_a(op_, part_[0]);
    set_b(op_, part_[1]);
  }

  void table_write() {
    suffixes_.allow_only({});
    part_.expect_operands("b, c");
    op_.kind = Kind::kTableWrite;
    const std::array operands = {part_[0], part_[1]};
    for (const Operand& operand : operands) {
      if (!operand.is(Type::kNumber) && !operand.is(Type::kScalar)) operand.reject("a constant or a scalar register");
    }
    set_b(op_, operands[0]);
    set_c(op_, operands[1]);
  }

  void compute() {
    read_compute_suffixes();
    switch (mnemonic_.form) {
      case ArrayForm::kOperation:
        operation();
        break;
      case ArrayForm::kMove:
      case ArrayForm::kMultiply:
        destination("d, x");
        pass(part_[1], takes_factor() || op_.store);
        factor();
        break;
      case ArrayForm::kMultiplyRoute:
        multiply_route();
        break;
      case ArrayForm::kCapture:
        destination("d");
        factor();
        set_b(op_, {{.type = Type::kRouting}, part_.where()});
        break;
      default:
        shift();
    }
    if (suffixes_.has(SuffixGroup::kFactorUnsigned)) zero_extend_factor();
  }

  void read_compute_suffixes() {
    suffixes_.forbid(SuffixGroup::kVote);
    if (mnemonic_.form == ArrayForm::kMultiply) suffixes_.forbid(SuffixGroup::kMultiply);
    op_.kind = Kind::kCompute;
    op_.alu = mnemonic_.alu;
    op_.c_value = 1;
    op_.start = suffixes_.get(SuffixGroup::kMultiply, mnemonic_.start);
    op_.window = suffixes_.get(SuffixGroup::kWindow, Window::kLow);
    op_.saturate = suffixes_.get(SuffixGroup::kSaturate, Saturate::kNone);
    if (suffixes_.has(SuffixGroup::kRound)) {
      if (op_.start != Start::kZero) {
        fail(suffixes_.where(SuffixGroup::kRound), "`.r` goes on the instruction that opens a chain, not inside it");
      }
      op_.start = Start::kRound;
    }
  }

  [[nodiscard]] bool takes_factor() const {
    if (makes_own_factor(mnemonic_.alu)) return false;
    return mnemonic_.form == ArrayForm::kMultiply || suffixes_.has(SuffixGroup::kMultiply);
  }

  void destination(const std::string& usage) {
    part_.expect_operands(takes_factor() ? usage + ", c" : usage);
    set_d(op_, part_[0]);
  }

  void factor() {
    if (takes_factor()) set_c(op_, part_[part_.size() - 1]);
  }

  void operation() {
    if (op_.alu == Alu::kAdd) suffixes_.forbid(SuffixGroup::kFlags);
    if (op_.alu == Alu::kSelect) need_condition();
    if (makes_own_factor(op_.alu)) suffixes_.forbid(SuffixGroup::kFactorUnsigned);
    destination("d, a, b");
    set_a(op_, part_[1]);
    set_b(op_, part_[2]);
    factor();
  }

  // The operand that a short form leaves out is v0, which a flag suffix compares with.
  void pass(const Operand& x, bool memory_goes_to_a) {
    if (x.is(Type::kId) || (memory_goes_to_a && is_unindexed_memory(x))) {
      op_.alu = Alu::kPassA;
      set_a(op_, x);
      op_.uses_b = op_.flags != Flags::kKeep;
    } else {
      set_b(op_, x);
    }
  }

  void shift() {
    part_.expect_operands("d, x, n");
    set_d(op_, part_[0]);
    pass(part_[1], true);
    auto exponent = static_cast<int>(part_[2].within(0, kHighWindowShift, "the shift"));
    if (mnemonic_.form != ArrayForm::kShiftLeft) {
      suffixes_.forbid(SuffixGroup::kWindow);
      if (mnemonic_.form == ArrayForm::kShiftSigned) suffixes_.forbid(SuffixGroup::kUnsigned);
      op_.is_unsigned = mnemonic_.form == ArrayForm::kShiftUnsigned;
      op_.window = Window::kHigh;
      exponent = kHighWindowShift - exponent;
    }
    op_.c_value = 1 << exponent;
  }

  void multiply_route() {
    const bool loads = part_.size() > 3;
    part_.expect_operands(loads ? "d, dir, c, memory" : "d, dir, c");
    set_d(op_, part_[0]);
    const Operand direction = part_[1];
    if (loads ? !direction.is(Type::kRouting) : !is_neighbour(direction)) {
      direction.reject(loads ? "`rr`, `left`, `right`, `up` or `down`" : "`left`, `right`, `up` or `down`");
    }
    set_b(op_, direction);
    set_c(op_, part_[2]);
    if (loads) {
      route_from_memory(op_, part_[3]);
    } else {
      route_from_neighbour(op_, direction);
    }
  }

  // A constant that is not negative needs no extending, so a macro can pass either it or a register.
  void zero_extend_factor() {
    if (op_.c_kind == CKind::kRegister) {
      op_.c_kind = CKind::kRegisterUnsigned;
    } else if (op_.c_kind == CKind::kScalar || op_.c_value < 0) {
      fail(suffixes_.where(SuffixGroup::kFactorUnsigned), "`.cu` zero-extends only a PE register as operand c");
    }
  }

  const Part& part_;
  const ArrayMnemonic& mnemonic_;
  Suffixes suffixes_;
  Draft op_;
};

}  // namespace

compiler::Op encode_array(const std::optional<Part>& instruction, const std::optional<Part>& routing) {
  const bool routes_first = routing && instruction && routing->where().column < instruction->where().column;
  const Operand first = routes_first ? routed_operand(*routing) : Operand{};
  Draft draft = instruction ? InstructionEncoder(*instruction).encode() : Draft{};
  if (routing) add_routing(draft, *routing, routes_first ? first : routed_operand(*routing));
  return compiler::array_op(draft, draft.regions);
}

compiler::Op encode_move(compiler::Reg vector, const Operand& source) {
  Draft op{{.kind = Kind::kCompute, .c_value = 1, .d_reg = vector}};
  source.is(Type::kId) ? set_a(op, source) : set_b(op, source);
  if (source.is(Type::kId)) op.alu = Alu::kPassA;
  return compiler::array_op(op, op.regions);
}

}  // namespace twistor::assembly
