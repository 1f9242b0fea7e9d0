#pragma once

#include <functional>
#include <string_view>

namespace twistor::mpeg2 {

// Gives a stream in pieces of any length, each valid until the next call. An empty one ends it.
using ByteSource = std::function<std::string_view()>;

// Calls `take` with the last byte of each start code, and with the bytes from there up to the next start code.
void split_units(const ByteSource& source, const std::function<void(int code, std::string_view bytes)>& take);

}  // namespace twistor::mpeg2
