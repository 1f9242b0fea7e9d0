// Runs a user's own program with the model's checks.
#include <fmt/format.h>

#include <optional>

#include "engine/call.hpp"
#include "engine/debugger.hpp"
#include "engine/engine.hpp"
#include "iss/checked_device.hpp"
#include "iss/region_check.hpp"

namespace twistor::engine {
namespace {

bool transfer_writes(const iss::Transfer& transfer, const UndefinedValue::Output& output) {
  if (output.in_data_memory) {
    const bool loads_data = !transfer.is_store && transfer.mode == TransferMode::kControl;
    return loads_data && output.address - transfer.internal < std::uint64_t{transfer.rows} * transfer.row_bytes();
  }
  for (std::uint32_t row = 0; transfer.is_store && row < transfer.rows; ++row) {
    if (output.address - transfer.row_offset(row) < transfer.row_bytes()) return true;
  }
  return false;
}

// Of the word that has just run.
bool word_wrote(const IssDevice& model, const iss::ScalarPart& scalar, const UndefinedValue::Output& output) {
  if (is_transfer(scalar.op)) return transfer_writes(model.run().cu().transfer(), output);
  if (!output.in_data_memory || !effects_of(scalar.op).stores) return false;
  const auto first = model.scalar_register(scalar.rs) + static_cast<std::uint32_t>(signed_immediate(scalar.bits));
  return output.address - first < effects_of(scalar.op).data_bytes;
}

// Finds out by running the program again, so that a sound run keeps no history.
class Diagnosis {
 public:
  // No repeat needs to run longer than the `cycles` after which the error showed.
  Diagnosis(Call& call, const RunOptions& options, std::uint64_t cycles)
      : call_(&call), program_(&call.program()), options_(options) {
    if (cycles < UINT32_MAX - kCyclesOfOneWord)
      options_.cycle_limit = static_cast<std::uint32_t>(cycles + kCyclesOfOneWord);
  }

  // Bisects for a part of the state that alone turns a sound run into an unsound one.
  [[nodiscard]] WordError explain(UndefinedValue error) const {
    std::size_t sound = 0;
    for (std::size_t unsound = iss::part::count(program_->geometry); unsound - sound > 1;) {
      const std::size_t middle = sound < iss::part::kLocalWords && unsound > iss::part::kLocalWords
                                     ? iss::part::kLocalWords
                                     : (sound + unsound) / 2;
      const std::optional<UndefinedValue> found = error_with(middle);
      (found ? unsound : sound) = middle;
      if (found) error = *found;
    }
    const std::uint32_t pc = error.output() ? last_writer(*error.output()) : error.pc();
    return {fmt::format("{}: an undefined value reaches {}: it comes from {}, which is read before it is written",
                        source_position(*program_, pc), reached(error), iss::part::name(sound)),
            pc};
  }

 private:
  static constexpr std::uint64_t kCyclesOfOneWord = 100;

  [[nodiscard]] std::optional<UndefinedValue> error_with(std::size_t undefined_parts) const {
    CheckedDevice device(program_->geometry, undefined_parts);
    try {
      repeat(device);
    } catch (const UndefinedValue& error) {
      return error;
    }
    return {};
  }

  [[nodiscard]] std::uint32_t last_writer(const UndefinedValue::Output& output) const {
    IssDevice model(program_->geometry, 0);
    std::uint32_t writer = 0;
    model.observe([&](std::uint32_t pc, const iss::DecodedWord& word) {
      if (word_wrote(model, word.scalar, output)) writer = pc;
    });
    repeat(model);
    return writer;
  }

  // A repeat that gets past the error may meet a fault or a race, which is not what is being looked for.
  void repeat(Device& device) const {
    Session session(device, {}, options_);
    try {
      call_->perform(session);
    } catch (const WordError&) {
      return;
    }
  }

  [[nodiscard]] std::string reached(const UndefinedValue& error) const {
    const std::optional<UndefinedValue::Output>& output = error.output();
    if (!output) return error.what();
    return output->in_data_memory ? call_->describe_data_byte(output->address)
                                  : call_->describe_window_byte(output->address);
  }

  Call* call_;
  const Program* program_;
  RunOptions options_;
};

// If an undefined value matters, it throws WordError with the line that uses or stores the value, and the register or
// memory word that was read before it was written.
Answer run_checked(Call& call, const RunOptions& options, std::optional<RunStats>& spent, Debugger* debugger) {
  const Program& program = call.program();
  CheckedDevice device(program.geometry);
  if (debugger != nullptr) debugger->watch(device);
  iss::check_regions(program, device);
  const auto conclude = [&] {
    if (debugger != nullptr) debugger->conclude(device);
  };
  Session session(device, {}, options);
  try {
    Answer answer = call.perform(session);
    spent = session.spent;
    conclude();
    return answer;
  } catch (const UndefinedValue& error) {
    conclude();
    throw Diagnosis(call, options, device.model().run().timing().cycles()).explain(error);
  } catch (const WordError&) {
    conclude();
    throw;
  }
}

}  // namespace

Answer Engine::perform(Call& call, Session& session, Debugger* debugger) const {
  std::ignore = session.processor();
  if (is("iss")) return run_checked(call, session.options, session.spent, debugger);
  if (debugger != nullptr) throw UsageError("debugging needs the engine `iss`");

  const auto check = [&] {
    try {
      std::optional<RunStats> unreported;
      run_checked(call, session.options, unreported, nullptr);
    } catch (const FaultError&) {
      return;  // the engine that was asked for has the last word on faults, and on the cycle limit
    }
  };
  // The model is quicker, so it goes first. But a waveform is wanted most of a program that goes wrong.
  const bool checks_first = settings_.rtl.trace.file.empty();
  if (checks_first) check();
  Answer answer = call.perform(session);
  if (!checks_first) check();
  return answer;
}

}  // namespace twistor::engine
