#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "board/network_device.hpp"
#include "driver/twistor_video.h"
#include "image/image_file.hpp"
#include "isa/builtin.hpp"
#include "isa/host_registers.hpp"
#include "programs/find/find.hpp"
#include "programs/sift/host.hpp"
#include "simulated_soc.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using board::NetworkDevice;

constexpr std::uint32_t kCore = 0x8000'0000;
constexpr std::uint32_t kVideoInput = 0x8010'0000;

constexpr Bridge::Network kDirectCable{.round_trip = 100 * SimulatedSoc::kMicrosecond};

double milliseconds(SimulatedSoc::Picoseconds time) { return static_cast<double>(time) * 1e-9; }

sift::Options undoubled() {
  sift::Options options;
  options.first_octave = 0;
  return options;
}

// Finds the features of one frame after another. While the core works, the next frame arrives and the features of the
// last one leave.
class Stream {
 public:
  Stream(const std::string& peer, std::vector<Image> frames)
      : device_(peer), processor_(device_), frames_(std::move(frames)) {
    twistor_sift_job& job = jobs_[0] = sift::job_for(frames_.front(), undoubled());
    const std::uint32_t bytes = (twistor_sift_place(&job) + 4095) / 4096 * 4096;
    jobs_[1] = job;
    jobs_[1].image_address += bytes;
    jobs_[1].results_address += bytes;
    processor_.load(builtin_program("sift"));
    processor_.allocate(2 * bytes);
    device_.advance(0);  // sends the program
  }

  // Notes the time at each start of the core, and at the end of its last run.
  void run(const SimulatedSoc& soc) {
    deliver(0, soc);
    for (std::size_t frame = 0; frame < frames_.size(); ++frame) {
      marks.push_back(soc.now());
      REQUIRE(twistor_sift_submit(&processor_.core(), &jobs_[frame % 2]) == TWISTOR_OK);
      REQUIRE(twistor_start(&processor_.core(), 0) == TWISTOR_OK);
      if (frame + 1 < frames_.size()) deliver(frame + 1, soc);
      if (frame > 0) collect(frame - 1);
      overlapped = overlapped && !twistor_poll(&processor_.core());
      while (!twistor_poll(&processor_.core())) continue;
    }
    marks.push_back(soc.now());
    REQUIRE(twistor_read_fault(&processor_.core()).cause == TWISTOR_FAULT_NONE);
    twistor_read_counter(&processor_.core(), static_cast<std::uint32_t>(Counter::kCycles), &cycles);
    twistor_read_counter(&processor_.core(), static_cast<std::uint32_t>(Counter::kStallTransfer), &waits);
    collect(frames_.size() - 1);
  }

  std::vector<SimulatedSoc::Picoseconds> marks;
  SimulatedSoc::Picoseconds longest_delivery = 0;
  std::uint32_t cycles = 0;  // of the last frame
  std::uint32_t waits = 0;
  bool overlapped = true;

 private:
  void deliver(std::size_t frame, const SimulatedSoc& soc) {
    const SimulatedSoc::Picoseconds start = soc.now();
    processor_.write_memory(jobs_[frame % 2].image_address, frames_[frame].pixels);
    longest_delivery = std::max(longest_delivery, soc.now() - start);
  }

  void collect(std::size_t frame) {
    const twistor_sift_job& job = jobs_[frame % 2];
    const twistor_sift_summary summary = sift::read_summary(processor_, job);
    REQUIRE(summary.status == TWISTOR_SIFT_COMPLETE);
    CHECK(summary.count > 0);
    CHECK((sift::read_features(processor_, job, summary.count) == golden_[frame]));
  }

  NetworkDevice device_;
  Processor processor_;
  std::vector<Image> frames_;
  // Made beforehand, since the board's time runs on while the host computes.
  std::vector<std::vector<sift::Feature>> golden_ = [this] {
    std::vector<std::vector<sift::Feature>> all;
    for (const Image& frame : frames_) all.push_back(sift::golden_features(frame, undoubled()));
    return all;
  }();
  std::array<twistor_sift_job, 2> jobs_{};
};

