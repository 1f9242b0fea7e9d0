// Finds what a user names in a program. Each throws UsageError, and says what the program does have.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "isa/program.hpp"

namespace twistor::engine {

// Of a label, FILE:LINE, or an address such as 0x40. A line that the assembler has repeated has several.
std::set<std::uint32_t> addresses_of(const Program& program, const std::string& place);

std::uint32_t data_address(const Program& program, const std::string& label);
int stage_number(const Program& program, const std::string& stage);

}  // namespace twistor::engine
