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

void ExternalMemory::for_each_piece(std::uint32_t address, std::size_t bytes, auto visit) {
  if (!contains(address, bytes)) {
    throw std::runtime_error(fmt::format("there is no external memory for {} bytes at {:#x}", bytes, address));
  }
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t number = (address - kBase + done) / kPageBytes;
    const std::size_t offset = (address - kBase + done) % kPageBytes;
    std::unique_ptr<Page>& page = pages_[number];
    if (!page) {
      page = std::make_unique_for_overwrite<Page>();
      garbage_.fill(std::span<std::uint8_t>(*page), part::kExternalMemory, number);
    }
    const std::size_t size = std::min(bytes - done, kPageBytes - offset);
    visit(&(*page)[offset], size, done);
    done += size;
  }
}

void ExternalMemory::read(std::uint32_t address, std::span<std::uint8_t> bytes) {
  for_each_piece(address, bytes.size(),
                 [=](auto* piece, auto size, auto done) { std::copy_n(piece, size, &bytes[done]); });
}

void ExternalMemory::write(std::uint32_t address, std::span<const std::uint8_t> bytes) {
  for_each_piece(address, bytes.size(),
                 [=](auto* piece, auto size, auto done) { std::copy_n(&bytes[done], size, piece); });
}

}  // namespace twistor::iss
