#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "isa/geometry.hpp"

namespace twistor::iss {

// The parts of the state that the manual leaves undefined. Those with a count are the first of that many.
namespace part {
inline constexpr std::size_t kScalarRegisters = 0;  // 32
inline constexpr std::size_t kHi = 32;
inline constexpr std::size_t kLo = 33;
inline constexpr std::size_t kTransferRegisters = 34;  // 6
inline constexpr std::size_t kPeRegisters = 40;        // 32
inline constexpr std::size_t kAcc = 72;
inline constexpr std::size_t kFlags = 73;
inline constexpr std::size_t kRr = 74;
inline constexpr std::size_t kTable = 75;
inline constexpr std::size_t kDataMemory = 76;
inline constexpr std::size_t kExternalMemory = 77;
inline constexpr std::size_t kLocalWords = 78;  // one for each local address

std::size_t count(const Geometry& geometry);
std::string name(std::size_t number);
}  // namespace part

// What undefined state starts as, so that a program cannot come to rely on zeros. Equal settings give equal bytes.
struct Garbage {
  std::uint64_t seed = 1;  // 0 gives zeros, as it does in the RTL
  bool inverted = false;
  std::size_t parts = SIZE_MAX;  // those from this number on are zeros

  // `piece` tells apart the fillings of one part.
  void fill_bytes(std::span<std::byte> bytes, std::size_t part, std::size_t piece) const;

  template <class T>
  void fill(std::span<T> values, std::size_t part, std::size_t piece = 0) const {
    fill_bytes(std::as_writable_bytes(values), part, piece);
  }

  [[nodiscard]] std::uint32_t word(std::size_t part) const {
    std::uint32_t value = 0;
    fill(std::span<std::uint32_t>(&value, 1), part);
    return value;
  }
};

}  // namespace twistor::iss
