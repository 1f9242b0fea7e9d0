#include "kernel/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/names.hpp"
#include "kernel/building.hpp"

namespace twistor::kernel {
namespace {

std::string numbered(std::string_view first, std::size_t number) {
  return number == 0 ? std::string(first) : fmt::format("{}{}", first, number + 1);
}

}  // namespace

Range range_of(const NumberType& type) {
  const Integer values = power_of_two(8 * type.bytes);
  return type.is_signed() ? Range{-values / 2, values / 2 - 1} : Range{0, values - 1};
}

Shape shape_of(const Axes& axes) {
  return axes.empty() ? Shape{} : axes.size() == 1 ? Shape{1, axes[0]} : Shape{axes[0], axes[1]};
}

int channels_of(const Axes& axes) { return axes.size() > 2 ? axes[2] : 1; }

NumberType Result::type() const {
  Range range = channels.front().range();
  for (const Expr& channel : channels) {
    range = {std::min(range.low, channel.range().low), std::max(range.high, channel.range().high)};
  }
  for (const char* name : {"u8", "u16", "i16", "i32", "u32"}) {
    if (const NumberType& type = *find_named(kNumberTypes, name); range_of(type).contains(range)) return type;
  }
  throw KernelError(fmt::format("{}: the result has the range {}..{}, which needs more than 32 bits",
                                channels.front().node()->line, range.low, range.high));
}

std::vector<Expr> Kernel::add_input(const Input& input) {
  traced_line = line;
  std::vector<Expr> channels;
  channels.reserve(static_cast<std::size_t>(channels_of(input.axes)));
  for (int channel = 0; channel < channels_of(input.axes); ++channel) {
    channels.push_back(made({.operation = Operation::kInput,
                             .range = input.range,
                             .number = std::ssize(inputs),
                             .shape = shape_of(input.axes),
                             .part = channel,
                             .view = {.column_step = channels_of(input.axes)}}));
  }
  inputs.push_back(input);
  return channels;
}

std::string Kernel::input_name(std::size_t number) const {
  const bool is_scalar = inputs.at(number).axes.empty();
  const auto before = std::count_if(inputs.begin(), inputs.begin() + static_cast<std::ptrdiff_t>(number),
                                    [&](const Input& input) { return input.axes.empty() == is_scalar; });
  return numbered(is_scalar ? "value" : "image", static_cast<std::size_t>(before));
}

std::string Kernel::result_name(std::size_t number) { return numbered("result", number); }

}  // namespace twistor::kernel
