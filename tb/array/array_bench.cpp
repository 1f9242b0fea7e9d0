#include "array/array_bench.hpp"

#include <algorithm>
#include <stdexcept>

#include "Vtw_array.h"
#include "assembler/assembler.hpp"
#include "isa/timing.hpp"

namespace twistor {
namespace {

constexpr int kPromisedRoom = 8;
constexpr int kCyclesAfterClear = 8;
constexpr int kCycleLimit = 1'000'000;
constexpr unsigned kAllLanes = (1U << kTransferLanes) - 1;

std::uint32_t on_every_lane(int value, int bits) {
  std::uint32_t packed = 0;
  for (int lane = 0; lane < kTransferLanes; ++lane) packed |= static_cast<std::uint32_t>(value) << (lane * bits);
  return packed;
}

}  // namespace

ArrayBench::ArrayBench() : context_(std::make_unique<VerilatedContext>()) {
  static int seed = 0;
  context_->randReset(2);
  context_->randSeed(++seed);
  array_ = std::make_unique<Vtw_array>(context_.get());
  array_->clear_i = 0;
  array_->stage_i = 0;
  array_->lane_valid_i = 0;
  context_->assertOn(false);
  array_->rst_ni = 0;
  tick();
  array_->rst_ni = 1;
  context_->assertOn(true);
  for (int i = 0; i < kCyclesAfterClear; ++i) tick();
  seen_ = {};
}

ArrayBench::~ArrayBench() = default;

std::vector<ArrayOp> ArrayBench::assemble(const std::string& source) {
  const Geometry geometry{.side = kSide, .local_words = kLocalWords, .table_words = kTableWords};
  std::vector<ArrayOp> ops;
  for (const Word& word : assemble_text(source + "\n", {.geometry = geometry}).text) ops.push_back(decode(word));
  return ops;
}

void ArrayBench::send(const ArrayOp& op, bool transfer) { words_.push_back({.op = op, .transfer = transfer}); }

void ArrayBench::send(const std::string& source) {
  for (const ArrayOp& op : assemble(source)) send(op);
}

void ArrayBench::send_scalar(int number, int value, const ArrayOp& beside) {
  words_.push_back({.op = beside, .scalar = number, .value = value});
}

// Uses all the room that the array promises.
void ArrayBench::drive_word() {
  if (array_->room_o != 0) credit_ = kPromisedRoom;
  const bool valid = sent_ < words_.size() && credit_ > 0;
  const Retired word = valid ? words_[sent_++] : Retired{};
  credit_ -= valid ? 1 : 0;
  array_->op_valid_i = valid;
  array_->transfer_i = word.transfer;
  array_->scalar_we_i = word.scalar != 0;
  array_->scalar_addr_i = static_cast<std::uint8_t>(word.scalar);
  array_->scalar_data_i = static_cast<std::uint32_t>(word.value) & ((1U << kFactorBits) - 1);
  if (valid) std::ranges::copy_n(encode(word.op).begin() + 1, 4, array_->op_i.data());
}

void ArrayBench::observe() {
  if (array_->issued_o != 0) seen_.issues.push_back(cycle_);
  if (array_->release_o != 0) seen_.releases.push_back(cycle_);
  if (array_->result_valid_o != 0) seen_.results.push_back(static_cast<std::int32_t>(array_->result_o));
  seen_.multiplies += array_->multiplied_o;
  seen_.register_stalls += array_->stall_register_o;
  seen_.memory_stalls += array_->stall_memory_o;
  seen_.table_stalls += array_->stall_table_o;
  seen_.cycles_without_room += array_->room_o == 0 ? 1 : 0;
  for (int lane = 0; lane < kTransferLanes; ++lane) {
    if ((array_->lane_rvalid_o >> lane & 1) != 0) {
      read_words_.push_back(static_cast<std::uint16_t>(array_->lane_rdata_o >> (16 * lane)));
    }
  }
}

void ArrayBench::tick() {
  if (++cycle_ > kCycleLimit) throw std::runtime_error("the array does not finish");
  drive_word();
  lanes_granted_ = array_->lane_free_o != 0;
  array_->clk_i = 0;
  array_->eval();
  array_->clk_i = 1;
  array_->eval();
  observe();
}

void ArrayBench::finish() {
  while (sent_ < words_.size() || array_->idle_o == 0) tick();
}

void ArrayBench::clear() {
  sent_ = words_.size();
  array_->clear_i = 1;
  tick();
  array_->clear_i = 0;
  seen_ = {};
  for (int i = 0; i < kCyclesAfterClear; ++i) tick();
}

const ArrayBench::Seen& ArrayBench::run(const std::string& source) {
  finish();
  seen_ = {};
  send(source);
  finish();
  return seen_;
}

// Writes `words`, or reads if there are none.
void ArrayBench::request(int address, const Plane* words) {
  for (int group = 0; group < kPes / kTransferLanes; ++group) {
    while (!lanes_granted_) tick();
    array_->lane_valid_i = kAllLanes;
    array_->lane_write_i = words != nullptr ? kAllLanes : 0;
    array_->lane_pe_i = static_cast<std::uint8_t>(on_every_lane(group, 2));
    array_->lane_addr_i = on_every_lane(address, 6);
    array_->lane_wdata_i = 0;
    for (int lane = 0; words != nullptr && lane < kTransferLanes; ++lane) {
      array_->lane_wdata_i |= std::uint64_t{words->at(static_cast<std::size_t>(group * kTransferLanes + lane))}
                              << (16 * lane);
    }
    tick();
    array_->lane_valid_i = 0;
  }
}

void ArrayBench::write(int address, const Plane& words) { request(address, &words); }

ArrayBench::Plane ArrayBench::read(int address) {
  read_words_.clear();
  request(address, nullptr);
  while (read_words_.size() < kPes) tick();
  Plane words{};
  std::ranges::copy(read_words_, words.begin());
  return words;
}

}  // namespace twistor
