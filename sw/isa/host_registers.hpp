// What the host sees of the core: registers, faults and counters.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "isa/array_op.hpp"

namespace twistor {

inline constexpr std::uint32_t kCoreId = 0x54575354;
inline constexpr std::uint32_t kIsaVersion = 2;
inline constexpr int kStages = 16;
inline constexpr std::uint32_t kWindowAlignment = 4096;
inline constexpr std::uint32_t kControlWordStride = 32;

// A text in the window, of which control memory holds some pages.
inline constexpr std::uint32_t kMaxTextWords = 1U << 20;
inline constexpr std::uint32_t kTextWordBytes = 20;
inline constexpr std::uint32_t kTextAlignment = 128;  // the longest burst
inline constexpr std::uint32_t kControlPages = 32;
inline constexpr std::uint32_t kLeastPageWords = 2;  // which fill whole beats
constexpr std::uint32_t page_words(std::uint32_t control_words) {
  return std::max(control_words / kControlPages, kLeastPageWords);
}

// Byte addresses on the AXI4-Lite port.
inline constexpr std::uint32_t kRegId = 0x000;
inline constexpr std::uint32_t kRegIsaVersion = 0x004;
inline constexpr std::uint32_t kRegSide = 0x008;
inline constexpr std::uint32_t kRegLocalWords = 0x00c;
inline constexpr std::uint32_t kRegControlWords = 0x010;
inline constexpr std::uint32_t kRegDataBytes = 0x014;
inline constexpr std::uint32_t kRegTableWords = 0x018;
inline constexpr std::uint32_t kRegCommand = 0x020;
inline constexpr std::uint32_t kRegStatus = 0x024;
inline constexpr std::uint32_t kRegFault = 0x028;
inline constexpr std::uint32_t kRegFaultPc = 0x02c;
inline constexpr std::uint32_t kRegIrqEnable = 0x030;
inline constexpr std::uint32_t kRegWindowBase = 0x034;
inline constexpr std::uint32_t kRegWindowSize = 0x038;
inline constexpr std::uint32_t kRegWatchdog = 0x03c;
inline constexpr std::uint32_t kRegTextAddress = 0x040;
inline constexpr std::uint32_t kRegTextWords = 0x044;
inline constexpr std::uint32_t kRegCounters = 0x100;
inline constexpr std::uint32_t kRegStageCycles = 0x180;
inline constexpr std::uint32_t kRegDataMemory = 0x10000;
inline constexpr std::uint32_t kRegControlMemory = 0x80000;

struct HostRegister {
  std::uint32_t address;
  std::string_view name;
  std::string_view access;
  std::string_view meaning;
  std::uint32_t stride = 0;  // bytes between the elements of an array of registers
};

inline constexpr auto kHostRegisters = std::to_array<HostRegister>({
    {kRegId, "ID", "r", "0x54575354"},
    {kRegIsaVersion, "ISA_VERSION", "r", "2: see [versions](#versions)"},
    {kRegSide, "SIDE", "r", "PEs along one side"},
    {kRegLocalWords, "LOCAL_WORDS", "r", "Words of local memory in each PE"},
    {kRegControlWords, "CONTROL_WORDS", "r", "Words of control memory"},
    {kRegDataBytes, "DATA_BYTES", "r", "Bytes of data memory"},
    {kRegTableWords, "TABLE_WORDS", "r", "Entries in each look-up table"},
    {kRegCommand, "COMMAND", "w",
     "Bit 0 starts, and clears the counters and the fault. Bit 1 aborts. Bit 2 clears `done`"},
    {kRegStatus, "STATUS", "r", "Bit 0 `busy`. Bit 1 `done`: a run has ended, well or not, and the bus is quiet"},
    {kRegFault, "FAULT", "r", "Why the run ended"},
    {kRegFaultPc, "FAULT_PC", "r",
     "Address of the faulting word; for a fault of a transfer or a page, the watchdog or an abort, where the CU was"},
    {kRegIrqEnable, "IRQ_ENABLE", "rw", "Bit 0: the interrupt follows `done`"},
    {kRegWindowBase, "WINDOW_BASE", "rw", "Bus address of the program's external address 0; a multiple of 4096"},
    {kRegWindowSize, "WINDOW_SIZE", "rw", "Bytes that the core may touch; 0 after reset"},
    {kRegWatchdog, "WATCHDOG", "rw", "Cycles after which a run faults; 0 for no limit"},
    {kRegTextAddress, "TEXT_ADDRESS", "rw",
     "Where in the window a [long program](#long-programs) lies; a multiple of 128"},
    {kRegTextWords, "TEXT_WORDS", "rw",
     "Its words, up to 1,048,576. With 0, as after reset, the program is what the host stored in control memory"},
    {kRegCounters, "COUNTERS", "r", "See below", 4},
    {kRegStageCycles, "STAGE_CYCLES", "r", "Cycles in stage n, 0..15. They add up to `cycles`", 4},
    {kRegDataMemory, "DATA_MEMORY", "rw", "Bytes 4 n to 4 n + 3 of data memory", 4},
    {kRegControlMemory, "CONTROL_MEMORY", "w",
     "The five parts of word n, in order; writing the last one stores the word. It sets `TEXT_WORDS` to 0",
     kControlWordStride},
});

inline constexpr std::uint32_t kCommandStart = 1U << 0;
inline constexpr std::uint32_t kCommandAbort = 1U << 1;
inline constexpr std::uint32_t kCommandClearDone = 1U << 2;
inline constexpr std::uint32_t kStatusBusy = 1U << 0;
inline constexpr std::uint32_t kStatusDone = 1U << 1;
inline constexpr std::uint32_t kIrqEnableDone = 1U << 0;

struct HostBit {
  std::string_view name;
  std::uint32_t mask;
};

inline constexpr auto kHostBits = std::to_array<HostBit>({
    {"COMMAND_START", kCommandStart},
    {"COMMAND_ABORT", kCommandAbort},
    {"COMMAND_CLEAR_DONE", kCommandClearDone},
    {"STATUS_BUSY", kStatusBusy},
    {"STATUS_DONE", kStatusDone},
    {"IRQ_ENABLE_DONE", kIrqEnableDone},
});

enum class Fault : std::uint8_t {
  kNone,
  kIllegalInstruction,
  kAddress,
  kOverflow,
  kResultQueue,
  kTransferRange,
  kBusError,
  kWatchdog,
  kAborted,
  kBreakCode,
  kTransferSize,
  kTextRange
};

struct Described {
  std::string_view name;
  std::string_view meaning;
};

// In the order of Fault.
inline constexpr auto kFaults = std::to_array<Described>({
    {"none", "the run ended well"},
    {"illegal_instruction", "an illegal instruction"},
    {"address", "a load, store or fetch is unaligned or out of range"},
    {"overflow", "an addition or subtraction overflowed"},
    {"result_queue", "too many results were asked for, or too many popped"},
    {"transfer_range", "a transfer queued here or earlier is misaligned, or leaves the window or data memory"},
    {"bus_error", "external memory refused a transfer queued here or earlier"},
    {"watchdog", "the cycle limit was reached"},
    {"aborted", "the run was stopped"},
    {"break_code", "a `break` with a code, which is how compiled C reports a division by zero"},
    {"transfer_size", "a `dmaset` of a value that does not fit its register"},
    {"text_range", "the program's text does not lie in the window"},
});
static_assert(kFaults.size() == static_cast<std::size_t>(Fault::kTextRange) + 1);

enum class Counter : std::uint8_t {
  kCycles,
  kWords,
  kArrayInstructions,
  kMultiplies,
  kStallRegister,
  kStallMemory,
  kStallTable,
  kStallTransfer,
  kStallResult,
  kStallScalar,
  kReadBeats,
  kWriteBeats,
  kStallPage
};

// In the order of Counter.
inline constexpr auto kCounters = std::to_array<Described>({
    {"cycles", "From start to `done`"},
    {"words", "Words executed"},
    {"array_instructions", "Array instructions issued"},
    {"multiplies", "Those that compute with a `c` other than the constant 1, and `vbytes`"},
    {"stall_register", "The next array instruction waits for a register"},
    {"stall_memory", "... for a store to finish, or for the port"},
    {"stall_table", "... for a look-up or the row shift register"},
    {"stall_transfer", "There is none, as the CU waits for transfers"},
    {"stall_result", "There is none, as the CU waits for a result"},
    {"stall_scalar", "There is none, as the CU does other work"},
    {"read_beats", "Beats read from external memory"},
    {"write_beats", "Beats written to it"},
    {"stall_page", "There is no array instruction, as the CU waits for a page of a long program"},
});
static_assert(kCounters.size() == static_cast<std::size_t>(Counter::kStallPage) + 1);

}  // namespace twistor
