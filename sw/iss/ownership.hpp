#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "isa/geometry.hpp"
#include "iss/transfer.hpp"

namespace twistor::iss {

enum class Access { kRead, kWrite };

// Knows which words of local and data memory belong to transfers that no dmawait has covered yet.
// Transfers are numbered from 1, and each word remembers the last ones that used it, so a dmawait frees
// any number of words by moving one limit.
class Ownership {
 public:
  // Thrown by the checks.
  struct Conflict {
    std::string what;
    std::optional<std::uint32_t> transfer_pc;
  };

  explicit Ownership(const Geometry& geometry);

  // For a transfer that did not fault.
  void claim(const Transfer& transfer, std::uint32_t pc);
  void cover_all_but(std::size_t transfers);

  // Quick filters: if one is false, check_local() passes for every PE, at that address or from the first to the last.
  [[nodiscard]] bool conflicts_in_any_pe(std::size_t address, Access access) const {
    return lines_.rivals(access)[address] > covered_;
  }
  [[nodiscard]] bool conflicts_near(std::size_t first, std::size_t last, Access access) const {
    const std::int64_t* rivals = blocks_.rivals(access).data();
    std::int64_t signs = 0;  // with no branch, so that it vectorises
    for (std::size_t n = first / kBlockLines; n <= last / kBlockLines; ++n) signs |= covered_ - rivals[n];
    return signs < 0;
  }
  void check_local(std::size_t address, std::size_t pe, Access access);
  void check_data(std::size_t byte_address, std::size_t bytes, Access access) const;

 private:
  static constexpr std::size_t kBlockLines = 16;

  // For each of some places.
  struct Users {
    explicit Users(std::size_t places) : last_writer(places), last_user(places) {}
    void claim(std::size_t place, std::int64_t number, bool writes) {
      last_user[place] = number;
      if (writes) last_writer[place] = number;
    }
    [[nodiscard]] const std::vector<std::int64_t>& rivals(Access access) const {
      return access == Access::kRead ? last_writer : last_user;
    }

    std::vector<std::int64_t> last_writer;
    std::vector<std::int64_t> last_user;
  };

  void claim_words();
  [[noreturn]] void report(const Users& users, std::size_t place, Access access, const std::string& name) const;

  std::size_t pes_;
  std::size_t last_line_;
  Users blocks_;    // of kBlockLines lines
  Users lines_;     // of local memory, in any PE
  Users words_{0};  // of local memory. It is made and filled only once a check gets past the filters
  Users data_;      // by half word
  std::int64_t newest_ = 0;
  std::int64_t covered_ = 0;
  std::deque<std::uint32_t> uncovered_pcs_;
  std::deque<Transfer> unclaimed_;  // the newest, which `words_` lacks
};

}  // namespace twistor::iss
