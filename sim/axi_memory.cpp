#include "axi_memory.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace twistor {
namespace {

constexpr uint64_t kAddressSpace = uint64_t{1} << 32;

void check_range(uint32_t address, size_t bytes) {
  if (address + bytes > kAddressSpace) throw std::out_of_range("access past the end of the 32-bit address space");
}

uint32_t beat_address(uint32_t address) { return address & ~(kAxiBeatBytes - 1); }

}  // namespace

AxiMemory::AxiMemory(const AxiMemoryOptions& options)
    : options_(options), random_(options.seed), pages_(std::make_shared<Pages>(kAddressSpace / kPageBytes)) {
  if (options.latency < 1) throw std::invalid_argument("the memory's latency must be at least 1 cycle");
  if (options.bursts_in_flight < 1) throw std::invalid_argument("the memory must allow at least 1 burst in flight");
  if (options.cycles_per_beat < 1) throw std::invalid_argument("a beat of the memory must take at least 1 cycle");
  if (options.stall_percent < 0 || options.stall_percent > 99) {
    throw std::invalid_argument("the memory's share of stalls must be in 0..99 percent");
  }
}

void AxiMemory::tick(const AxiMasterSignals& master) {
  take_handshakes(master);
  ++cycle_;
  offer_addresses(master);
  offer_beat();
  offer_response();
}

void AxiMemory::reset() {
  outputs_ = {};
  reads_.clear();
  filling_.clear();
  filled_.clear();
}

void AxiMemory::write(uint32_t address, std::span<const uint8_t> bytes) {
  check_range(address, bytes.size());
  while (!bytes.empty()) {
    const uint32_t offset = address % kPageBytes;
    const size_t count = std::min<size_t>(bytes.size(), kPageBytes - offset);
    std::unique_ptr<Page>& page = (*pages_)[address / kPageBytes];
    if (!page) page = std::make_unique<Page>();
    std::copy_n(bytes.begin(), count, page->begin() + offset);
    bytes = bytes.subspan(count);
    address += static_cast<uint32_t>(count);
  }
}

void AxiMemory::read(uint32_t address, std::span<uint8_t> bytes) const {
  check_range(address, bytes.size());
  while (!bytes.empty()) {
    const uint32_t offset = address % kPageBytes;
    const size_t count = std::min<size_t>(bytes.size(), kPageBytes - offset);
    if (const std::unique_ptr<Page>& page = (*pages_)[address / kPageBytes]) {
      std::copy_n(page->begin() + offset, count, bytes.begin());
    } else {
      std::fill_n(bytes.begin(), count, 0);
    }
    bytes = bytes.subspan(count);
    address += static_cast<uint32_t>(count);
  }
}

void AxiMemory::take_handshakes(const AxiMasterSignals& master) {
  if (outputs_.r.valid && master.rready) {
    outputs_.r.valid = false;
    if (outputs_.r.last) reads_.pop_front();
  }
  if (outputs_.wready && master.w.valid) {
    next_beat_cycle_ = cycle_ + static_cast<uint64_t>(options_.cycles_per_beat);
    WriteBurst& burst = filling_.front();
    burst.data.push_back(master.w);
    if (burst.data.size() == burst.beats) {
      burst.due = due_cycle();
      filled_.push_back(std::move(burst));
      filling_.pop_front();
    }
  }
  if (outputs_.b.valid && master.bready) {
    outputs_.b.valid = false;
    filled_.pop_front();
  }
  if (outputs_.arready && master.ar.valid) {
    reads_.push_back({beat_address(master.ar.addr), master.ar.len + 1, due_cycle()});
    took_write_last_ = false;
  }
  if (outputs_.awready && master.aw.valid) {
    filling_.push_back({beat_address(master.aw.addr), master.aw.len + size_t{1}, {}, 0});
    took_write_last_ = true;
  }
}

void AxiMemory::offer_addresses(const AxiMasterSignals& master) {
  const size_t free = static_cast<size_t>(options_.bursts_in_flight) - open_bursts();
  // Only one channel may be offered the last place. If both ask they take turns; if neither does, it stays put.
  const bool favour_write = master.aw.valid == master.ar.valid ? master.aw.valid != took_write_last_ : master.aw.valid;
  outputs_.awready = free > (favour_write ? 0U : 1U) && !stalls();
  outputs_.arready = free > (favour_write ? 1U : 0U) && !stalls();
}

void AxiMemory::offer_beat() {
  outputs_.wready = false;
  if (cycle_ < next_beat_cycle_) return;
  const bool can_read = !outputs_.r.valid && !reads_.empty() && reads_.front().due <= cycle_ && !stalls();
  const bool can_write = !filling_.empty() && !stalls();
  if (can_write && (!can_read || write_has_turn_)) {
    outputs_.wready = true;
    write_has_turn_ = false;
  } else if (can_read) {
    ReadBurst& burst = reads_.front();
    const bool error = is_error(burst.address);
    std::array<uint8_t, kAxiBeatBytes> bytes{};
    if (!error) read(burst.address, bytes);
    uint64_t data = 0;
    for (size_t i = 0; i < bytes.size(); ++i) data |= uint64_t{bytes[i]} << (8 * i);
    outputs_.r = {.valid = true, .data = data, .resp = error ? kAxiSlaveError : kAxiOkay, .last = --burst.beats == 0};
    burst.address += kAxiBeatBytes;
    next_beat_cycle_ = cycle_ + static_cast<uint64_t>(options_.cycles_per_beat);
    write_has_turn_ = true;
  }
}

void AxiMemory::offer_response() {
  if (outputs_.b.valid || filled_.empty() || filled_.front().due > cycle_ || stalls()) return;
  outputs_.b = {.valid = true, .resp = kAxiOkay};
  uint32_t address = filled_.front().address;
  for (const AxiWriteData& beat : filled_.front().data) {
    if (is_error(address)) {
      outputs_.b.resp = kAxiSlaveError;
    } else {
      std::array<uint8_t, kAxiBeatBytes> bytes{};
      read(address, bytes);
      for (size_t i = 0; i < bytes.size(); ++i) {
        if ((beat.strb >> i & 1) != 0) bytes[i] = static_cast<uint8_t>(beat.data >> (8 * i));
      }
      write(address, bytes);
    }
    address += kAxiBeatBytes;
  }
}

size_t AxiMemory::open_bursts() const { return reads_.size() + filling_.size() + filled_.size(); }

bool AxiMemory::is_error(uint32_t beat_address) const {
  return options_.error_bytes != 0 && uint64_t{beat_address} + kAxiBeatBytes > options_.error_base &&
         beat_address < uint64_t{options_.error_base} + options_.error_bytes;
}

bool AxiMemory::stalls() {
  return options_.stall_percent != 0 && std::cmp_less(random_() % 100, options_.stall_percent);
}

// A stalling memory also takes up to twice as long over some bursts.
uint64_t AxiMemory::due_cycle() {
  const auto latency = static_cast<uint64_t>(options_.latency);
  return cycle_ + latency + (stalls() ? random_() % (latency + 1) : 0);
}

}  // namespace twistor
