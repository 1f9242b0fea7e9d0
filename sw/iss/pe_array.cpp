#include "iss/pe_array.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <utility>

// The loader picks the build of a function for the widest vectors that the host has.
#if defined(__x86_64__) && defined(__OPTIMIZE__) && __GNUC__ >= 12
#define FOR_WIDEST_VECTORS [[gnu::flatten, gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FOR_WIDEST_VECTORS
#endif

namespace twistor::iss {
namespace {

constexpr std::size_t kUsualPes = Geometry{}.pes();
constexpr std::uint16_t kTrue = 0xffff;
constexpr int kAccLowBits = 8;
constexpr std::int32_t kAccLowMask = (1 << kAccLowBits) - 1;

constexpr std::uint16_t low_half(auto value) { return static_cast<std::uint16_t>(value); }
constexpr std::uint16_t mask_if(bool condition) { return condition ? kTrue : 0; }

// Sign- or zero-extends without a branch.
class Extender {
 public:
  explicit Extender(bool is_unsigned) : sign_(is_unsigned ? 0 : 0x8000) {}
  std::int32_t operator()(std::uint16_t value) const { return (value ^ sign_) - sign_; }

 private:
  std::int32_t sign_;
};

// For a step in which no PE reads what another writes. At the usual size, it becomes a few vector instructions.
template <class Step>
void in_each_pe(std::size_t pes, Step step) {
  if (pes == kUsualPes) [[likely]] {
#pragma GCC ivdep
    for (std::size_t pe = 0; pe < kUsualPes; ++pe) step(pe);
  } else {
#pragma GCC ivdep
    for (std::size_t pe = 0; pe < pes; ++pe) step(pe);
  }
}

// The same for a step in which each PE has an address of its own, which vectors do not help.
template <class Step>
void one_by_one(std::size_t pes, Step step) {
  if (pes == kUsualPes) [[likely]] {
#pragma GCC unroll 64
    for (std::size_t pe = 0; pe < kUsualPes; ++pe) step(pe);
  } else {
    for (std::size_t pe = 0; pe < pes; ++pe) step(pe);
  }
}

template <class T, class Formula>
void assign(T* result, std::size_t pes, Formula formula) {
  in_each_pe(pes, [=](std::size_t pe) { result[pe] = static_cast<T>(formula(pe)); });
}

std::uint16_t broadcast_b(const ArrayOp& op, const ScalarRegisters& scalars) {
  return op.b_kind == BKind::kScalar ? low_half(scalars[static_cast<std::size_t>(op.b_reg())]) : low_half(op.b_value);
}

std::int32_t broadcast_c(const ArrayOp& op, const ScalarRegisters& scalars) {
  return op.c_kind == CKind::kScalar ? sign_extend(scalars[static_cast<std::size_t>(op.c_reg())], kFactorBits)
                                     : op.c_value;
}

}  // namespace

PeArray::PeArray(const Geometry& geometry, Memories& memories, ResultQueue& results, const Garbage& garbage)
    : side_(static_cast<std::size_t>(geometry.side)),
      pes_(side_ * side_),
      memories_(&memories),
      results_(&results),
      table_(static_cast<std::size_t>(geometry.table_words)) {
  for (std::size_t n = 1; n < kRegisters; ++n) {
    garbage.fill(std::span(registers_).subspan(n * pes_, pes_), part::kPeRegisters + n);
  }
  garbage.fill(std::span(acc_high_), part::kAcc);
  garbage.fill(std::span(acc_low_), part::kAcc, 1);
  for (const std::size_t copy : {std::size_t{0}, pes_}) garbage.fill(std::span(rr_).subspan(copy, pes_), part::kRr);
  garbage.fill(std::span(table_), part::kTable);
  garbage.fill(std::span(d_), part::kFlags);
  for (std::size_t pe = 0; pe < pes_; ++pe) {
    acc_low_[pe] &= kAccLowMask;
    less_[pe] = mask_if((d_[pe] & 1) != 0);
    greater_[pe] = mask_if((d_[pe] & 2) != 0);
  }
  std::iota(ids_.begin(), ids_.end(), 0);
}

std::int64_t PeArray::acc(std::size_t pe) const { return (std::int64_t{acc_high_[pe]} << kAccLowBits) + acc_low_[pe]; }

FOR_WIDEST_VECTORS void PeArray::execute(const ArrayPart& op, const ScalarRegisters& scalars) {
  if (op.kind == Kind::kCompute || op.kind == Kind::kCompare) {
    compute_or_compare(op, scalars);
  } else if (op.kind == Kind::kTableWrite) {
    table_[broadcast_b(op, scalars) % table_.size()] = low_half(broadcast_c(op, scalars));
  } else {
    vote(op);
  }
}

// `a` and `b` point into the state, so everything that reads them comes before anything is written.
void PeArray::compute_or_compare(const ArrayPart& op, const ScalarRegisters& scalars) {
  const std::uint16_t* a = operand_a(op, scalars);
  const std::uint16_t* b = operand_b(op, scalars);
  if (op.kind == Kind::kCompute) {
    predicated_ = op.is_predicated;
    if (predicated_ || op.alu == Alu::kSelect) evaluate(op.cond);
    op.is_unsigned ? run_alu<std::uint16_t>(op, a, b) : run_alu<std::int16_t>(op, a, b);
    accumulate(op, scalars);
  }
  if (op.flags != Flags::kKeep) compare(op, a, b);
  if (op.route != Route::kNone) route(op, scalars, b);
  if (op.d_reg == 0 && !op.store && op.tree == Tree::kNone) return;

  narrow(op);
  if (op.tree != Tree::kNone) add_up(op);
  if (op.store) store(op.d_address.with(scalars), op.d_index);
  if (op.d_reg != 0) write_d(&registers_[static_cast<std::size_t>(op.d_reg) * pes_]);
}

void PeArray::vote(const ArrayPart& op) {
  evaluate(op.cond);
  const auto first = std::find(holds_.begin(), holds_.end(), kTrue);
  if (op.kind == Kind::kFirst) {
    results_->push(first == holds_.end() ? -1 : static_cast<std::int32_t>(first - holds_.begin()));
  } else if (op.kind == Kind::kAny) {
    results_->push(first == holds_.end() ? 0 : 1);
  } else {
    results_->push(std::find(holds_.begin(), holds_.end(), 0) == holds_.end() ? 1 : 0);
  }
}

const std::uint16_t* PeArray::operand_a(const ArrayPart& op, const ScalarRegisters& scalars) {
  if (op.a_kind == AKind::kMemory) return read_line(op.a_address.with(scalars));
  return op.a_kind == AKind::kId ? ids_.data() : reg(op.a_reg).data();
}

const std::uint16_t* PeArray::operand_b(const ArrayPart& op, const ScalarRegisters& scalars) {
  switch (op.b_kind) {
    case BKind::kRegister:
      return reg(op.b_reg()).data();
    case BKind::kMemory:
      return op.b_index == 0 ? read_line(op.b_address.with(scalars))
                             : read_indexed(op.b_address.with(scalars), op.b_index);
    case BKind::kRoute:
      return neighbours(op.direction);
    default:
      assign(b_.data(), pes_, [b = broadcast_b(op, scalars)](std::size_t /*pe*/) { return b; });
      return b_.data();
  }
}

const std::uint16_t* PeArray::read_line(std::uint32_t address) {
  const std::size_t line = memories_->wrap(address);
  if (memories_->ownership.conflicts_in_any_pe(line, Access::kRead)) [[unlikely]] {
    for (std::size_t pe = 0; pe < pes_; ++pe) memories_->ownership.check_local(line, pe, Access::kRead);
  }
  return memories_->line(line);
}

const std::uint16_t* PeArray::read_indexed(std::uint32_t address, int index) {
  modify_address(address, index);
  check_addresses(Access::kRead);
  one_by_one(pes_, [b = b_.data(), local = memories_->line(0), lines = addresses_.data(), pes = pes_](std::size_t pe) {
    b[pe] = local[lines[pe] * pes + pe];
  });
  return b_.data();
}

// Most indices keep all the PEs clear of every transfer, and then one question serves for all.
void PeArray::check_addresses(Access access) const {
  Ownership& ownership = memories_->ownership;
  std::uint16_t first = UINT16_MAX;
  std::uint16_t last = 0;
  in_each_pe(pes_, [&, lines = addresses_.data()](std::size_t pe) {
    first = std::min(first, lines[pe]);
    last = std::max(last, lines[pe]);
  });
  if (!ownership.conflicts_near(first, last, access)) return;
  for (std::size_t pe = 0; pe < pes_; ++pe) {
    const std::size_t line = addresses_[pe];
    if (!ownership.conflicts_in_any_pe(line, access)) continue;
    if (access == Access::kRead || wrote(pe)) ownership.check_local(line, pe, access);
  }
}

const std::uint16_t* PeArray::neighbours(Direction direction) const {
  const std::array<std::size_t, 5> distances = {0, pes_ - 1, 1, pes_ - side_, side_};  // in the order of Direction
  return &rr_[distances[static_cast<std::size_t>(direction)]];
}

void PeArray::modify_address(std::uint32_t address, int index) {
  const auto last = static_cast<std::uint32_t>(memories_->local_words - 1);
  assign(addresses_.data(), pes_,
         [=, modifier = reg(index).data()](std::size_t pe) { return (address + modifier[pe]) & last; });
}

// The conditions after `ne` are the negations of the first three, and `always` is the negation of nothing.
void PeArray::evaluate(Cond cond) {
  using enum Cond;
  const std::uint16_t uses_less = mask_if(cond == kLt || cond == kNe || cond == kGe || cond == kEq);
  const std::uint16_t uses_greater = mask_if(cond == kGt || cond == kNe || cond == kLe || cond == kEq);
  const std::uint16_t negates = mask_if(cond != kLt && cond != kGt && cond != kNe);
  assign(holds_.data(), pes_, [=, less = less_.data(), greater = greater_.data()](std::size_t pe) {
    return ((less[pe] & uses_less) | (greater[pe] & uses_greater)) ^ negates;
  });
}

// `Operand` is the type of `a` and `b`, which extends them.
template <class Operand>
void PeArray::run_alu(const ArrayPart& op, const std::uint16_t* a, const std::uint16_t* b) {
  const auto apply = [&](auto operation) {
    assign(x_.data(), pes_,
           [=](std::size_t pe) { return operation(static_cast<Operand>(a[pe]), static_cast<Operand>(b[pe])); });
  };
  // clang-format off
  switch (op.alu) {
    case Alu::kPassB:    return apply([](int /*first*/, int second) { return second; });
    case Alu::kPassA:    return apply([](int first, int /*second*/) { return first; });
    case Alu::kAdd:      return apply([](int first, int second) { return first + second; });
    case Alu::kSub:      return apply([](int first, int second) { return first - second; });
    case Alu::kAnd:      return apply([](int first, int second) { return first & second; });
    case Alu::kOr:       return apply([](int first, int second) { return first | second; });
    case Alu::kXor:      return apply([](int first, int second) { return first ^ second; });
    case Alu::kMin:      return apply([](int first, int second) { return std::min(first, second); });
    case Alu::kMax:      return apply([](int first, int second) { return std::max(first, second); });
    case Alu::kGate:     return apply([](int first, int second) { return first >= second ? first : 0; });
    case Alu::kLess:     return apply([](int first, int second) { return first < second ? 1 : 0; });
    case Alu::kDistance: return apply([](int first, int second) { return std::abs(first - second); });
    case Alu::kSelect:
      return assign(x_.data(), pes_, [=, holds = holds_.data()](std::size_t pe) {
        return static_cast<Operand>((a[pe] & holds[pe]) | (b[pe] & ~holds[pe]));
      });
    case Alu::kBytes:  // the product fits `x`, and the decoded `c` is 1
      return assign(x_.data(), pes_,
                    [=](std::size_t pe) { return ((a[pe] & 0xff) - (b[pe] & 0xff)) * ((a[pe] >> 8) - (b[pe] >> 8)); });
  }
  // clang-format on
}

// acc = start + x * c
void PeArray::accumulate(const ArrayPart& op, const ScalarRegisters& scalars) {
  static constexpr std::array kHalfUnits = {0, 1 << 7, 1 << 15};  // in the order of Window
  std::int32_t* high = acc_high_.data();
  std::int32_t* low = acc_low_.data();
  const auto split = [](std::int32_t value) { return std::pair{value >> kAccLowBits, value & kAccLowMask}; };
  const auto add = [&](auto start, auto c) {
    in_each_pe(pes_, [=, x = x_.data()](std::size_t pe) {
      const auto [start_high, start_low] = start(pe);
      const auto [c_high, c_low] = split(c(pe));
      const auto [carry, sum_low] = split(start_low + x[pe] * c_low);
      high[pe] = static_cast<std::int32_t>(static_cast<std::uint32_t>(start_high) +
                                           static_cast<std::uint32_t>(x[pe] * c_high + carry));
      low[pe] = sum_low;
    });
  };
  const auto with = [&](auto c) {
    if (op.start == Start::kAcc) return add([=](std::size_t pe) { return std::pair{high[pe], low[pe]}; }, c);
    if (op.start == Start::kCarry)
      return add([=](std::size_t pe) { return split(high[pe] >> (kOperandBits - kAccLowBits)); }, c);
    if (op.start == Start::kZero) return add([=](std::size_t /*pe*/) { return split(0); }, c);
    add([=, half = kHalfUnits[static_cast<std::size_t>(op.window)]](std::size_t /*pe*/) { return split(half); }, c);
  };
  if (!op.multiplies) {
    with([](std::size_t /*pe*/) { return 1; });
  } else if (op.c_kind == CKind::kConstant || op.c_kind == CKind::kScalar) {
    with([c = broadcast_c(op, scalars)](std::size_t /*pe*/) { return c; });
  } else {
    const Extender extend(op.c_kind == CKind::kRegisterUnsigned);
    with([=, c = reg(op.c_reg()).data()](std::size_t pe) { return extend(c[pe]); });
  }
}

void PeArray::narrow(const ArrayPart& op) {
  const std::int32_t* high = acc_high_.data();
  const std::int32_t* low = acc_low_.data();
  const auto saturate = [&](auto windowed) {
    if (op.saturate == Saturate::kNone) return assign(d_.data(), pes_, windowed);
    const std::int32_t least = op.saturate == Saturate::kSigned ? -0x8000 : 0;
    assign(d_.data(), pes_, [=](std::size_t pe) { return std::min(std::max(windowed(pe), least), least + 0xffff); });
  };
  if (op.window != Window::kLow) {
    const int shift = op.window == Window::kHigh ? kOperandBits - kAccLowBits : 0;
    saturate([=](std::size_t pe) { return high[pe] >> shift; });
  } else if (op.saturate == Saturate::kNone) {
    saturate([=](std::size_t pe) { return (high[pe] << kAccLowBits) | low[pe]; });
  } else {
    // Limited first, so that the shift loses nothing that saturation would have seen.
    saturate([=](std::size_t pe) { return (std::min(std::max(high[pe], -0x8000), 0x8000) << kAccLowBits) | low[pe]; });
  }
}

void PeArray::compare(const ArrayPart& op, const std::uint16_t* a, const std::uint16_t* b) {
  const auto ordered = [bias = op.is_unsigned ? 0x8000 : 0](std::uint16_t value) {
    return static_cast<std::int16_t>(value ^ bias);
  };
  const auto update = [&](auto combine) {
    assign(less_.data(), pes_, [=, less = less_.data()](std::size_t pe) {
      return combine(less[pe], mask_if(ordered(a[pe]) < ordered(b[pe])));
    });
    assign(greater_.data(), pes_, [=, greater = greater_.data()](std::size_t pe) {
      return combine(greater[pe], mask_if(ordered(a[pe]) > ordered(b[pe])));
    });
  };
  if (op.flags == Flags::kAnd) return update(std::bit_and{});
  if (op.flags == Flags::kOr) return update(std::bit_or{});
  update([](std::uint16_t /*flag*/, std::uint16_t holds) { return holds; });
}

void PeArray::route(const ArrayPart& op, const ScalarRegisters& scalars, const std::uint16_t* b) {
  std::uint16_t* next = d_.data();  // which is free until narrow()
  if (op.route == Route::kLookup) {
    one_by_one(
        pes_, [=, table = table_.data(), last = table_.size() - 1](std::size_t pe) { next[pe] = table[b[pe] & last]; });
  } else {
    const std::uint16_t* from = op.route == Route::kShift    ? neighbours(op.direction)
                                : op.route == Route::kMemory ? read_line(op.a_address.with(scalars))
                                                             : b;
    assign(next, pes_, [=](std::size_t pe) { return from[pe]; });
  }
  in_each_pe(pes_, [=, rr = rr_.data(), again = &rr_[pes_]](std::size_t pe) { rr[pe] = again[pe] = next[pe]; });
}

void PeArray::store(std::uint32_t address, int index) {
  const std::size_t line = memories_->wrap(address);
  stored_line_ = index == 0 ? std::optional(line) : std::nullopt;
  if (index != 0 || memories_->ownership.conflicts_in_any_pe(line, Access::kWrite)) {
    modify_address(address, index);
    check_addresses(Access::kWrite);
  }
  if (index == 0) return write_d(memories_->line(line));
  const auto scatter = [local = memories_->line(0), lines = addresses_.data(), d = d_.data(), pes = pes_](auto writes) {
    one_by_one(pes, [=](std::size_t pe) {
      if (writes(pe)) local[lines[pe] * pes + pe] = d[pe];
    });
  };
  if (!predicated_) return scatter([](std::size_t /*pe*/) { return true; });
  scatter([holds = holds_.data()](std::size_t pe) { return holds[pe] != 0; });
}

void PeArray::write_d(std::uint16_t* destination) const {
  const std::uint16_t* d = d_.data();
  if (!predicated_) return assign(destination, pes_, [=](std::size_t pe) { return d[pe]; });
  assign(destination, pes_,
         [=, holds = holds_.data()](std::size_t pe) { return (d[pe] & holds[pe]) | (destination[pe] & ~holds[pe]); });
}

void PeArray::add_up(const ArrayPart& op) {
  const Extender extend(op.is_unsigned);
  std::int32_t total = 0;
  for (std::size_t column = 0; column < side_; ++column) {
    std::int32_t sum = 0;
    for (std::size_t pe = column; pe < pes_; pe += side_) sum += wrote(pe) ? extend(d_[pe]) : 0;
    if (op.tree == Tree::kColumns) results_->push(sum);
    total += sum;
  }
  if (op.tree == Tree::kSum) results_->push(total);
}

}  // namespace twistor::iss
