#include "dma_bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace twistor::dma_test {
namespace {

constexpr int kRoomCommands = 8;
constexpr uint64_t kDataLatency = 2;
constexpr uint64_t kLongestLaneLatency = 8;
constexpr uint64_t kClearCycles = 2;  // until the last request of the old commands is past
constexpr uint64_t kPatience = 2'000'000;

template <typename Word>
std::vector<Word> random_words(size_t count, std::mt19937_64& random) {
  std::vector<Word> words(count);
  for (Word& word : words) word = static_cast<Word>(random());
  return words;
}

}  // namespace

Bench::Bench(const BenchOptions& options)
    : options_(options),
      random_(options.seed),
      model_(make_dma_model(options.side, options.seed)),
      memory_(options.memory),
      reference_{model_->sizes(), {}} {
  memories_ = {random_words<uint8_t>(options.window_size, random_),
               random_words<uint16_t>(size_t{sizes().pes} * sizes().local_words, random_),
               random_words<uint16_t>(sizes().data_bytes / 2, random_)};
  memory_.write(options.window_base, memories_.window);
  reference_.memories = memories_;

  // A reset of one cycle is enough for the bus; the other outputs follow in the next.
  inputs_ = {.reset = true, .window_base = options.window_base, .window_size = options.window_size};
  outputs_ = model_->tick(inputs_);
  checker_.check(outputs_.axi, {});
  require(checker_.quiet(), "a valid on the bus after reset");
  inputs_.reset = false;
  outputs_ = model_->tick(inputs_);
}

void Bench::run(uint64_t cycles) {
  for (uint64_t i = 0; i < cycles; ++i) step(false, false);
}

uint64_t Bench::finish() {
  const uint64_t start = cycle_;
  while (!(unsent_.empty() && outputs_.idle) && !outputs_.range_fault && !outputs_.bus_fault) {
    require(cycle_ < start + kPatience, "it hangs");
    run(1);
  }
  watch_status();
  return cycle_ - start;
}

void Bench::clear() { step(true, false); }

void Bench::reset() { step(false, true); }

void Bench::step(bool clear, bool reset) {
  update_reference();
  if (outputs_.finished) ++finished_;
  for (uint32_t port = 0; port <= kDataPort; ++port) serve(port);
  watch_status();
  watch_bus();
  play_control_unit();
  inputs_.clear = clear;
  inputs_.reset = reset;
  inputs_.lane_free = chance(options_.lane_free_percent);
  inputs_.noise = random_();
  outputs_ = model_->tick(inputs_);
  ++cycle_;

  if (clear || reset) {
    unsent_.clear();
    unplanned_.clear();
    transfer_registers_ = {};
    sent_ = released_ = finished_ = 0;
    cleared_cycle_ = cycle_;
  }
  if (reset) {
    memory_.reset();
    checker_.reset();
    write_bursts_.clear();
    unanswered_commands_.clear();
    was_read_beat_ = was_write_beat_ = false;
  }
}

// Like a program, it sets only the transfer registers that must change.
Instruction Bench::next_instruction() {
  const Command command = unsent_.front();
  const std::array<uint32_t, kTransferRegisters> wanted = {command.length, command.rows,     command.stride,
                                                           command.run,    command.row_step, command.row_pe};
  for (uint32_t i = 0; i < kTransferRegisters; ++i) {
    if (std::exchange(transfer_registers_.at(i), wanted.at(i)) != wanted.at(i)) {
      return {.sets = i + 1, .store = chance(50), .rs = static_cast<uint32_t>(random_()), .rt = wanted.at(i)};
    }
  }
  unplanned_.push_back(command);
  unsent_.pop_front();
  ++sent_;
  return {.store = command.store, .element = command.element, .rs = command.external, .rt = command.internal};
}

void Bench::play_control_unit() {
  if (outputs_.room) credit_ = kRoomCommands;
  inputs_.command.reset();
  if (!unsent_.empty() && credit_ > 0) {
    inputs_.command = next_instruction();
    --credit_;
  }
  inputs_.release = released_ < sent_ && chance(options_.release_percent);
  if (inputs_.release) ++released_;
}

// A clear leaves the memories part done, so the reference starts again from what they then hold.
void Bench::update_reference() {
  if (cleared_cycle_) {
    if (cycle_ < *cleared_cycle_ + kClearCycles || !checker_.quiet()) return;
    memory_.read(options_.window_base, memories_.window);
    reference_ = {sizes(), memories_};
    cleared_cycle_.reset();
    bus_error_ = false;
  }
  for (; !unplanned_.empty(); unplanned_.pop_front()) reference_.run(unplanned_.front());
}

