// Buffers' forms as the command line and .npy files spell them.
#pragma once

#include <string>
#include <string_view>

#include "device/buffer.hpp"

namespace twistor::cli {

// WxH or a count, then :TYPE if it is not uint8. A type alone has no shape. Throws UsageError.
Form parse_form(std::string_view text);

// Throws UsageError for a type that the core has no use for, such as floating point.
Form form_of_npy(std::string_view descr, std::vector<std::size_t> shape);

// Records become rows of bytes.
std::string to_npy(Form form, std::span<const std::uint8_t> bytes);

}  // namespace twistor::cli
