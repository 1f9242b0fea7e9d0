#pragma once

#include <random>
#include <string_view>

#include "axi_checker.hpp"
#include "axi_memory.hpp"
#include "dma_model.hpp"

namespace twistor::dma_test {

struct BenchOptions {
  int side = 8;
  uint32_t seed = 1;
  AxiMemoryOptions memory{};
  uint32_t window_base = 0x7fff'd000;
  uint32_t window_size = 40'001;
  uint32_t lane_free_percent = 100;
  uint32_t lane_latency = 6;       // 0 for anything from 1 to 8
  uint32_t release_percent = 100;  // how often a waiting command is released
};

// Plays the CU, the array and the memories around tw_dma. In every cycle it holds each port to the reference and to the
// module's contract, and throws std::runtime_error at the first difference.
class Bench {
 public:
  explicit Bench(const BenchOptions& options = {});

  void queue(const Command& command) { unsent_.push_back(command); }
  void run(uint64_t cycles);
  // Runs until all commands have finished and the unit is idle, or until a fault. Returns the cycles.
  uint64_t finish();
  // One cycle of clear_i, or of reset.
  void clear();
  void reset();

  BenchOptions& options() { return options_; }
  [[nodiscard]] Sizes sizes() const { return reference_.sizes; }
  [[nodiscard]] const DmaOutputs& outputs() const { return outputs_; }
  [[nodiscard]] bool bus_quiet() const { return checker_.quiet(); }
  // These count since the last clear.
  [[nodiscard]] size_t sent() const { return sent_; }
  [[nodiscard]] size_t finished() const { return finished_; }
  // These count since the start.
  [[nodiscard]] uint64_t read_beats() const { return read_beats_; }
  [[nodiscard]] uint64_t write_beats() const { return write_beats_; }
  [[nodiscard]] uint64_t bus_waits() const { return bus_waits_; }  // cycles in which read data was refused

 private:
  struct Answer {
    uint64_t cycle;
    uint16_t value;
  };

  void step(bool clear, bool reset);
  Instruction next_instruction();
  void play_control_unit();
  void update_reference();
  void serve(uint32_t port);
  void watch_bus();
  void watch_write(const AxiWriteData& beat);
  void watch_status();
  void require(bool holds, std::string_view breach) const;
  bool chance(uint32_t percent) { return random_() % 100 < percent; }

  BenchOptions options_;
  std::mt19937_64 random_;
  std::unique_ptr<DmaModel> model_;
  AxiMemory memory_;
  AxiChecker checker_;
  Memories memories_;  // its window is filled only to start the reference afresh
  Reference reference_;
  DmaInputs inputs_;
  DmaOutputs outputs_;
  uint64_t cycle_ = 0;

  static constexpr uint32_t kTransferRegisters = 6;
  std::array<std::optional<uint32_t>, kTransferRegisters> transfer_registers_{};
  std::deque<Command> unsent_;
  std::deque<Command> unplanned_;  // sent, but not yet given to the reference
  size_t sent_ = 0;
  size_t released_ = 0;
  size_t finished_ = 0;
  int credit_ = 0;  // commands that the last room_o still allows

  // After a clear, the old commands may go on with what they have started.
  std::optional<uint64_t> cleared_cycle_;
  std::array<std::deque<Answer>, kLanes + 1> answers_;
  std::deque<uint32_t> write_bursts_;       // window offset of each one's next beat
  std::deque<size_t> unanswered_commands_;  // of each write burst that waits for its response
  bool bus_error_ = false;
  bool was_read_beat_ = false;
  bool was_write_beat_ = false;
  uint64_t read_beats_ = 0;
  uint64_t write_beats_ = 0;
  uint64_t bus_waits_ = 0;
};

}  // namespace twistor::dma_test
