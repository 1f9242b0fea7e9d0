#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace twistor::cli {

// A buffer's elements and axes, as NumPy has them: an image is {height, width}, and raw data has one axis.
struct BufferForm {
  std::string descr = "|u1";
  std::vector<std::size_t> shape = {};

  [[nodiscard]] std::size_t bytes() const;

  // The first axis counts rows, and the others make up a row. Raw data has neither.
  [[nodiscard]] std::uint32_t width() const;
  [[nodiscard]] std::uint32_t height() const;
};

// WxH or a count, then :TYPE if it is not uint8. A type alone has no shape. Throws UsageError.
BufferForm parse_form(std::string_view text);

// Throws UsageError for a type that the core has no use for, such as floating point.
void check_element_type(std::string_view descr);

}  // namespace twistor::cli
