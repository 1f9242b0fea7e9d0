#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <mutex>

#include "assembler/assembler.hpp"
#include "cli/subcommand.hpp"
#include "files/output.hpp"
#include "isa/builtin.hpp"

namespace twistor::cli {

std::string version_text() { return fmt::format("twistor {0}, {1}x{1} PEs", TWISTOR_VERSION, built_geometry().side); }

void say(std::string_view lines) {
  std::string text(lines);
  if (!text.ends_with('\n')) text += '\n';
  // The signal is the whole process's, so one thread must not restore it while another writes.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  std::fflush(stdout);  // a trace comes before the fault that ended it
  std::fputs(text.c_str(), stderr);
  std::signal(SIGPIPE, before);
}

void report(const std::exception& error) {
  // Editors look for the file and line at the start of a message.
  const bool has_position = dynamic_cast<const AssemblyError*>(&error) != nullptr;
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  say(fmt::format("{}{}", has_position ? "" : "twistor: ", out_of_memory ? "out of memory" : error.what()));
}

}  // namespace twistor::cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error like a full disk, which leaves nothing behind
  try {
    twistor::cli::dispatch(argc, argv);
    return twistor::has_lost_reader() ? 128 + SIGPIPE : 0;
  } catch (const twistor::UsageError& error) {
    twistor::cli::report(error);
    return 2;
  } catch (const std::exception& error) {
    twistor::cli::report(error);
    return 1;
  }
}
