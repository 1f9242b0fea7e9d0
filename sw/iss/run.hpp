#pragma once

#include <cstdint>
#include <optional>

#include "iss/control_memory.hpp"
#include "iss/control_unit.hpp"
#include "iss/decoded_word.hpp"
#include "iss/memories.hpp"
#include "iss/pe_array.hpp"
#include "iss/result_queue.hpp"
#include "iss/timing.hpp"

namespace twistor::iss {

// One run of a program, word by word. It owns the state that starts undefined, and fills it with garbage.
class Run {
 public:
  Run(const Geometry& geometry, ControlMemory& text, Memories& memories, const Garbage& garbage);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  // Executes a word, and more until this cycle. Returns the last, or null if that faulted.
  // A race with a transfer throws WordError.
  const DecodedWord* execute_until(std::uint64_t cycle);
  void end(Fault fault);

  // The word that is about to be executed, if the text has a legal one there.
  [[nodiscard]] std::optional<DecodedWord> next_word() const;

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] const ControlUnit& cu() const { return cu_; }
  [[nodiscard]] const PeArray& array() const { return array_; }
  [[nodiscard]] const Timing& timing() const { return timing_; }

 private:
  [[nodiscard]] const DecodedWord& fetch();
  void execute(const DecodedWord& word);

  ControlMemory* text_;
  ResultQueue results_;
  ControlUnit cu_;
  PeArray array_;
  Timing timing_;
  bool has_ended_ = false;
  Fault fault_ = Fault::kNone;
};

}  // namespace twistor::iss
