// SIFT as a system uses it: small buffers, a slow bus, and one frame after another.

#include <algorithm>

#include "image/image_file.hpp"
#include "isa/builtin.hpp"
#include "rtl_core.hpp"
#include "sift/engines.hpp"
#include "support/catch.hpp"
#include "support/data_labels.hpp"
#include "support/image_forms.hpp"
#include "support/paths.hpp"

namespace twistor::test {
namespace {

class Camera {
 public:
  Camera() : core_(noisy()), processor_(core_) { processor_.load(builtin_program("sift")); }

  RtlCore& core() { return core_; }
  Processor& processor() { return processor_; }

  static RtlOptions noisy(std::uint32_t seed = 1) {
    RtlOptions options;
    options.seed = seed;
    options.memory.stall_percent = static_cast<int>(seed * 17 % 80);
    options.memory.latency = static_cast<int>(1 + seed * 29 % 90);
    return options;
  }

  // Without loading the program again
  void check_next_frame(const Image& image) {
    twistor_sift_job job = sift_job_for(image, kUndoubled);
    submit_sift(processor_, job, image);
    processor_.run();
    const twistor_sift_summary summary = read_summary(processor_, job);
    CHECK(summary.status == TWISTOR_SIFT_COMPLETE);
    CHECK((read_features(processor_, job, summary.count) == sift::golden_features(image, kUndoubled)));
  }

 private:
  RtlCore core_;
  Processor processor_;
};

void check_noisy_runs(std::uint32_t runs) {
  const Image image = textured_image(47, 36);
  for (std::uint32_t seed = 1; seed <= runs; ++seed) {
    CAPTURE(seed);
    const sift::Options options{.first_octave = -static_cast<int>(seed % 2)};
    const Features expected = sift::golden_features(image, options);
    REQUIRE_FALSE(expected.empty());
    CHECK((sift_on_rtl(image, options, Camera::noisy(seed)).result == expected));
  }
}

TEST_CASE("random stalls and initial state change no feature") { check_noisy_runs(4); }
TEST_CASE("random stalls and initial state change no feature in 100 runs", "[.soak]") { check_noisy_runs(100); }

TEST_CASE_METHOD(Camera, "a frame is right after another, an empty one, an abort, a reset or a fault") {
  const Image image = textured_image(47, 36, 2);
  check_next_frame(textured_image(70, 30));
  check_next_frame(painted(20, 20, [](int, int) { return 7; }));
  check_next_frame(image);

  for (const std::uint32_t cycles : {3000U, 52000U}) {
    for (const bool resets : {false, true}) {
      REQUIRE(twistor_start(&processor().core(), 0) == TWISTOR_OK);
      core().tick(cycles);
      REQUIRE_FALSE(twistor_poll(&processor().core()));
      if (resets) {
        core().reset();
      } else {
        twistor_abort(&processor().core());
        core().advance(10000);
      }
      check_next_frame(image);
    }
  }

  write_word(processor(), "maps_address", 1 << 30);
  CHECK_THROWS_AS(processor().run(), FaultError);
  check_next_frame(image);
}

TEST_CASE_METHOD(Camera, "a buffer that is too small is reported, and nothing is written past it") {
  const Image image = textured_image(67, 45);
  const Features all = sift::golden_features(image, {});
  const bool shortens_lists = GENERATE(false, true);

  // The job is placed with room to spare, which must stay as it is.
  twistor_sift_job job = sift_job_for(image, {});
  submit_sift(processor(), job, image);
  const std::vector<std::uint8_t> spare(4096, 0xa5);
  (shortens_lists ? job.list_capacity : job.results_capacity) = 7;
  const std::vector<std::uint32_t> ends =
      shortens_lists
          ? std::vector{job.first_list + 7 * 32, job.second_list + 7 * 32}
          : std::vector<std::uint32_t>{job.results_address +
                                       std::uint32_t{sizeof(twistor_sift_summary) + 7 * sizeof(twistor_sift_feature)}};
  for (const std::uint32_t end : ends) processor().write_memory(end, spare);
  REQUIRE(twistor_sift_submit(&processor().core(), &job) == TWISTOR_OK);
  processor().run();

  for (const std::uint32_t end : ends) {
    std::vector<std::uint8_t> after(spare.size());
    processor().read_memory(end, after);
    CHECK((after == spare));
  }
  const twistor_sift_summary summary = read_summary(processor(), job);
  CHECK(summary.status == (shortens_lists ? TWISTOR_SIFT_LISTS_FULL : TWISTOR_SIFT_RESULTS_FULL));
  CHECK(summary.count == (shortens_lists ? 0 : 7));
  CHECK((shortens_lists ? summary.needed > 7 : summary.needed == all.size()));
  CHECK(std::ranges::includes(all, read_features(processor(), job, summary.count)));
}

#if TWISTOR_SIDE == 8
TEST_CASE("the samples take no more cycles than they did, and the model knows how many") {
  struct Sample {
    std::string file;
    int first_octave;
    double cycles;
  };
  const Sample sample = GENERATE(Sample{"mosaic.png", 0, 838'000}, Sample{"object.png", -1, 819'000});
  const Image image = read_image(source_dir() + "/samples/" + sample.file);
  const sift::Options options{.first_octave = sample.first_octave};
  const Measured<Features> run = sift_on_rtl(image, options);
  const auto cycles = static_cast<double>(run.stats.cycles);
  CHECK((run.result == sift::golden_features(image, options)));
  // A gain must be written down too, or it could be lost again unseen.
  CHECK(cycles == Catch::Approx(sample.cycles).epsilon(0.02));
  CHECK(static_cast<double>(sift_on_model(image, options).stats.cycles) == Catch::Approx(cycles).epsilon(0.1));
}
#endif

}  // namespace
}  // namespace twistor::test
