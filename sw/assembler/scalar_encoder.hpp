#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/part.hpp"

namespace twistor::assembly {

bool is_scalar_mnemonic(std::string_view name);

struct ScalarCode {
  std::uint32_t first = 0;
  std::optional<std::uint32_t> second = {};  // of a long `li`
};

// `stages` holds the names by number, and grows when `stage` brings a new one.
ScalarCode encode_scalar(const Part& part, std::uint32_t address, std::vector<std::string>& stages);

}  // namespace twistor::assembly
