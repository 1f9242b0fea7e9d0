#pragma once

#include <cstdint>
#include <string_view>

namespace twistor {

// Each throws UsageError unless the text is a number within least..most. An integer is decimal or 0x hexadecimal.
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
double parse_real(std::string_view text, double least, double most);

}  // namespace twistor
