// The texts that are written from the tables in sw/isa.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace twistor {

inline constexpr std::string_view kGeneratedNotice =
    "Written by `make generate` from the tables in sw/isa. Do not edit.";

std::string systemverilog_package();
std::string video_package();
std::string c_register_header();

// Rewrites what lies between each `<!-- generated: NAME -->` and the following `<!-- end -->`.
std::string with_current_tables(std::string page);

inline std::string upper_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return result;
}

}  // namespace twistor