void Bench::serve(uint32_t port) {
  std::deque<Answer>& answers = answers_[port];
  inputs_.answers[port].reset();
  if (!answers.empty() && answers.front().cycle <= cycle_) {
    inputs_.answers[port] = answers.front().value;
    answers.pop_front();
  }

  const std::optional<Request>& request = outputs_.requests[port];
  if (!request) return;
  std::deque<Access>& expected = reference_.ports[port];
  require(port == kDataPort || inputs_.lane_free, "a request on a lane that is not free");
  require(!cleared_cycle_ || cycle_ == *cleared_cycle_, "a request after a clear");
  require(!expected.empty(), "a request that no command makes");
  const Access access = expected.front();
  expected.pop_front();
  require(cleared_cycle_ || access.command < released_, "a request before its command's release");
  if (request->write != access.write || request->index != access.index ||
      (access.write && request->value != access.value)) {
    require(false, fmt::format("command {}, port {}: write {} of {:#x} at {} should be write {} of {:#x} at {}",
                               access.command, port, request->write, request->value, request->index, access.write,
                               access.value, access.index));
  }

  uint16_t& word = (port == kDataPort ? memories_.data : memories_.local).at(access.index);
  if (access.write) {
    word = access.value;
  } else if (port == kDataPort) {
    answers.push_back({cycle_ + kDataLatency, word});
  } else {
    const uint64_t latency = options_.lane_latency != 0 ? options_.lane_latency : 1 + random_() % kLongestLaneLatency;
    answers.push_back({cycle_ + latency, word});
  }
}

void Bench::watch_bus() {
  const AxiMasterSignals& master = outputs_.axi;
  inputs_.axi = memory_.outputs();
  const AxiSlaveSignals& slave = inputs_.axi;
  checker_.check(master, slave);

  for (const AxiAddress& burst : {master.ar, master.aw}) {
    const uint64_t last_beat = uint64_t{burst.addr - options_.window_base} + burst.len * kAxiBeatBytes;
    require(!burst.valid || last_beat < options_.window_size, "a burst outside the window");
  }
  require(write_bursts_.empty() || master.w.valid, "a write that has started waits for its data");
  require(outputs_.read_beat == was_read_beat_ && outputs_.write_beat == was_write_beat_, "a beat is miscounted");

  was_read_beat_ = slave.r.valid && master.rready;
  was_write_beat_ = master.w.valid && slave.wready;
  read_beats_ += was_read_beat_ ? 1 : 0;
  write_beats_ += was_write_beat_ ? 1 : 0;
  bus_waits_ += slave.r.valid && !master.rready ? 1 : 0;
  if (master.aw.valid && slave.awready) write_bursts_.push_back(master.aw.addr - options_.window_base);
  if (was_write_beat_) watch_write(master.w);
  const bool answered = slave.b.valid && master.bready;
  const bool refused = (was_read_beat_ && slave.r.resp != kAxiOkay) || (answered && slave.b.resp != kAxiOkay);
  if (refused && !bus_error_ && answered) reference_.finished = unanswered_commands_.front();
  bus_error_ = bus_error_ || refused;
  if (answered) unanswered_commands_.pop_front();
  memory_.tick(master);
}

void Bench::watch_write(const AxiWriteData& beat) {
  require(beat.strb != 0, "a beat that writes nothing");
  size_t command = 0;
  for (uint32_t byte = 0; byte < kAxiBeatBytes; ++byte) {
    if ((beat.strb >> byte & 1) == 0) continue;
    require(!reference_.written_bytes.empty(), "a byte that no command writes");
    const Access access = reference_.written_bytes.front();
    reference_.written_bytes.pop_front();
    const auto value = static_cast<uint8_t>(beat.data >> (8 * byte));
    if (write_bursts_.front() + byte != access.index || value != access.value) {
      require(false, fmt::format("command {}: byte {:#x} at {} should be {:#x} at {}", access.command, value,
                                 write_bursts_.front() + byte, access.value, access.index));
    }
    command = access.command;
  }
  write_bursts_.front() += kAxiBeatBytes;
  if (beat.last) {
    write_bursts_.pop_front();
    unanswered_commands_.push_back(command);
  }
}

void Bench::watch_status() {
  require(!outputs_.idle || (finished_ == sent_ && checker_.quiet()), "idle too soon");
  if (cleared_cycle_) {
    require(!outputs_.finished && !outputs_.range_fault && !outputs_.bus_fault, "a report after a clear");
    return;
  }
  const auto is_pending = [this](const std::deque<Access>& left) {
    return !left.empty() && left.front().command < finished_;
  };
  require(finished_ <= std::min(released_, reference_.finished), "a command finished that must not");
  require(std::ranges::none_of(reference_.ports, is_pending) && !is_pending(reference_.written_bytes),
          "a command finished before its last element");
  require(unanswered_commands_.empty() || unanswered_commands_.front() >= finished_,
          "a store finished before its response");
  require(!outputs_.range_fault || (reference_.faulted && finished_ == reference_.finished), "a false range fault");
  require(!outputs_.bus_fault || bus_error_, "a false bus fault");
}

void Bench::require(bool holds, std::string_view breach) const {
  if (holds) return;
  throw std::runtime_error(fmt::format("side {}, seed {}, cycle {}: {}", options_.side, options_.seed, cycle_, breach));
}

}  // namespace twistor::dma_test
