#pragma once

#include <unistd.h>
#include <verilated.h>
#include <verilated_cov.h>

#include <cstdlib>
#include <string>

namespace twistor {

// `make coverage` names a folder, in which each model leaves its counts before it is destroyed.
inline void save_coverage(VerilatedContext& context) {
  static int saved = 0;
  if (const char* folder = std::getenv("TWISTOR_COVERAGE")) {
    context.coveragep()->write(
        (folder + ("/" + std::to_string(getpid()) + "-" + std::to_string(++saved) + ".dat")).c_str());
  }
}

}  // namespace twistor
