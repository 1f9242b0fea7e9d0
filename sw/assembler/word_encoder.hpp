#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "assembler/part.hpp"
#include "assembler/scalar_encoder.hpp"
#include "isa/program.hpp"

namespace twistor::assembly {

bool is_mnemonic(std::string_view name);

struct WordParts {
  explicit WordParts(const std::vector<Part>& parts);

  std::optional<Part> scalar;
  std::optional<Part> array;
  std::optional<Part> routing;
};

// The word that a line's parts make, or the two of a long `li`. Each part must be a mnemonic.
std::vector<Word> encode_line(const std::vector<Part>& parts, std::uint32_t address, const Stages& stages);

}  // namespace twistor::assembly
