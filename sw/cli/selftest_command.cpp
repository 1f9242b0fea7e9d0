#include <fmt/format.h>

#include "cli/engine.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "programs/selftest/selftest.hpp"

namespace twistor::cli {
namespace {

class SelftestCommand {
 public:
  explicit SelftestCommand(Arguments& arguments) : engine_(arguments, "rtl|iss|board") {}

  void run() {
    const OutputGuard guard = engine_.check_files({}, {});
    Progress line = engine_.progress("selftest");
    const selftest::Verdict verdict = engine_.configured(line).test_device();
    line.clear();
    if (verdict.failure) throw std::runtime_error(*verdict.failure);
    const std::string summary = fmt::format("All parts work: {0}x{0} PEs, and {1} KiB of memory.\n",
                                            built_geometry().side, verdict.memory_bytes / 1024);
    Stats stats;
    stats.facts = {{"memory_bytes", verdict.memory_bytes}, {"cycles", static_cast<std::int64_t>(verdict.cycles)}};
    engine_.finish({{kStandardStream, summary}}, stats_json(engine_.described(stats)));
  }

 private:
  Engine engine_;
};

const Registration<SelftestCommand> kSelftest("selftest", "Test a core and its memory, and name the part that fails");

}  // namespace
}  // namespace twistor::cli
