#include "device/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "isa/names.hpp"

namespace twistor {
namespace {

constexpr int kDeepestFormulas = 1000;

// Also those that no signature has, as f32.
bool is_number_type(std::string_view type) { return type.size() > 1 && std::ranges::all_of(type.substr(1), is_digit); }

// Numbers keep their type, though records may come as u8. Raw bytes become whatever is declared. One axis takes any
// shape.
std::vector<std::size_t> shape_as_declared(const Parameter& declared, const Form& given) {
  const bool is_raw = !is_number_type(given.type) || declared.type == "bytes";
  const bool are_numbers = !is_raw && (given.type != "u8" || find_named(kNumberTypes, declared.type) != nullptr);
  if (are_numbers ? given.type != declared.type : given.bytes() % declared.element_bytes != 0) {
    throw UsageError(fmt::format("{} must be of {}, and is {}", declared.name, declared.type, given.text()));
  }
  if (declared.shape.size() == 1) return {given.bytes() / declared.element_bytes};
  if (given.shape.size() == declared.shape.size() && given.element_bytes == declared.element_bytes) return given.shape;
  if (!are_numbers) return {};
  throw UsageError(fmt::format("{} must have {} axes, and is {}", declared.name, declared.shape.size(), given.text()));
}

}  // namespace

void check_range(std::string_view name, double value, double least, double most) {
  if (!(value >= least && value <= most)) {
    throw UsageError(fmt::format("{} is {}, and must be {} to {}", name, value, least, most));
  }
}

Binding::Binding(const Signature& signature, const Arguments& arguments)
    : signature_(&signature), values_(arguments.values) {
  for (const auto& [name, given] : arguments.values) {
    if (const std::size_t count = parameter(name, false).count; given.empty() || given.size() > count) {
      throw UsageError(fmt::format("{} has room for {} numbers, and is given {}", name, count, given.size()));
    }
  }
  for (const auto& [name, given] : arguments.buffers) parameter(name, true);
  for (const Parameter& each : signature) {
    const auto given = arguments.buffers.find(each.name);
    if (given == arguments.buffers.end()) continue;
    for (std::size_t axis = 0; const std::size_t size : shape_as_declared(each, given->second.form())) {
      if (const auto name = bare_name(each.shape[axis++])) values_.try_emplace(*name, size);
    }
  }
  for (const Parameter& each : signature) check_buffer(each, arguments);
  for (const Parameter& each : signature) check(each);
}

void Binding::check_buffer(const Parameter& declared, const Arguments& arguments) {
  if (const auto found = arguments.buffers.find(declared.name); found != arguments.buffers.end()) {
    const Form& given = found->second.form();
    const Form wanted = form(declared);
    const std::vector<std::size_t> shape = shape_as_declared(declared, given);
    if (shape.empty() ? given.bytes() != wanted.bytes() : shape != wanted.shape) {
      throw UsageError(fmt::format("{} must be {}, and is {}", declared.name, wanted.text(), given.text()));
    }
  } else if (declared.kind == Parameter::Kind::kIn || declared.kind == Parameter::Kind::kInOut) {
    const auto is_open = [&](const Formula& axis) {
      const auto name = bare_name(axis);
      return name && !values_.contains(*name) && parameter(*name, false).value.empty();
    };
    if (std::ranges::any_of(declared.shape, is_open) || form(declared).bytes() != 0) {
      throw UsageError(fmt::format("the program needs the buffer {}", declared.name));
    }
  }
}

const Parameter& Binding::parameter(std::string_view name, bool is_buffer) const {
  const auto is_sought = [&](const Parameter& each) { return is_buffer ? each.is_buffer() : each.is_value(); };
  if (const Parameter* found = find_parameter(*signature_, name); found != nullptr && is_sought(*found)) return *found;
  std::vector<std::string> names;
  for (const Parameter& each : *signature_) {
    if (is_sought(each) && each.kind != Parameter::Kind::kWork) names.push_back(each.name);
  }
  throw UsageError(fmt::format("the program has no {} \"{}\", but only: {}", is_buffer ? "buffer" : "value", name,
                               fmt::join(names, ", ")));
}

// A buffer's name stands for its address, which is 0 until it is placed.
double Binding::value(std::string_view name) {
  const Parameter* found = find_parameter(*signature_, name);
  return found != nullptr && found->is_buffer() ? addresses_[found->name] : numbers(parameter(name, false)).front();
}

double Binding::worked_out(const Formula& formula) {
  if (++depth_ > kDeepestFormulas) throw UsageError("the program's signature has a value that depends on itself");
  const double result = evaluate(formula, [this](std::string_view name) { return value(name); });
  --depth_;
  return result;
}

const Numbers& Binding::numbers(const Parameter& parameter) {
  if (const auto given = values_.find(parameter.name); given != values_.end()) return given->second;
  if (parameter.value.empty()) throw UsageError(fmt::format("the program needs a value for {}", parameter.name));
  const double value = worked_out(parameter.value);
  defaults_.push_back(parameter.name);
  return values_[parameter.name] = std::vector(parameter.count, value);
}

Form Binding::form(const Parameter& buffer) {
  Form result{buffer.type, buffer.element_bytes};
  for (const Formula& axis : buffer.shape) {
    const double size = worked_out(axis);
    check_range("a size of " + buffer.name, size, 0, UINT32_MAX);
    result.shape.push_back(static_cast<std::size_t>(size));
  }
  return result;
}

void Binding::check(const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::kCheck && worked_out(parameter.value) == 0) throw UsageError(parameter.help);
  if (!parameter.is_value()) return;
  for (const double value : Numbers(numbers(parameter))) {
    if (!parameter.least.empty()) {
      check_range(parameter.name, value, worked_out(parameter.least), worked_out(parameter.most));
    }
    if (!parameter.is_real() && value != std::floor(value)) {
      throw UsageError(fmt::format("{} is {}, and must be a whole number", parameter.name, value));
    }
    if (const NumberType* type = find_named(kNumberTypes, parameter.type)) {
      // Beyond 53 bits, a number may have been rounded on its way here.
      const double end = std::exp2(std::min(8 * type->bytes - (type->is_signed() ? 1 : 0), 53));
      check_range(parameter.name, parameter.stored.empty() ? value : std::round(worked_out(parameter.stored)),
                  type->is_signed() ? -end : 0, end - 1);
    }
  }
}

std::map<std::uint32_t, std::uint32_t> Binding::words(const std::map<std::string, std::uint32_t>& addresses) {
  addresses_ = addresses;
  for (const std::string& name : std::exchange(defaults_, {})) values_.erase(name);
  std::map<std::uint32_t, std::uint32_t> words;
  for (const Parameter& each : *signature_) {
    if (!each.address) continue;
    Numbers values = each.is_buffer() ? Numbers(value(each.name)) : each.is_value() ? numbers(each) : Numbers();
    if (!each.stored.empty()) values = std::round(worked_out(each.stored));
    values.resize(each.count, values.size() == each.count || each.value.empty() ? 0 : worked_out(each.value));
    for (std::uint32_t at = *each.address; const double number : values) {
      auto bits = static_cast<std::int64_t>(number);
      for (std::uint32_t byte = 0; byte < (each.is_buffer() ? 4 : each.element_bytes); ++byte, ++at, bits >>= 8) {
        std::uint32_t& word = words[at / 4 * 4];
        word = (word & ~(0xffU << at % 4 * 8)) | static_cast<std::uint32_t>(bits & 0xff) << at % 4 * 8;
      }
    }
  }
  return words;
}

}  // namespace twistor
