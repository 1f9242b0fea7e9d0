#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace twistor {

static_assert(std::endian::native == std::endian::little, "records cross to the device as they lie in memory");

// A buffer's elements and axes, as NumPy has them: an image is {height, width}.
struct Form {
  std::string type = "u8";  // as a signature spells it. Any but a number's stands for bytes of no particular meaning
  std::size_t element_bytes = 1;
  std::vector<std::size_t> shape = {};

  [[nodiscard]] std::size_t elements() const;
  [[nodiscard]] std::size_t bytes() const { return element_bytes * elements(); }
  [[nodiscard]] std::string text() const;  // as u8[480, 640]

  template <typename Element>
  static Form of(std::vector<std::size_t> shape) {
    const std::string number = (std::is_signed_v<Element> ? "i" : "u") + std::to_string(8 * sizeof(Element));
    return {std::is_integral_v<Element> ? number : "record", sizeof(Element), std::move(shape)};
  }
};

// An array for a device. A session gives it a place at its first use, and sends its content then and only then. Copies
// are the same array, and the last of them frees the place.
class Buffer {
 public:
  explicit Buffer(Form form = {.shape = {0}});  // of undefined content
  Buffer(Form form, std::vector<std::uint8_t> bytes);

  template <typename Element>
  static Buffer of(const std::vector<Element>& elements, std::vector<std::size_t> shape = {}) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(elements.data());
    return {Form::of<Element>(shape.empty() ? std::vector{elements.size()} : std::move(shape)),
            {first, first + sizeof(Element) * elements.size()}};
  }

  [[nodiscard]] const Form& form() const { return form_; }
  [[nodiscard]] const std::optional<std::vector<std::uint8_t>>& given_bytes() const { return content_->bytes; }

  // Some of the same bytes. Throws std::out_of_range unless they are all there.
  [[nodiscard]] Buffer part(std::size_t offset, Form form) const;

 private:
  friend class Session;
  struct Place;

  struct Content {
    std::size_t size = 0;
    std::optional<std::vector<std::uint8_t>> bytes = {};
    std::shared_ptr<Place> place = {};
  };

  Form form_;
  std::size_t offset_ = 0;
  std::shared_ptr<Content> content_;
};

}  // namespace twistor