Image turned(Image image) {
  std::ranges::reverse(image.pixels);
  return image;
}

TEST_CASE_METHOD(Scratch, "the command gets the golden features from the SoC, over a bad network") {
  write("a.pgm", encode_pgm(textured_image(67, 45)));
  const Bridge bridge(SimulatedSoc::after_reset(), {.mishaps = 0.02});
  const std::string command = "twistor sift a.pgm --first-octave 0 --engine ";
  CHECK(output(command + "board --port " + bridge.peer()) == output(command + "golden"));
  CHECK(bridge.mishaps() > 0);
}

TEST_CASE_METHOD(Scratch, "other subcommands get the golden results from the SoC") {
  for (int shift = 0; shift < 3; ++shift) {
    Image fringes{40, 36, {}};
    for (int n = 0; n < 40 * 36; ++n) {
      fringes.pixels.push_back(static_cast<std::uint8_t>(128 + 100 * std::cos(0.5 * (n % 40) + 2 * shift)));
    }
    write(fmt::format("f{}.pgm", shift), encode_pgm(fringes));
  }
  const std::string command = GENERATE("crop-resize f0.pgm --box 3,2,30,27 --size 9x7", "phase f?.pgm --shifts=0,2,4");
  const Bridge bridge(SimulatedSoc::after_reset(), {});
  output("twistor " + command + " -o board.npy --engine board --port " + bridge.peer());
  output("twistor " + command + " -o golden.npy --engine golden");
  CHECK((read("board.npy") == read("golden.npy")));
}

TEST_CASE_METHOD(Scratch, "a silent board and a wrong UDP port are reported") {
  write("a.pgm", encode_pgm(textured_image(20, 20)));
  const std::string command = "twistor sift a.pgm --engine board --port ";
  check_fails(command + "127.0.0.1:65536", 1, "from 1 to 65535");
  const Bridge bridge(SimulatedSoc::after_reset(), {.mishaps = 1});
  check_fails(command + bridge.peer(), 1, "does not answer");
}

TEST_CASE("frames arrive while the core works, on a clock slower or much faster than the SoC's") {
  const double core_mhz = GENERATE(61.0, 233.0);
  SimulatedSoc& soc = SimulatedSoc::after_reset(core_mhz);
  const Bridge bridge(soc, {});
  const Image image = textured_image(45, 37);
  Stream stream(bridge.peer(), {image, turned(image)});
  stream.run(soc);
}

TEST_CASE("the SoC's bus reaches the core, whose interrupt follows a run") {
  SimulatedSoc& soc = SimulatedSoc::after_reset();
  twistor_core core{};
  const twistor_bus bus{
      [](void* each, std::uint32_t offset) { return static_cast<SimulatedSoc*>(each)->load(kCore + offset); },
      [](void* each, std::uint32_t offset, std::uint32_t value) {
        static_cast<SimulatedSoc*>(each)->store(kCore + offset, value);
      },
      &soc};
  REQUIRE(twistor_probe(&core, bus) == TWISTOR_OK);
  const Program program = assemble_with_library("halt");
  const twistor_program image{core.geometry, program.text.front().data(), 1, nullptr, 0};
  REQUIRE(twistor_load(&core, &image) == TWISTOR_OK);
  soc.store(kCore + kRegIrqEnable, 1);
  CHECK(!soc.core_event());
  REQUIRE(twistor_start(&core, 0) == TWISTOR_OK);
  soc.run(5 * SimulatedSoc::kMicrosecond);
  CHECK(soc.core_event());
  CHECK(twistor_read_fault(&core).cause == TWISTOR_FAULT_NONE);
  soc.store(kCore + kRegIrqEnable, 0);
  soc.run(SimulatedSoc::kMicrosecond);
  CHECK(!soc.core_event());
}

