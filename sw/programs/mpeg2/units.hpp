#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace twistor::mpeg2 {

// Gives a stream in pieces of any length, each valid until the next call. An empty one ends it.
using ByteSource = std::function<std::string_view()>;

struct Unit {
  int code = 0;       // the last byte of its start code
  std::string bytes;  // from there up to the next start code
};

class UnitReader {
 public:
  explicit UnitReader(ByteSource source) : source_(std::move(source)) {}

  std::optional<Unit> next();

 private:
  ByteSource source_;
  std::string_view piece_;  // what is left of it
  std::optional<Unit> unit_;
};

}  // namespace twistor::mpeg2
