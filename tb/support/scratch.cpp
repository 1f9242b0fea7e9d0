#include "support/scratch.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <set>
#include <stdexcept>

#include "files/input.hpp"
#include "files/output.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"

namespace twistor::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "twistor-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
  make_folder(path(""));
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

void Scratch::write(std::string_view name, std::string_view bytes) const {
  make_folder(path(name).parent_path());
  write_file(path(name), std::string(bytes));
}

std::string Scratch::read(std::string_view name) const { return read_file(path(name)); }

std::string Scratch::list(std::string_view folder) const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path(folder))) names.insert(entry.path().filename());
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : " ") + name;
  return text;
}

Outcome Scratch::run(std::string_view script) const {
  write("../script", script);
  const std::string command =
      fmt::format("cd '{}' && PATH='{}':$PATH bash -eo pipefail ../script </dev/null >../out 2>../err",
                  path("").string(), std::filesystem::path(command_path()).parent_path().string());
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("../out"), read("../err")};
}

std::string Scratch::output(std::string_view script) const {
  const Outcome outcome = run(script);
  if (outcome.status != 0)
    throw std::runtime_error(fmt::format("{}\nfailed with {}: {}", script, outcome.status, outcome.err));
  return outcome.out;
}

void Scratch::check_fails(std::string_view script, int status, const std::string& message) const {
  INFO(script);
  const Outcome outcome = run(script);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, Catch::Matchers::ContainsSubstring(message));
}

}  // namespace twistor::test
