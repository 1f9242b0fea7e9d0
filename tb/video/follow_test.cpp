// examples/driver/follow_object.c, between a camera and the RTL of both blocks.

#include <dlfcn.h>

#include <cmath>
#include <optional>

#include "../../examples/driver/follow_object.h"
#include "programs/sift/sift.hpp"
#include "rtl_core.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"
#include "video/video_bench.hpp"

namespace twistor::test {
namespace {

constexpr int kViewWidth = 112;
constexpr int kViewHeight = 84;

Image view_of(const Image& scene, int left, int top) {
  Image view{kViewWidth, kViewHeight, {}};
  for (int y = top; y < top + kViewHeight; ++y) {
    const auto row = scene.pixels.begin() + y * scene.width + left;
    view.pixels.insert(view.pixels.end(), row, row + kViewWidth);
  }
  return view;
}

std::vector<twistor_sift_feature> records_of(const Image& image) {
  std::vector<twistor_sift_feature> records;
  for (const sift::Feature& each : sift::golden_features(image, {.first_octave = 0})) {
    records.push_back(
        {0, each.octave, each.y, each.x, 0, each.angle, each.y_offset, each.x_offset, each.sigma, {}, {}});
    std::ranges::copy(each.descriptor, std::begin(records.back().descriptor));
  }
  return records;
}

struct Scene {
  RtlCore core;
  VideoBench video{{.stall_percent = 30}, 0.73};
  std::vector<Image> frames;
  std::vector<std::optional<twistor_find_location>> locations;
};

// The camera stays a frame ahead, so that one arrives while the core works on another.
bool note_frame(void* context, std::uint32_t number, const twistor_find_location* location) {
  Scene& scene = *static_cast<Scene*>(context);
  CHECK(number == scene.locations.size());
  scene.locations.push_back(location != nullptr ? std::optional(*location) : std::nullopt);
  if (number + 2 < scene.frames.size()) scene.video.send(VideoBench::frame_of(scene.frames[number + 2]), 0.5, 100);
  return number + 1 < scene.frames.size();
}

TEST_CASE_METHOD(Scratch, "the driver's example follows an object through a stream of moving frames") {
  output("root='" + source_dir() +
         "'; twistor asm \"$root/asm/find/main.s\" --c-array twistor_find_program -o program.c;"
         "cc -std=c99 -Wall -Wextra -Werror -ffreestanding -nostdlib -shared -fPIC -I\"$root/sw/driver\" program.c "
         "\"$root\"/examples/driver/follow_object.c \"$root\"/sw/driver/*.c -o example.so");
  void* example = dlopen(path("example.so").c_str(), RTLD_NOW);
  REQUIRE(example != nullptr);

  const Image whole = textured_image(130, 100);
  const std::vector<twistor_sift_feature> features = records_of(view_of(whole, 0, 0));
  Scene scene;
  scene.frames = {view_of(whole, 4, 2), view_of(whole, 11, 7), textured_image(kViewWidth, kViewHeight, 9)};
  scene.video.memory().share_contents(scene.core.memory());

  constexpr std::uint32_t kBytes = 1 << 20;
  static constexpr auto kCore = [](void* context) { return static_cast<RtlCore*>(context); };
  const twistor_platform platform{
      {[](void* context, std::uint32_t offset) { return kCore(context)->read_register(offset); },
       [](void* context, std::uint32_t offset, std::uint32_t value) { kCore(context)->write_register(offset, value); },
       &scene.core},
      scene.core.allocate(kBytes),
      kBytes,
      [](void* context, std::uint32_t address, const void* from, std::uint32_t count) {
        kCore(context)->write_memory(address, {static_cast<const std::uint8_t*>(from), count});
      },
      nullptr};
  const twistor_camera source{scene.video.bus(), kViewWidth, kViewHeight};
  const twistor_stored_object object{features.data(), static_cast<std::uint32_t>(features.size()), kViewWidth,
                                     kViewHeight};

  // The video block runs while the host polls it, and beside the core once a frame is waiting.
  scene.video.send({}, 0, 500);
  for (std::size_t n = 0; n < 2; ++n) scene.video.send(VideoBench::frame_of(scene.frames[n]), 0.5, 100);
  scene.core.observe([&] {
    if (scene.video.interrupts() && scene.video.is_sending()) scene.video.tick();
  });
  CHECK(reinterpret_cast<decltype(&follow_object)>(dlsym(example, "follow_object"))(&platform, &source, &object,
                                                                                    note_frame, &scene) == 0);
  dlclose(example);

  REQUIRE(scene.locations.size() == 3);
  const std::array<std::array<double, 2>, 2> shifts{{{4, 2}, {11, 7}}};
  for (std::size_t n = 0; n < shifts.size(); ++n) {
    REQUIRE(scene.locations[n]);
    const twistor_find_location location = scene.locations[n].value_or(twistor_find_location{});
    const auto& corners = location.corners;
    CHECK(std::hypot(corners[0][0] + shifts[n][0], corners[0][1] + shifts[n][1]) < 1);
    CHECK(std::hypot(corners[2][0] + shifts[n][0] - (kViewWidth - 1),
                     corners[2][1] + shifts[n][1] - (kViewHeight - 1)) < 1);
  }
  CHECK_FALSE(scene.locations[2]);
}

}  // namespace
}  // namespace twistor::test
