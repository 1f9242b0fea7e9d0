// A program's `.parameters`, as the struct of its layout header.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "device/processor.hpp"

namespace twistor {

template <typename Parameters>
using ParameterWords = std::array<std::uint32_t, (sizeof(Parameters) + 3) / 4>;

template <typename Parameters>
void write_parameters(Processor& processor, const Parameters& parameters, std::string_view label = "parameters") {
  ParameterWords<Parameters> words{};
  std::memcpy(words.data(), &parameters, sizeof parameters);
  for (std::uint32_t index = 0; index < words.size(); ++index) processor.write_data(label, words[index], index);
}

template <typename Parameters>
Parameters read_parameters(Processor& processor, std::string_view label = "parameters") {
  ParameterWords<Parameters> words{};
  for (std::uint32_t index = 0; index < words.size(); ++index) words[index] = processor.read_data(label, index);
  Parameters parameters{};
  std::memcpy(&parameters, words.data(), sizeof parameters);
  return parameters;
}

}  // namespace twistor
