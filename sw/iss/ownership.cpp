#include "iss/ownership.hpp"

#include <fmt/format.h>

namespace twistor::iss {

Ownership::Ownership(const Geometry& geometry)
    : pes_(static_cast<std::size_t>(geometry.pes())),
      local_(static_cast<std::size_t>(geometry.local_words) * pes_),
      local_in_any_pe_(static_cast<std::size_t>(geometry.local_words)),
      data_(static_cast<std::size_t>(geometry.data_bytes) / 2) {}

void Ownership::begin_transfer(std::uint32_t pc) {
  ++newest_;
  uncovered_pcs_.push_back(pc);
}

void Ownership::cover_all_but(std::size_t transfers) {
  for (; uncovered_pcs_.size() > transfers; ++covered_) uncovered_pcs_.pop_front();
}

void Ownership::check_local(std::size_t address, std::size_t pe, Access access) const {
  const Users& users = local_[address * pes_ + pe];
  if (rival(users, access) > covered_) report(users, access, fmt::format("local address {} of PE {}", address, pe));
}

void Ownership::check_data(std::size_t byte_address, std::size_t bytes, Access access) const {
  for (std::size_t at = byte_address; at < byte_address + bytes; at += 2) {
    const Users& users = data_[at / 2];
    if (rival(users, access) > covered_) report(users, access, fmt::format("data address {:#x}", at));
  }
}

void Ownership::report(const Users& users, Access access, const std::string& place) const {
  const std::uint64_t transfer = rival(users, access);
  throw Conflict{
      fmt::format("{} {} without a dmawait for the transfer that {} it", access == Access::kRead ? "reads" : "writes",
                  place, transfer == users.last_writer ? "writes" : "reads"),
      uncovered_pcs_[transfer - covered_ - 1]};
}

}  // namespace twistor::iss
