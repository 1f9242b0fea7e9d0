#include "cli/buffer_form.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "cli/subcommand.hpp"
#include "engine/request.hpp"
#include "image/image_file.hpp"

namespace twistor::cli {
namespace {

struct ElementType {
  std::string_view name;
  std::string_view descr;
};

constexpr auto kElementTypes = std::to_array<ElementType>(
    {{"uint8", "|u1"}, {"int8", "|i1"}, {"uint16", "<u2"}, {"int16", "<i2"}, {"uint32", "<u4"}, {"int32", "<i4"}});
constexpr std::string_view kElementNames = "uint8, int8, uint16, int16, uint32 or int32";

std::size_t product(std::span<const std::size_t> axes) {
  return std::reduce(axes.begin(), axes.end(), std::size_t{1}, std::multiplies());
}

std::vector<std::size_t> parse_shape(std::string_view text) {
  const auto axis = [](std::string_view number, std::int64_t most) {
    return static_cast<std::size_t>(parse_integer(number, 1, most));
  };
  const std::size_t cross = text.starts_with("0x") ? std::string::npos : text.find('x');
  if (cross == std::string::npos) return {axis(text, engine::kMaxWindowBytes)};
  return {axis(text.substr(cross + 1), kMaxFileImageSide), axis(text.substr(0, cross), kMaxFileImageSide)};
}

}  // namespace

std::size_t BufferForm::bytes() const { return product(shape) * static_cast<std::size_t>(descr.back() - '0'); }

std::uint32_t BufferForm::width() const {
  return shape.size() < 2 ? 0 : static_cast<std::uint32_t>(product(std::span(shape).subspan(1)));
}

std::uint32_t BufferForm::height() const { return shape.size() < 2 ? 0 : static_cast<std::uint32_t>(shape.front()); }

BufferForm parse_form(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(colon + 1);
  const auto* type = std::ranges::find(kElementTypes, name, &ElementType::name);
  if (colon == std::string::npos) {
    return type == kElementTypes.end() ? BufferForm{.shape = parse_shape(text)} : BufferForm{std::string(type->descr)};
  }
  if (type == kElementTypes.end()) throw UsageError(fmt::format("\"{}\" is not {}", name, kElementNames));
  return {std::string(type->descr), parse_shape(text.substr(0, colon))};
}

void check_element_type(std::string_view descr) {
  if (descr == "|b1" || std::ranges::count(kElementTypes, descr, &ElementType::descr) != 0) return;
  throw UsageError(fmt::format("its elements are {}{}: save it with astype() as {}", descr[1] == 'f' ? "float" : "int",
                               8 * (descr[2] - '0'), kElementNames));
}

}  // namespace twistor::cli
