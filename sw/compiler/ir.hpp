// What the compiler works on: the machine's instructions in plain order, with values in place of registers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "isa/effects.hpp"
#include "isa/source_info.hpp"

namespace twistor::compiler {

// One numbering for all that an instruction reads or writes: the scalar registers, the PE registers, the four states
// that have no register's number, and then the values that are still to get a register.
using Reg = int;
inline constexpr Reg kNoReg = 0;  // also $zero and v0
inline constexpr Reg kFirstPeRegister = kRegisters;
inline constexpr Reg kAcc = 2 * kRegisters;
inline constexpr Reg kFlags = kAcc + 1;
inline constexpr Reg kRouting = kAcc + 2;
inline constexpr Reg kHiLo = kAcc + 3;
inline constexpr Reg kFirstValue = kAcc + 4;
inline constexpr std::size_t kStates = kFirstValue - kAcc;

constexpr bool is_value(Reg reg) { return reg >= kFirstValue; }

// `number` is a PE register's, or already a value.
constexpr Reg pe_reg(int number) { return number == 0 || is_value(number) ? number : kFirstPeRegister + number; }

// The same for the field of a base.
constexpr Reg base_reg(int field) { return field == 0 || is_value(field) ? field : kBaseRegisterBias + field; }

// A vector that is indexed by the `int`s that number everything here.
template <typename T>
class Table : public std::vector<T> {
 public:
  using std::vector<T>::vector;
  Table(int size, const T& value) : std::vector<T>(static_cast<std::size_t>(size), value) {}
  decltype(auto) operator[](int index) { return std::vector<T>::operator[](static_cast<std::size_t>(index)); }
  decltype(auto) operator[](int index) const { return std::vector<T>::operator[](static_cast<std::size_t>(index)); }
  [[nodiscard]] int count() const { return static_cast<int>(this->size()); }
};

enum class File : std::uint8_t { kScalar, kVector };
inline constexpr int kShared = -1;

struct ValueInfo {
  std::string name = {};  // empty for a temporary
  File file = File::kScalar;
  int procedure = kShared;  // its owner
  int origin = 0;
  bool restricted = false;  // it is a base, an index or operand c somewhere, which only some registers can be
  Reg home = kNoReg;        // the register that it has got

  bool operator==(const ValueInfo&) const = default;
};

// Where an instruction names a register. All but the last are read.
enum Slot : std::uint8_t { kSlotA, kSlotB, kSlotC, kBaseA, kBaseB, kBaseD, kIndexB, kIndexD, kSlotD };
inline constexpr std::array kReadSlots = {kSlotA, kSlotB, kSlotC, kBaseA, kBaseB, kBaseD, kIndexB, kIndexD};

// The memory operands a, b and d. A scalar load or store has only the first.
inline constexpr std::size_t kPorts = std::tuple_size_v<Regions>;

struct Access {
  bool writes = false;
  Reg base = kNoReg;
  Reg index = kNoReg;
  int offset = 0;
  int region = 0;
};

// Half of a word. The registers are in `regs` alone: their fields in `array` and `bits` mean nothing.
struct Op {
  enum class Form : std::uint8_t {
    kScalar,
    kArray,
    kDeclare,  // leaves its value undefined
    kBarrier,  // nothing moves across it, and it takes no word
    kCut,      // a barrier of the compiler's own, which makes a long block a row of short ones
  };

  Form form = Form::kScalar;
  ArrayOp array = {};
  ScalarOp scalar = ScalarOp::kSll;
  std::uint32_t bits = 0;
  std::array<Reg, kSlotD + 1> regs = {};
  Regions regions = {};
  int origin = 0;              // the front end's number for the place in its source
  bool is_copy = false;        // may go if both sides get the same register
  bool borrows_hi_lo = false;  // for a front end's expression, which the programmer may not think of
  bool keeps_some = false;     // a condition leaves the old value in some PEs

