#include "support/paths.hpp"

namespace twistor::test {

std::string source_dir() { return TWISTOR_SOURCE_DIR; }
std::string command_path() { return TWISTOR_COMMAND; }

}  // namespace twistor::test
