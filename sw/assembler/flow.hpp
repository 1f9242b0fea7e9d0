// The rules on delay slots and loop bodies.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "isa/program.hpp"

namespace twistor::assembly {

bool is_in_delay_slot(const std::vector<Word>& text, std::size_t index);

// The index of each word that breaks a rule, with the reason.
std::map<std::size_t, std::string> find_flow_mistakes(const std::vector<Word>& text);

}  // namespace twistor::assembly
