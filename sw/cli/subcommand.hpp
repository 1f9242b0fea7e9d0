// A subcommand is one file of sw/cli: a class, and a Registration that names it.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "device/usage_error.hpp"

namespace twistor::cli {

struct SubcommandEntry {
  std::string_view name;
  std::string_view summary;
  std::function<void()> (*declare)(Arguments arguments);  // gives what runs it
};

inline std::vector<SubcommandEntry>& subcommands() {
  static std::vector<SubcommandEntry> entries;
  return entries;
}

// The constructor of Command declares its options. Its run() reports failure by throwing: UsageError ends with status
// 2, and anything else with 1.
template <typename Command>
struct Registration {
  Registration(std::string_view name, std::string_view summary) {
    subcommands().push_back({name, summary, [](Arguments arguments) -> std::function<void()> {
                               return std::bind_front(&Command::run, std::make_shared<Command>(arguments));
                             }});
  }
};

// Parses the command line and runs the subcommand that it names, or prints the help that it asks for.
void dispatch(int argc, const char* const* argv);

std::string version_text();

// Prints on standard error, ending the last line. If its reader has gone, the command carries on.
void say(std::string_view lines);

// Prints a failure on standard error.
void report(const std::exception& error);

}  // namespace twistor::cli
