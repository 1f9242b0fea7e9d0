#pragma once

#include <stdexcept>

namespace twistor {

// The caller's mistake, rather than a file's or the device's.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace twistor
