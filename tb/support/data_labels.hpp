// Data memory by its labels, for programs that have no signature.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>

#include "device/processor.hpp"

namespace twistor::test {

// Of the 32-bit word number `index` from a label of the loaded program on.
inline std::uint32_t word_address(const Processor& processor, const std::string& label, std::uint32_t index) {
  const auto& labels = processor.program().data_labels;
  if (!labels.contains(label)) throw std::runtime_error(fmt::format("the program has no data label '{}'", label));
  const std::uint64_t address = labels.at(label) + std::uint64_t{index} * sizeof(std::uint32_t);
  if (address >= processor.core().geometry.data_bytes) {
    throw std::runtime_error(fmt::format("word {} of '{}' lies beyond data memory", index, label));
  }
  return static_cast<std::uint32_t>(address);
}

inline void write_word(Processor& processor, const std::string& label, std::uint32_t value, std::uint32_t index = 0) {
  processor.write_data(word_address(processor, label, index), value);
}

inline std::uint32_t read_word(Processor& processor, const std::string& label, std::uint32_t index = 0) {
  const std::uint32_t address = word_address(processor, label, index);
  return processor.read_data({address}).at(address);
}

}  // namespace twistor::test
