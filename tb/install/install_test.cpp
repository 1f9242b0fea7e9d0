// What `make install` leaves, used as someone without the checkout would.

#include <dlfcn.h>
#include <fmt/format.h>

#include "../../examples/driver/find_features.h"
#include "image/image_file.hpp"
#include "programs/sift/sift.hpp"
#include "rtl_core.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

twistor_platform platform_of(RtlCore& core, std::uint32_t bytes) {
  static constexpr auto kCore = [](void* context) { return static_cast<RtlCore*>(context); };
  return {
      {[](void* context, std::uint32_t offset) { return kCore(context)->read_register(offset); },
       [](void* context, std::uint32_t offset, std::uint32_t value) { kCore(context)->write_register(offset, value); },
       &core},
      core.allocate(bytes),
      bytes,
      [](void* context, std::uint32_t address, const void* from, std::uint32_t count) {
        kCore(context)->write_memory(address, {static_cast<const std::uint8_t*>(from), count});
      },
      [](void* context, std::uint32_t address, void* to, std::uint32_t count) {
        kCore(context)->read_memory(address, {static_cast<std::uint8_t*>(to), count});
      }};
}

TEST_CASE_METHOD(Scratch, "an installation has a working command, library, manual page and driver") {
  // The command has been built, and other tests are using it.
  const std::filesystem::path command = command_path();
  output(fmt::format(
      "env -u MAKEFLAGS make -C '{}' -o all install N={} OUT='{}' PREFIX=\"$PWD/first place\"; mv 'first place' usr",
      source_dir(), TWISTOR_SIDE, command.parent_path().parent_path().string()));
  const Image image = textured_image(67, 45);
  write("a.pgm", encode_pgm(image));
  CHECK(output("usr/bin/twistor sift a.pgm --engine iss") == output("twistor sift a.pgm --engine golden"));
  CHECK_THAT(output("echo '.include \"sift/main.s\"' | usr/bin/twistor asm - -l -"),
             Catch::Matchers::ContainsSubstring(path("usr/share/twistor/asm/sift")));
  for (const std::string page : {"twistor.1", "twistor-sift.1"}) {
    CHECK(read("usr/share/man/man1/" + page).find("@VERSION@") == std::string::npos);
  }

  output("cp '" + source_dir() +
         "'/examples/driver/* .; driver=usr/share/twistor/driver;"
         "cc -std=c99 -Wall -Wextra -Werror -ffreestanding -nostdlib -shared -fPIC -I$driver find_features.c "
         "$driver/*.c -o example.so");
  void* example = dlopen(path("example.so").c_str(), RTLD_NOW);
  REQUIRE(example != nullptr);
  RtlCore core;
  const twistor_platform system = platform_of(core, 1 << 20);
  std::vector<twistor_sift_feature> found(100);
  const int count = reinterpret_cast<decltype(&find_features)>(dlsym(example, "find_features"))(
      &system, image.pixels.data(), 67, 45, found.data(), 100);
  dlclose(example);

  const std::vector<sift::Feature> expected = sift::golden_features(image, {});
  REQUIRE(count == std::ssize(expected));
  for (const sift::Feature& feature : expected) {
    CHECK(std::ranges::any_of(found, [&](const twistor_sift_feature& each) {
      return std::ranges::equal(each.descriptor, feature.descriptor);
    }));
  }
}

TEST_CASE_METHOD(Scratch, "what depends on the SoC's settings is built again just when they change") {
  write("probe.mk", "$(BUILD)/probe: $(SOC_SETTINGS)\n\t@echo $(BOARD_ADDRESS) | tee $@\n");
  const auto built_with = [&](const std::string& address) {
    return output("env -u MAKEFLAGS make -C '" + source_dir() +
                  "' --silent -f Makefile -f $PWD/probe.mk BUILD=$PWD $PWD/probe BOARD_ADDRESS=" + address);
  };
  CHECK(built_with("10.0.0.1/8") == "10.0.0.1/8\n");
  CHECK(built_with("10.0.0.1/8").empty());
  CHECK(built_with("10.0.0.2/8") == "10.0.0.2/8\n");
}

}  // namespace
}  // namespace twistor::test
