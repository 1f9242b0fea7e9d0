#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "isa/geometry.hpp"
#include "iss/aligned.hpp"
#include "iss/external_memory.hpp"
#include "iss/garbage.hpp"
#include "iss/ownership.hpp"

namespace twistor::iss {

static_assert(std::endian::native == std::endian::little, "words are copied to and from bytes as they lie in the host");

// What transfers share with the CU and the array.
struct Memories {
  Memories(const Geometry& geometry, const Garbage& garbage)
      : pes(static_cast<std::size_t>(geometry.pes())),
        local_words(static_cast<std::size_t>(geometry.local_words)),
        local(local_words * pes),
        data(static_cast<std::size_t>(geometry.data_bytes)),
        external(garbage),
        ownership(geometry) {
    garbage.fill(std::span(data), part::kDataMemory);
  }

  [[nodiscard]] std::size_t wrap(std::size_t local_address) const { return local_address & (local_words - 1); }
  // The word at one local address in every PE.
  [[nodiscard]] std::uint16_t* line(std::size_t local_address) { return &local[local_address * pes]; }
  [[nodiscard]] std::uint16_t word(std::size_t address, std::size_t pe) const {
    return local[wrap(address) * pes + pe];
  }

  std::size_t pes;
  std::size_t local_words;
  AlignedVector<std::uint16_t> local;  // address-major, so that an unindexed access is one contiguous line
  std::vector<std::uint8_t> data;
  ExternalMemory external;
  std::uint32_t window_base = 0;
  std::uint32_t window_size = 0;
  std::uint32_t text_address = 0;
  std::uint32_t text_words = 0;  // 0 unless the text is in the window
  Ownership ownership;
};

}  // namespace twistor::iss
