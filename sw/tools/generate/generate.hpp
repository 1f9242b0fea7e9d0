// The texts that are written from the tables in sw/isa.
#pragma once

#include <string>
#include <string_view>

#include "isa/names.hpp"

namespace twistor {

inline constexpr std::string_view kGeneratedNotice =
    "Written by `make generate` from the tables in sw/isa. Do not edit.";

std::string systemverilog_package();
std::string video_package();
std::string c_register_header();

// Rewrites what lies between each `<!-- generated: NAME -->` and the following `<!-- end -->`.
std::string with_current_tables(std::string page);

}  // namespace twistor
