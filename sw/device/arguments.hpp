// What a caller gives a program, and its check against the signature.
#pragma once

#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "device/buffer.hpp"
#include "device/usage_error.hpp"
#include "driver/twistor_jobs.h"
#include "isa/signature.hpp"

namespace twistor {

template <typename Number>
concept Arithmetic = std::is_arithmetic_v<Number>;

// A value, or those of an array.
struct Numbers : std::vector<double> {
  Numbers() = default;
  template <Arithmetic Number>
  Numbers(Number number) : vector{static_cast<double>(number)} {}  // NOLINT(*-explicit-*)
  template <std::ranges::range Range>
  Numbers(const Range& numbers) : vector(std::begin(numbers), std::end(numbers)) {}  // NOLINT(*-explicit-*)
};

// What is left out takes its default. A size that is a bare name comes from the buffer that has it.
struct Arguments {
  std::map<std::string, Buffer, std::less<>> buffers = {};
  std::map<std::string, Numbers, std::less<>> values = {};

  // Adds the options struct of a program's layout header. `prefix` is for a linked program's, as "sift_".
  template <typename Options>
  Arguments& with(const Options& options, const std::string& prefix = "") {
    Options::each(options, [&](const twistor_option& option, auto value) { values[prefix + option.name] = value; });
    return *this;
  }
};

// Throws UsageError unless the value is in range.
void check_range(std::string_view name, double value, double least, double most);

// The same for an options struct, as a golden model has no signature.
template <typename Options>
void check_options(const Options& options) {
  Options::each(options, [](const twistor_option& option, auto value) {
    check_range(option.name, static_cast<double>(value), option.least, option.most);
  });
}

// A signature with all of its values and shapes worked out.
class Binding {
 public:
  // Throws UsageError, naming the argument that is missing, unknown or not as the signature says.
  Binding(const Signature& signature, const Arguments& arguments);

  const Parameter& parameter(std::string_view name, bool is_buffer) const;  // NOLINT(*-nodiscard): it also checks
  [[nodiscard]] double value(std::string_view name);
  [[nodiscard]] Form form(const Parameter& buffer);

  // The words of data memory that the host writes, by their addresses, once the buffers have these.
  [[nodiscard]] std::map<std::uint32_t, std::uint32_t> words(const std::map<std::string, std::uint32_t>& addresses);

 private:
  double worked_out(const Formula& formula);
  const Numbers& numbers(const Parameter& parameter);
  void check_buffer(const Parameter& declared, const Arguments& arguments);
  void check(const Parameter& parameter);

  const Signature* signature_;
  std::map<std::string, Numbers, std::less<>> values_;
  std::vector<std::string> defaults_;  // those of the values that were worked out
  std::map<std::string, std::uint32_t> addresses_;
  int depth_ = 0;
};

}  // namespace twistor