TEST_CASE("the video input writes a camera's frame to the DRAM") {
  SimulatedSoc& soc = SimulatedSoc::after_reset();
  const twistor_bus bus{
      [](void* each, std::uint32_t offset) { return static_cast<SimulatedSoc*>(each)->load(kVideoInput + offset); },
      [](void* each, std::uint32_t offset, std::uint32_t value) {
        static_cast<SimulatedSoc*>(each)->store(kVideoInput + offset, value);
      },
      &soc};
  const Image image = textured_image(67, 45);
  const twistor_video_format format{67, 45, {0x80'0080, 0x90'0000}};
  REQUIRE(twistor_video_start(bus, &format) == TWISTOR_OK);
  CHECK(!soc.video_event());
  soc.film(image);
  soc.run(5 * SimulatedSoc::kMicrosecond);
  CHECK(soc.video_event());
  twistor_video_frame frame{};
  REQUIRE(twistor_video_poll(bus, &frame));

  const Bridge bridge(soc, {});
  Bytes pixels(image.pixels.size());
  NetworkDevice(bridge.peer()).read_memory(format.buffers[frame.buffer], pixels);
  CHECK((pixels == image.pixels));
}

TEST_CASE("the SoC's rate of SIFT for $IMAGE", "[.bench]") {
  const Image image = read_image(std::getenv("IMAGE"));
  SimulatedSoc& soc = SimulatedSoc::after_reset();
  const Bridge bridge(soc, kDirectCable);
  Stream stream(bridge.peer(), {image, image});
  stream.run(soc);
  CHECK(stream.overlapped);

  // The first frame's time holds the second's delivery, and the second's holds the first's features.
  const double first = milliseconds(stream.marks[1] - stream.marks[0]);
  const double second = milliseconds(stream.marks[2] - stream.marks[1]);
  fmt::print("SIFT of {}x{} at first octave 0, with the core at {} MHz and the SoC at {} MHz\n", image.width,
             image.height, CORE_MHZ, SYSTEM_MHZ);
  fmt::print("  a frame arrives in {:.2f} ms\n  the core takes {} cycles, and waits for transfers in {}\n",
             milliseconds(stream.longest_delivery), stream.cycles, stream.waits);
  fmt::print("  start to start: {:.2f} and {:.2f} ms, which is {:.1f} frames a second\n", first, second,
             1000 / std::max(first, second));
}

TEST_CASE("the SoC's rate of find for $IMAGE", "[.bench]") {
  const Image frame = read_image(std::getenv("IMAGE"));
  const Image picture = read_image(TWISTOR_SOURCE_DIR "/samples/object.png");
  const find::Object object{picture.width, picture.height, sift::golden_features(picture, undoubled())};
  const find::Options options{.sift = undoubled()};
  const find::Outcome golden = find::golden_finder(object, options)->find(frame);

  SimulatedSoc& soc = SimulatedSoc::after_reset();
  const Bridge bridge(soc, kDirectCable);
  NetworkDevice device(bridge.peer());
  Processor processor(device);
  const auto finder = find::device_finder(processor, builtin_program("find"), object, options);
  // The first frame also brings the program and the object.
  finder->find({frame.width, frame.height, Bytes(frame.pixels.size())});
  const SimulatedSoc::Picoseconds start = soc.now();
  const find::Outcome outcome = finder->find(frame);
  const double time = milliseconds(soc.now() - start);

  CHECK(std::memcmp(&outcome.result, &golden.result, sizeof golden.result) == 0);
  fmt::print("find, with {} features of the object and {} inliers, and each frame sent while the core waits\n",
             object.features.size(), outcome.result.inliers);
  fmt::print("  the core takes {} cycles\n  start to start: {:.2f} ms, which is {:.1f} frames a second\n",
             outcome.stats.value().cycles, time, 1000 / time);
}

}  // namespace
}  // namespace twistor::test
