// The model's state as text. An undefined value is a question mark.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "isa/program.hpp"
#include "iss/checked_device.hpp"

namespace twistor::engine {

// Gives whole lines. `when` goes into their heading, as "at done, cycle 12".
using View = std::function<std::string(const CheckedDevice& device, const std::string& when)>;

// `what` is as docs/program/debugging.md lists it. Throws UsageError. The program must outlast the view.
View make_view(const Program& program, const std::string& what);

// A line for each thing that the word which has just run wrote, with the values of these PEs.
std::string written_values(const Program& program, const CheckedDevice& device, const iss::DecodedWord& word,
                           std::span<const std::size_t> pes);

}  // namespace twistor::engine
