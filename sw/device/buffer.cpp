#include "device/buffer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace twistor {

// It stops short of overflow, and far beyond any memory.
std::size_t Form::elements() const {
  double count = 1;
  for (const std::size_t axis : shape) count = std::min(count * static_cast<double>(axis), 0x1p40);
  return static_cast<std::size_t>(count);
}

std::string Form::text() const { return fmt::format("{}[{}]", type, fmt::join(shape, ", ")); }

Buffer::Buffer(Form form) : form_(std::move(form)), content_(std::make_shared<Content>(Content{form_.bytes()})) {}

Buffer::Buffer(Form form, std::vector<std::uint8_t> bytes) : Buffer(std::move(form)) {
  if (bytes.size() != form_.bytes()) {
    throw std::invalid_argument(fmt::format("{} bytes are no {}", bytes.size(), form_.text()));
  }
  content_->bytes = std::move(bytes);
}

Buffer Buffer::part(std::size_t offset, Form form) const {
  if (offset + form.bytes() > form_.bytes()) {
    throw std::out_of_range(fmt::format("{} at byte {} is no part of {}", form.text(), offset, form_.text()));
  }
  Buffer result = *this;
  result.form_ = std::move(form);
  result.offset_ += offset;
  return result;
}

}  // namespace twistor
