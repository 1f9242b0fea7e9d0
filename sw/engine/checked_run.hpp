#pragma once

#include "engine/request.hpp"

namespace twistor::engine {

class Debugger;

// perform() on a CheckedDevice. If an undefined value matters, it throws WordError with the line that uses or stores
// the value, and the register or memory word that was read before it was written.
Measured<Reply> run_checked(const Program& program, const Request& request, const RunOptions& options,
                            Debugger* debugger = nullptr);

}  // namespace twistor::engine
