// Building for other sizes of memory. `make lint-rtl` tries the RTL at their extremes.

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE_METHOD(Scratch, "a built-in program that does not fit is left out, and names the sizes that it needs") {
  write("tiny/main.s", "halt\n");
  write("large/main.s", ".assert LOCAL_WORDS >= 200, \"no\"\n.data\n.space 600\n.text\nhalt\n");
  write("narrow/main.s", ".assert TABLE_WORDS <= 4096, \"no\"\nhalt\n");
  write("wrong/main.s", "hlat\n");
  const std::string embed = fmt::format("'{}' images.cpp 4-16-16-16-65536 . ", tool_path("embed_programs"));

  output(embed + "{tiny,large,narrow}/main.s");
  const std::string source = read("images.cpp");
  CHECK_THAT(source, ContainsSubstring("\"tiny\") return read_program_image("));
  CHECK_THAT(source, ContainsSubstring("throw std::runtime_error(\"the program 'large' needs a core built with "
                                       "LOCAL_WORDS=256, not 16, and DATA_BYTES=1024, not 16\")"));
  CHECK_THAT(source, ContainsSubstring("'narrow' needs a core built with TABLE_WORDS=4096, not 65536\""));
  check_fails(embed + "wrong/main.s", 1, "wrong/main.s:1");
}

TEST_CASE_METHOD(Scratch, "make refuses a size that is no power of two") {
  check_fails("env -u MAKEFLAGS make -C '" + source_dir() + "' help DATA_BYTES=1000", 2, "DATA_BYTES=1000 is not");
}

}  // namespace
}  // namespace twistor::test
