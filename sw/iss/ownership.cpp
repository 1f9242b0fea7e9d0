#include "iss/ownership.hpp"

#include <fmt/format.h>

namespace twistor::iss {

constexpr std::size_t kMostUnclaimed = 4096;  // bounds the memory of a program that never waits

Ownership::Ownership(const Geometry& geometry)
    : pes_(static_cast<std::size_t>(geometry.pes())),
      last_line_(static_cast<std::size_t>(geometry.local_words) - 1),
      blocks_(last_line_ / kBlockLines + 1),
      lines_(last_line_ + 1),
      data_(static_cast<std::size_t>(geometry.data_bytes) / 2) {}

void Ownership::claim(const Transfer& transfer, std::uint32_t pc) {
  if (unclaimed_.size() == kMostUnclaimed) claim_words();
  ++newest_;
  uncovered_pcs_.push_back(pc);
  unclaimed_.push_back(transfer);
  if (transfer.is_empty()) return;
  if (transfer.mode == TransferMode::kControl) {
    for (std::size_t n = 0; n < std::size_t{transfer.rows} * transfer.length; ++n) {
      data_.claim(transfer.internal / 2 + n, newest_, !transfer.is_store);
    }
    return;
  }
  const std::size_t run = transfer.elements_per_pe();
  const std::size_t lines = transfer.length / (run * pes_) * run + std::min(run, transfer.length % (run * pes_));
  for (std::size_t row = 0, n = 0; row < transfer.rows; ++row) {  // rows may share lines
    for (n = std::max(n, row * transfer.row_step); n < row * transfer.row_step + lines; ++n) {
      const std::size_t line = (transfer.internal + n) & last_line_;
      lines_.claim(line, newest_, !transfer.is_store);
      blocks_.claim(line / kBlockLines, newest_, !transfer.is_store);
    }
  }
}

void Ownership::claim_words() {
  if (words_.last_user.empty()) words_ = Users((last_line_ + 1) * pes_);
  for (; !unclaimed_.empty(); unclaimed_.pop_front()) {
    const Transfer& transfer = unclaimed_.front();
    const std::int64_t number = newest_ + 1 - std::ssize(unclaimed_);
    for (std::uint32_t row = 0; row < transfer.rows && transfer.mode != TransferMode::kControl; ++row) {
      transfer.for_each_local_word(row, pes_, [&](std::size_t /*element*/, std::size_t address, std::size_t pe) {
        words_.claim((address & last_line_) * pes_ + pe, number, !transfer.is_store);
      });
    }
  }
}

void Ownership::cover_all_but(std::size_t transfers) {
  for (; uncovered_pcs_.size() > transfers; ++covered_) uncovered_pcs_.pop_front();
  while (unclaimed_.size() > transfers) unclaimed_.pop_front();
}

void Ownership::check_local(std::size_t address, std::size_t pe, Access access) {
  claim_words();
  const std::size_t word = address * pes_ + pe;
  if (words_.rivals(access)[word] <= covered_) return;
  report(words_, word, access, fmt::format("local address {} of PE {}", address, pe));
}

void Ownership::check_data(std::size_t byte_address, std::size_t bytes, Access access) const {
  for (std::size_t at = byte_address; at < byte_address + bytes; at += 2) {
    if (data_.rivals(access)[at / 2] > covered_) report(data_, at / 2, access, fmt::format("data address {:#x}", at));
  }
}

void Ownership::report(const Users& users, std::size_t place, Access access, const std::string& name) const {
  const std::int64_t transfer = users.rivals(access)[place];
  throw Conflict{
      fmt::format("{} {} without a dmawait for the transfer that {} it", access == Access::kRead ? "reads" : "writes",
                  name, transfer == users.last_writer[place] ? "writes" : "reads"),
      uncovered_pcs_[static_cast<std::size_t>(transfer - covered_ - 1)]};
}

}  // namespace twistor::iss
