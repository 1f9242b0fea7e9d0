#pragma once

#include "engine/call.hpp"

namespace twistor::engine {

class Debugger;

// perform() on a CheckedDevice. If an undefined value matters, it throws WordError with the line that uses or stores
// the value, and the register or memory word that was read before it was written.
Answer run_checked(Call& call, const RunOptions& options, std::optional<RunStats>& spent, Debugger* debugger = nullptr);

}  // namespace twistor::engine
