#pragma once

#include <string>

namespace twistor::test {

std::string source_dir();    // the top of the checkout
std::string command_path();  // the built `twistor`

}  // namespace twistor::test
