#include "programs/sift/host.hpp"
#include "rtl_core.hpp"
#include "support/devices.hpp"
#include "support/driver_jobs.hpp"
#include "support/image_forms.hpp"
#include "video/video_bench.hpp"

namespace twistor::test {
namespace {

using Stream = VideoBench::Stream;
using Counts = std::array<std::uint32_t, 4>;  // short, long, dropped, failed

Counts counts_of(VideoBench& bench) {
  const twistor_video_errors errors = twistor_video_read_errors(bench.bus());
  return {errors.short_frames, errors.long_frames, errors.dropped_frames, errors.failed_frames};
}

TEST_CASE("of ten streamed frames, one cut short, the other nine give the right features") {
  constexpr std::uint32_t kCutShort = 4;
  const sift::Options options{.first_octave = 0};
  RtlCore core;
  Processor processor(core);
  VideoBench video({.stall_percent = 30}, 0.73);
  video.memory().share_contents(core.memory());
  processor.load(library_program("sift"));

  std::vector<Image> images;
  for (unsigned seed = 0; seed < 10; ++seed) images.push_back(textured_image(53, 38, seed));
  twistor_sift_job job = sift_job_for(images[0], options);
  const std::uint32_t first = (twistor_sift_place(&job) + 127) / 128 * 128;
  processor.allocate(first + 4096);
  const twistor_video_format format{53, 38, {RtlCore::kMemoryBase + first, RtlCore::kMemoryBase + first + 2048}};
  REQUIRE(twistor_video_start(video.bus(), &format) == TWISTOR_OK);
  for (std::size_t n = 0; n < images.size(); ++n) {
    Stream pixels = VideoBench::frame_of(images[n]);
    if (n == kCutShort) pixels.resize(1000);
    video.send(pixels, 0.975, n == kCutShort ? 0 : 20000);
  }

  bool overlapped = false;
  core.observe([&] {
    video.tick();
    overlapped = overlapped || (!video.memory().idle() && !core.bus_is_quiet());
  });
  for (std::uint32_t number = 0; number < images.size(); number += number + 1 == kCutShort ? 2 : 1) {
    twistor_video_frame frame{};
    while (video.is_sending() && !video.interrupts()) video.tick();
    REQUIRE(twistor_video_poll(video.bus(), &frame));
    REQUIRE(frame.number == number);
    job.image_address = format.buffers[frame.buffer] - RtlCore::kMemoryBase;
    REQUIRE(twistor_sift_submit(&processor.core(), &job) == TWISTOR_OK);
    processor.run();
    twistor_video_release(video.bus());
    const auto features = read_features(processor, job, read_summary(processor, job).count);
    CHECK_FALSE(features.empty());
    CHECK((features == sift::golden_features(images[number], options)));
  }
  CHECK(counts_of(video) == Counts{1, 0, 0, 0});
  CHECK(overlapped);
}

class Capture {
 public:
  static constexpr std::uint32_t kFirst = 0x0f80;  // frames cross 4 KiB
  static constexpr std::uint32_t kSecond = 0x10000;

  Capture(int width, int height, const AxiMemoryOptions& memory = {.stall_percent = 20}, double rate = 0.9)
      : bench_(memory, rate),
        format_{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height), {kFirst, kSecond}} {
    REQUIRE(start() == TWISTOR_OK);
  }

  VideoBench& bench() { return bench_; }
  twistor_error start() { return twistor_video_start(bench_.bus(), &format_); }
  [[nodiscard]] Image image(std::uint32_t number) const {
    Image result{static_cast<int>(format_.width), static_cast<int>(format_.height), {}};
    for (std::uint32_t n = 0; n < format_.width * format_.height; ++n)
      result.pixels.push_back(static_cast<std::uint8_t>(1 + (n * 7 + number) % 251));
    return result;
  }
  [[nodiscard]] Stream frame(std::uint32_t number) const { return VideoBench::frame_of(image(number)); }

  // The numbers of the frames that come, each checked up to the bytes after it.
  std::vector<std::uint32_t> collect(const std::vector<Stream>& frames, double gaps = 0) {
    for (const Stream& pixels : frames) bench_.send(pixels, gaps, 0);
    bench_.run_dry();
    std::vector<std::uint32_t> numbers;
    for (twistor_video_frame frame{}; twistor_video_poll(bench_.bus(), &frame); twistor_video_release(bench_.bus())) {
      std::vector<std::uint8_t> expected = image(frame.number).pixels;
      expected.resize(expected.size() + 200);
      std::vector<std::uint8_t> bytes(expected.size());
      bench_.memory().read(frame.buffer == 0 ? kFirst : kSecond, bytes);
      CHECK((bytes == expected));
      numbers.push_back(frame.number);
    }
    CHECK_FALSE(bench_.interrupts());
    return numbers;
  }

