#pragma once

#include <string>

namespace twistor::test {

std::string source_dir();                        // the top of the checkout
std::string command_path();                      // the built `twistor`
std::string tool_path(const std::string& name);  // a built program of sw/tools

}  // namespace twistor::test