  [[nodiscard]] bool is_array() const { return form == Form::kArray; }
  [[nodiscard]] bool is(ScalarOp op) const { return form == Form::kScalar && scalar == op; }
  [[nodiscard]] bool is_barrier() const { return form == Form::kBarrier || form == Form::kCut; }
  [[nodiscard]] bool is_transfer() const { return is(ScalarOp::kDmaload) || is(ScalarOp::kDmastore); }

  // Whether accesses to local memory keep their side of it.
  [[nodiscard]] bool orders_local_memory() const;

  // `addiu p, p, constant`, which addresses can make up for.
  [[nodiscard]] bool is_step() const { return is(ScalarOp::kAddiu) && regs[kSlotA] == regs[kSlotD]; }

  [[nodiscard]] std::optional<Access> access(std::size_t port) const;
  void move_address(std::size_t port, int distance);

  [[nodiscard]] bool reads_state(Reg state) const;
  [[nodiscard]] bool writes_state(Reg state) const;
  [[nodiscard]] std::vector<Reg> reads() const;
  [[nodiscard]] std::vector<Reg> writes() const;

  bool operator==(const Op&) const = default;
};

// The register fields of `op` may hold values.
Op array_op(const ArrayOp& op, const Regions& regions = {});
// `bits` has all of the instruction but its registers.
Op scalar_op(std::uint32_t bits, Reg rd, Reg rs, Reg rt);
// `low_bits` is the constant or the shift, already in its field.
Op scalar_op(ScalarOp op, Reg result, Reg rs, Reg rt = kNoReg, std::uint32_t low_bits = 0);

// For an instruction that has only registers left.
ArrayOp array_half(const Op& op);
std::uint32_t scalar_half(const Op& op);

// A register's content, or else a constant.
struct Source {
  Reg reg = kNoReg;
  std::int32_t constant = 0;

  [[nodiscard]] bool is_constant() const { return reg == kNoReg; }
  bool operator==(const Source&) const = default;
};

// How many words a loop may spend to be faster.
enum class Effort : std::uint8_t { kPlain, kCompact, kFull };

struct Trips {
  Source count = {};
  int least = 0;  // what `count` is known to reach
  Effort effort = Effort::kFull;

  bool operator==(const Trips&) const = default;
};

enum class Exit : std::uint8_t {
  kFall,
  kJump,
  kBranch,
  kLoop,    // the next block is the body
  kRepeat,  // ends that body
  kCall,
  kCallPlain,  // of code that the compiler does not see, and that may change every register
  kReturn,
  kHalt,
  kUnwind,  // returns from the linked `main` that is running
};

using Label = int;  // no two blocks of a module have the same

struct Block {
  Label label = 0;
  Table<Op> ops = {};
  Exit exit = Exit::kFall;
  Op last = {};    // the instruction of the exit, without its target
  int target = 0;  // a label, a procedure, or the bytes from the end of the compiled words to plain code
  Trips trips = {};
  std::vector<Source> arguments = {};
  std::vector<Reg> results = {};

  bool operator==(const Block&) const = default;
};

struct Procedure {
  std::string name;
  int origin = 0;
  std::vector<Reg> parameters = {};
  std::vector<Reg> results = {};
  int link_address = 0;  // a word of data memory for the return address, if it makes calls
  Table<Block> blocks = {};
  bool is_linked_main = false;

  [[nodiscard]] bool makes_calls() const;
  [[nodiscard]] Table<std::vector<int>> successors() const;
  bool operator==(const Procedure&) const = default;
};

struct Module {
  Table<ValueInfo> values = Table<ValueInfo>(kFirstValue, {});
  Table<Procedure> procedures = {};
  int entry = 0;
  Label labels = 0;

  Reg add_value(ValueInfo info);
  [[nodiscard]] File file_of(Reg reg) const;
  bool operator==(const Module&) const = default;
};

struct CompileError : std::runtime_error {
  CompileError(int at, const std::string& message) : runtime_error(message), origin(at) {}
  int origin;
};

}  // namespace twistor::compiler
