#include "engine/numbers.hpp"

#include <fmt/format.h>

#include <charconv>

#include "device/usage_error.hpp"

namespace twistor {

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const bool hexadecimal = text.starts_with("0x");
  const std::string_view digits = text.substr(hexadecimal ? 2 : 0);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != digits.end() || value < least || value > most) {
    throw UsageError(fmt::format("\"{}\" is not a whole number within {}..{}", text, least, most));
  }
  return value;
}

double parse_real(std::string_view text, double least, double most) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool within = value >= least && value <= most;
  if (error != std::errc() || end != text.end() || !within) {
    throw UsageError(fmt::format("\"{}\" is not a number within {}..{}", text, least, most));
  }
  return value;
}

}  // namespace twistor
