#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assembler/assembler.hpp"

namespace twistor::test {

using Numbers = std::vector<std::int32_t>;

// Runs source that may use the macro `report VALUE`, scheduled and not, and returns what both reported.
Numbers reports_of(const std::string& source, AssemblerOptions options = {});

// The same for the body of `main`.
Numbers reports_of_main(const std::string& body);

}  // namespace twistor::test
