#include "iss/control_unit.hpp"

#include "iss/trap.hpp"

namespace twistor::iss {
namespace {

using enum ScalarOp;

constexpr std::int64_t as_signed(std::uint32_t value) { return static_cast<std::int32_t>(value); }
constexpr std::uint32_t low_word(auto value) { return static_cast<std::uint32_t>(value); }

std::uint32_t without_overflow(std::int64_t value) {
  if (value != as_signed(low_word(value))) throw Trap{Fault::kOverflow};
  return low_word(value);
}

bool branches(ScalarOp op, std::uint32_t s, std::uint32_t t) {
  switch (op) {
    case kBeq:
      return s == t;
    case kBne:
      return s != t;
    case kBlez:
      return as_signed(s) <= 0;
    case kBgtz:
      return as_signed(s) > 0;
    case kBltz:
    case kBltzal:
      return as_signed(s) < 0;
    case kBgez:
    case kBgezal:
      return as_signed(s) >= 0;
    default:
      return true;
  }
}

}  // namespace

ControlUnit::ControlUnit(Memories& memories, ResultQueue& results, const Garbage& garbage)
    : memories_(&memories), results_(&results), hi_(garbage.word(part::kHi)), lo_(garbage.word(part::kLo)) {
  for (std::size_t n = 1; n < registers_.size(); ++n) registers_[n] = garbage.word(part::kScalarRegisters + n);
  for (std::size_t n = 0; n < kTransferRegisters.size(); ++n) {
    set_transfer_register(n, garbage.word(part::kTransferRegisters + n));
  }
}

[[gnu::flatten]] void ControlUnit::execute(const ScalarPart& scalar) {
  const std::uint32_t s = registers_[scalar.rs];
  const std::uint32_t t = registers_[scalar.rt];
  if (scalar.changes_flow) {
    registers_[scalar.destination] = change_flow(scalar, s, t);
  } else {
    registers_[scalar.destination] = calculate(scalar, s, t);
    move_on();
  }
  registers_[0] = 0;
}

std::uint32_t ControlUnit::calculate(const ScalarPart& scalar, std::uint32_t s, std::uint32_t t) {
  const std::int64_t immediate = signed_immediate(scalar.bits);
  const std::uint32_t unsigned_immediate = kImmediateField.get(scalar.bits);
  const std::uint32_t shift = kShiftField.get(scalar.bits);
  // clang-format off
  switch (scalar.op) {
    case kSll:   return t << shift;
    case kSrl:   return t >> shift;
    case kSra:   return low_word(as_signed(t) >> shift);
    case kSllv:  return t << (s % 32);
    case kSrlv:  return t >> (s % 32);
    case kSrav:  return low_word(as_signed(t) >> (s % 32));
    case kAdd:   return without_overflow(as_signed(s) + as_signed(t));
    case kAddu:  return s + t;
    case kSub:   return without_overflow(as_signed(s) - as_signed(t));
    case kSubu:  return s - t;
    case kAnd:   return s & t;
    case kOr:    return s | t;
    case kXor:   return s ^ t;
    case kNor:   return ~(s | t);
    case kSlt:   return low_word(as_signed(s) < as_signed(t));
    case kSltu:  return low_word(s < t);
    case kAddi:  return without_overflow(as_signed(s) + immediate);
    case kAddiu: return s + low_word(immediate);
    case kSlti:  return low_word(as_signed(s) < immediate);
    case kSltiu: return low_word(s < low_word(immediate));
    case kAndi:  return s & unsigned_immediate;
    case kOri:   return s | unsigned_immediate;
    case kXori:  return s ^ unsigned_immediate;
    case kLui:   return unsigned_immediate << 16;
    case kMfhi:  return hi_;
    case kMflo:  return lo_;
    case kMfc2:  return results_->pop();
    case kLb: case kLh: case kLw: case kLbu: case kLhu: case kSb: case kSh: case kSw:
      return access_data(scalar.op, s + low_word(immediate), t);

    case kMthi:  hi_ = s; break;
    case kMtlo:  lo_ = s; break;
    case kMult: case kMultu: case kDiv: case kDivu: multiply_or_divide(scalar.op, s, t); break;
    case kMtc2:  dmaset(kRdField.get(scalar.bits), t); break;
    case kDmaload: case kDmastore: start_transfer(scalar, s, t); break;
    case kDmawait: memories_->ownership.cover_all_but(kWaitField.get(scalar.bits)); break;
    default: break;
  }
  // clang-format on
  return 0;
}

std::uint32_t ControlUnit::access_data(ScalarOp op, std::uint32_t address, std::uint32_t value) {
  const std::uint32_t bytes = effects_of(op).data_bytes;
  if (address % bytes != 0 || address >= memories_->data.size()) throw Trap{Fault::kAddress};
  const bool stores = effects_of(op).stores;
  memories_->ownership.check_data(address, bytes, stores ? Access::kWrite : Access::kRead);

  std::uint32_t loaded = 0;
  for (std::uint32_t byte = 0; byte < bytes; ++byte) {
    std::uint8_t& cell = memories_->data[address + byte];
    if (stores) cell = static_cast<std::uint8_t>(value >> (8 * byte));
    loaded |= std::uint32_t{cell} << (8 * byte);
  }
  return op == kLb || op == kLh ? low_word(sign_extend(loaded, static_cast<int>(8 * bytes))) : loaded;
}

std::uint32_t ControlUnit::change_flow(const ScalarPart& scalar, std::uint32_t s, std::uint32_t t) {
  if (scalar.op == kBreak) return 0;
  const std::uint32_t next = pc_ + kWordBytes;
  const std::uint32_t label = next + low_word(signed_immediate(scalar.bits) * kWordBytes);
  if (scalar.op == kLoop) {
    passes_left_ = s;
    loop_begin_ = next;
    loop_end_ = label;
    pc_ = s == 0 ? label : next;
    return 0;
  }
  if (scalar.op == kJ || scalar.op == kJal) {
    branch_target_ = kTargetField.get(scalar.bits) * kWordBytes;  // control memory lies within the first 256 MiB
  } else {
    branch_target_ = scalar.op == kJr || scalar.op == kJalr ? s : label;
  }
  branch_taken_ = branches(scalar.op, s, t);
  in_delay_slot_ = true;
  pc_ = next;
  return next + kWordBytes;
}

void ControlUnit::multiply_or_divide(ScalarOp op, std::uint32_t s, std::uint32_t t) {
  if (op == kMult || op == kMultu) {
    const auto product = op == kMult ? static_cast<std::uint64_t>(as_signed(s) * as_signed(t)) : std::uint64_t{s} * t;
    hi_ = low_word(product >> 32);
    lo_ = low_word(product);
    return;
  }
  const std::int64_t dividend = op == kDiv ? as_signed(s) : s;
  const std::int64_t divisor = op == kDiv ? as_signed(t) : t;
  const std::int64_t by_zero = dividend < 0 ? 1 : -1;
  hi_ = low_word(divisor == 0 ? dividend : dividend % divisor);
  lo_ = low_word(divisor == 0 ? by_zero : dividend / divisor);
}

void ControlUnit::dmaset(std::uint32_t number, std::uint32_t value) {
  const TransferRegisterInfo& info = kTransferRegisters.at(number - 1);
  if (!info.wraps && value >> info.bits != 0) throw Trap{Fault::kTransferSize};
  set_transfer_register(number - 1, value);
}

void ControlUnit::set_transfer_register(std::size_t index, std::uint32_t value) {
  static constexpr std::array kFields{&Transfer::length,   &Transfer::rows,  &Transfer::stride, &Transfer::run,
                                      &Transfer::row_step, &Transfer::row_pe};  // as in kTransferRegisters
  transfer_.*kFields[index] = value & UINT32_MAX >> (32 - kTransferRegisters[index].bits);
}

// The data moves at once. Ownership sees to it that no program can tell.
void ControlUnit::start_transfer(const ScalarPart& scalar, std::uint32_t external, std::uint32_t internal) {
  transfer_.is_store = scalar.op == kDmastore;
  transfer_.mode = static_cast<TransferMode>(kShiftField.get(scalar.bits));
  transfer_.external = external;
  transfer_.internal = internal;
  perform(transfer_, *memories_);
  memories_->ownership.claim(transfer_, pc_);
}

}  // namespace twistor::iss
