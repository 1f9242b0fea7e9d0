#include "iss/external_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace twistor::iss {

void ExternalMemory::grow(std::uint32_t bytes) {
  if (bytes > kMaxBytes) {
    throw std::runtime_error(fmt::format("{} bytes of external memory are needed; the model has {}", bytes, kMaxBytes));
  }
  pages_.resize(std::max(pages_.size(), (bytes + kPageBytes - 1) / kPageBytes));
}

bool ExternalMemory::contains(std::uint64_t address, std::uint64_t bytes) const {
  return address >= kBase && address - kBase + bytes <= pages_.size() * kPageBytes;
}

void ExternalMemory::read(std::uint32_t address, std::span<std::uint8_t> bytes) {
  require(address, bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const auto piece = first_piece(address + done, bytes.size() - done);
    std::copy(piece.begin(), piece.end(), &bytes[done]);
    done += piece.size();
  }
}

void ExternalMemory::write(std::uint32_t address, std::span<const std::uint8_t> bytes) {
  require(address, bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const auto piece = first_piece(address + done, bytes.size() - done);
    std::copy_n(&bytes[done], piece.size(), piece.begin());
    done += piece.size();
  }
}

void ExternalMemory::require(std::uint32_t address, std::size_t bytes) const {
  if (!contains(address, bytes)) {
    throw std::runtime_error(fmt::format("there is no external memory for {} bytes at {:#x}", bytes, address));
  }
}

std::span<std::uint8_t> ExternalMemory::first_piece(std::size_t address, std::size_t bytes) {
  const std::size_t number = (address - kBase) / kPageBytes;
  const std::size_t offset = (address - kBase) % kPageBytes;
  std::unique_ptr<Page>& page = pages_[number];
  if (!page) {
    page = std::make_unique<Page>();
    garbage_.fill(std::span<std::uint8_t>(*page), part::kExternalMemory, number);
  }
  return std::span(*page).subspan(offset, std::min(bytes, kPageBytes - offset));
}

}  // namespace twistor::iss
