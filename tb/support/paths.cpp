#include "support/paths.hpp"

namespace twistor::test {

std::string source_dir() { return TWISTOR_SOURCE_DIR; }
std::string command_path() { return TWISTOR_COMMAND; }
std::string tool_path(const std::string& name) { return TWISTOR_TOOLS "/" + name; }

}  // namespace twistor::test