 private:
  VideoBench bench_;
  twistor_video_format format_;
};

using Numbers = std::vector<std::uint32_t>;

TEST_CASE("frames of any size arrive whole, back to back") {
  const auto [width, height] = GENERATE(std::pair{1, 1}, std::pair{1, 9}, std::pair{8, 1}, std::pair{16, 8},
                                        std::pair{127, 1}, std::pair{129, 40});
  Capture capture(width, height);
  CHECK(capture.collect({capture.frame(0), capture.frame(1)}) == Numbers{0, 1});
  CHECK(capture.collect({capture.frame(2)}, 0.5) == Numbers{2});
  CHECK(counts_of(capture.bench()) == Counts{});
}

TEST_CASE("short, long and dropped frames are counted, and the next one is good") {
  Capture capture(30, 20);
  Stream bad = capture.frame(0);
  Counts expected{};
  Numbers delivered{1};
  SECTION("a line ends early") {
    bad[70].ends_line = true;
    expected[0] = 1;
  }
  SECTION("the last line is missing") {
    bad.resize(30UL * 19);
    expected[0] = 1;
  }
  SECTION("a line goes on") {
    bad.insert(bad.begin() + 65, {9});
    expected[1] = 1;
  }
  SECTION("a line follows the last") {
    bad.insert(bad.end(), 30, {9});
    expected[1] = 1;
    delivered = {0, 1};
  }
  SECTION("no buffer is free") {
    const Stream more = capture.frame(1);
    bad.insert(bad.end(), more.begin(), more.end());
    expected[2] = 1;
    delivered = {0, 1};
  }
  const std::uint32_t next = expected[2] == 1 ? 2 : 1;
  CHECK(capture.collect({Stream(5), bad, capture.frame(next)}) == delivered);
  CHECK(capture.collect({capture.frame(next + 1)}) == Numbers{next + 1});
  CHECK(counts_of(capture.bench()) == expected);
}

TEST_CASE("a frame that the bus is too slow for, or fails, is not delivered") {
  Capture slow(100, 50, {.cycles_per_beat = 8}, 2.5);
  CHECK(slow.collect({slow.frame(0)}).empty());
  CHECK(slow.collect({slow.frame(1)}, 0.75) == Numbers{1});
  CHECK(counts_of(slow.bench()) == Counts{0, 0, 1, 0});

  Capture failing(30, 20, {.error_base = Capture::kSecond + 256, .error_bytes = 8});
  CHECK(failing.collect({failing.frame(0), failing.frame(1)}) == Numbers{0});
  CHECK(counts_of(failing.bench()) == Counts{0, 0, 0, 1});
}

TEST_CASE("capture stops in the middle of a frame, and takes settings only then") {
  Capture capture(40, 30);
  VideoBench& bench = capture.bench();
  const twistor_bus bus = bench.bus();
  CHECK(capture.start() == TWISTOR_BUSY);
  bus.write(bus.context, TWISTOR_VIDEO_REG_WIDTH, 41);
  CHECK(bus.read(bus.context, TWISTOR_VIDEO_REG_WIDTH) == 40);

  bench.send(capture.frame(7), 0, 0);
  for (int cycle = 0; cycle < 500; ++cycle) bench.tick();
  while (!twistor_video_stop(bus)) bench.tick();
  CHECK(bench.memory().idle());
  bus.write(bus.context, TWISTOR_VIDEO_REG_HEIGHT, 0);
  bus.write(bus.context, TWISTOR_VIDEO_REG_FIRST_BUFFER, 64);
  bus.read(bus.context, 0x34);
  CHECK(bench.refusals() == 4);
  CHECK(bus.read(bus.context, TWISTOR_VIDEO_REG_FIRST_BUFFER) == Capture::kFirst);
  CHECK(bus.read(bus.context, TWISTOR_VIDEO_REG_ENABLE) == 0);

  const twistor_video_format overlapping{40, 30, {0, 1152}};
  CHECK(twistor_video_start(bus, &overlapping) == TWISTOR_OUT_OF_RANGE);
  REQUIRE(capture.start() == TWISTOR_OK);
  CHECK(capture.collect({capture.frame(0)}) == Numbers{0});
  CHECK(counts_of(bench) == Counts{});
}

}  // namespace
}  // namespace twistor::test
