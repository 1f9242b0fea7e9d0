#include "cli/buffer_form.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/subcommand.hpp"
#include "device/session.hpp"
#include "files/npy.hpp"
#include "image/image_file.hpp"
#include "isa/names.hpp"

namespace twistor::cli {
namespace {

constexpr std::string_view kElementNames = "uint8, int8, uint16, int16, uint32 or int32";

Form form_with(const NumberType& type, std::vector<std::size_t> shape) {
  return {std::string(type.name), static_cast<std::size_t>(type.bytes), std::move(shape)};
}

std::vector<std::size_t> parse_shape(std::string_view text) {
  const auto axis = [](std::string_view number, std::int64_t most) {
    return static_cast<std::size_t>(parse_integer(number, 1, most));
  };
  const std::size_t cross = text.starts_with("0x") ? std::string::npos : text.find('x');
  if (cross == std::string::npos) return {axis(text, Session::kMaxWindowBytes)};
  return {axis(text.substr(cross + 1), kMaxFileImageSide), axis(text.substr(0, cross), kMaxFileImageSide)};
}

}  // namespace

Form parse_form(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(colon + 1);
  const auto* type = std::ranges::find(kNumberTypes, name, &NumberType::numpy_name);
  if (colon == std::string::npos)
    return type == kNumberTypes.end() ? Form{.shape = parse_shape(text)} : form_with(*type, {});
  if (type == kNumberTypes.end()) throw UsageError(fmt::format("\"{}\" is not {}", name, kElementNames));
  return form_with(*type, parse_shape(text.substr(0, colon)));
}

Form form_of_npy(std::string_view descr, std::vector<std::size_t> shape) {
  const int bits = 8 * (descr[2] - '0');
  const NumberType* type = find_named(kNumberTypes, fmt::format("{}{}", descr[1] == 'b' ? 'u' : descr[1], bits));
  if (type == nullptr || bits > 32) {
    throw UsageError(fmt::format("its elements are {}{}: save it with astype() as {}",
                                 descr[1] == 'f' ? "float" : "int", bits, kElementNames));
  }
  shape.resize(std::max<std::size_t>(shape.size(), 1), 1);
  return form_with(*type, std::move(shape));
}

std::string to_npy(Form form, std::span<const std::uint8_t> bytes) {
  if (find_named(kNumberTypes, form.type) == nullptr) {
    if (form.element_bytes != 1) form.shape.push_back(form.element_bytes);
    form = {.shape = form.shape};
  }
  const std::string descr =
      fmt::format("{}{}{}", form.element_bytes == 1 ? '|' : '<', form.type[0], form.element_bytes);
  return encode_npy(descr, form.shape, std::as_bytes(bytes));
}

}  // namespace twistor::cli
