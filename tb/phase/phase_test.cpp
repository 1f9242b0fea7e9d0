#include "programs/phase/phase.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "image/image_file.hpp"
#include "iss/checked_device.hpp"
#include "phase/fringes.hpp"
#include "support/devices.hpp"
#include "support/image_forms.hpp"
#include "support/run_stats.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using phase::Status;

// Small enough for the RTL.
constexpr Fringes::Size kSmall{29, 23};

phase::Result modelled_phases(const phase::Job& job, int side = TWISTOR_SIDE) {
  phase::Result result = phase::golden_phases(job);
  CHECK((on_model(phase::device_phases, job, side).result == result));
  return result;
}

TEST_CASE("the engines agree, and find the true phase and shifts") {
  std::mt19937 random(1);
  const Fringes fringes{.size = kSmall, .amplitude = 0.5, .shifts = random_shifts(5, random)};
  phase::Job job = fringes.job();
  job.tolerance = 0.1;  // since the RTL takes long over an iteration
  fringes.check(agreed_result(phase::golden_phases, phase::device_phases, job), 0.01);
}

TEST_CASE("no result depends on undefined state") {
  const phase::Job job = Fringes{.size = kSmall}.job();
  CheckedDevice device({.side = 4});
  Session session = session_on(device, 4);
  CHECK((phase::device_phases(session, job) == phase::golden_phases(job)));
}

TEST_CASE("random shifts and even ones are found for every number of frames") {
  std::mt19937 random(2);
  for (std::size_t frames = phase::kMinFrames; frames <= phase::kMaxFrames; ++frames) {
    for (int trial = 0; trial < 8; ++trial) {
      CAPTURE(frames, trial);
      const Fringes fringes{.shifts =
                                trial < 3 ? even_shifts(frames, kTurn / (3 + trial)) : random_shifts(frames, random)};
      fringes.check(
          trial == 7 && frames % 4 == 0 ? modelled_phases(fringes.job()) : phase::golden_phases(fringes.job()), 0.01);
    }
  }
}

TEST_CASE("more bits give a better phase") {
  const auto [white, error] = GENERATE(std::pair{1023, 0.001}, std::pair{65535, 0.0002});
  const Fringes fringes{.white = white};
  fringes.check(modelled_phases(fringes.job()), error);
}

TEST_CASE("faint fringes and small steps keep their accuracy") {
  const Fringes faint{.white = 65535, .background = 0.9, .amplitude = 0.002};
  faint.check(modelled_phases(faint.job()), 0.01);
  const Fringes close{.white = 65535, .shifts = {0, 0.4, 0.8}};
  close.check(modelled_phases(close.job()), 0.005);
}

TEST_CASE("uneven light gives the true shifts") {
  std::mt19937 random(3);
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const auto frames = static_cast<std::size_t>(3 + trial % 5);
    Fringes fringes{.background = 0.35, .amplitude = 0.25, .noise = 0.002, .density = uniform(0.7, 2)};
    fringes.shifts = trial % 2 == 0 ? even_shifts(frames, kTurn / 4) : random_shifts(frames, random);
    if (trial % 3 != 0) fringes.beam = uniform(0.25, 0.4);
    if (trial % 3 != 1) fringes.glare = uniform(0.2, 0.35);
    const phase::Result result = phase::golden_phases(fringes.job());
    fringes.check_shifts(result, 0.03);
  }
}

TEST_CASE("a beam with one round fringe in it gives the true shifts") {
  const Fringes fringes{
      .amplitude = 0.2, .beam = 0.3, .is_round = true, .density = 0.6, .shifts = even_shifts(4, kTurn / 4)};
  fringes.check_shifts(modelled_phases(fringes.job()), 0.01);
}

TEST_CASE("noise, a camera's curve and flicker are no reason to refuse") {
  std::mt19937 random(4);
  for (std::size_t trial = 0; trial < 30; ++trial) {
    CAPTURE(trial);
    const std::size_t frames = 4 + trial % 9;
    Fringes fringes{.amplitude = 0.35, .noise = 0.04, .gamma = trial % 3 == 0 ? 0.45 : 1, .flicker = 0.01};
    fringes.shifts = trial % 2 == 0 ? even_shifts(frames, kTurn / 4) : random_shifts(frames, random);
    phase::Job job = fringes.job();
    fringes.check_shifts(phase::golden_phases(job), 0.1);
    job.shifts = fringes.shifts;
    CHECK(phase::golden_phases(job).status == Status::kGood);
  }
}

TEST_CASE("pixels without fringes are left out of the shifts") {
  const Fringes fringes{.amplitude = 0.16, .blank = 30};
  const phase::Result result = modelled_phases(fringes.job());
  fringes.check(result, 0.01);
  CHECK(std::ranges::count(result.mask, 1) == (fringes.size.width - fringes.blank) * fringes.size.height);
}

TEST_CASE("given shifts keep their offset and sign, and need no fringe in view") {
  const Fringes fringes{.size = kSmall, .density = GENERATE(0.0, 1.0), .shifts = {2, 0.5, -1, -2.4}};
  phase::Job job = fringes.job();
  job.shifts = fringes.shifts;
  const phase::Result result = modelled_phases(job);
  REQUIRE(result.status == Status::kGood);
  CHECK(fringes.phase_error(phase_radians(result), 1, 0) < 0.01);
  for (const float modulation : modulation_levels(result, 1)) REQUIRE(std::abs(modulation - fringes.amplitude) < 0.003);
}

TEST_CASE("frames that fix no phase are refused, with the cause") {
  std::mt19937 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    CAPTURE(trial);
    const auto frames = static_cast<std::size_t>(3 + trial % 6);
    const auto status = [&](const phase::Job& job) {
      return (trial == 1 ? modelled_phases(job) : phase::golden_phases(job)).status;
    };
    Fringes fringes{.size = kSmall, .noise = trial < 6 ? 0.002 : 0.01, .shifts = random_shifts(frames, random)};
    Fringes none = fringes;
    none.amplitude = 0;
    none.glare = trial % 2 * 0.3;
    phase::Job job = none.job();
    CHECK(status(job) == Status::kNoFringes);
    job.shifts = fringes.shifts;
    CHECK(status(job) == Status::kNoFringes);

    Fringes flat = fringes;
    flat.density = 0.02;
    CHECK(status(flat.job()) == Status::kTooFewShifts);
    for (const double other : {1.5, kTurn / 2}) {
      Fringes two = fringes;
      for (std::size_t n = 0; n < frames; ++n) two.shifts[n] = n % 2 == 0 ? 0 : other;
      CHECK(status(two.job()) == Status::kTooFewShifts);
    }

    job = fringes.job();
    std::ranges::fill(job.frames[1].pixels, 0);
    CHECK(status(job) != Status::kGood);
    for (std::size_t n = 0; n < frames; ++n) {
      fringes.density = 0.6 + 0.7 * static_cast<double>(n);
      job.frames[n] = fringes.job().frames[n];
    }
    CHECK(status(job) != Status::kGood);
  }
}

TEST_CASE("given shifts do not make a phase of flickering light") {
  const auto frames = static_cast<std::size_t>(GENERATE(3, 4, 5));
  Fringes still{.size = kSmall, .amplitude = 0, .noise = GENERATE(0.002, 0.003), .flicker = 0.03, .beam = 0.5};
  still.shifts = even_shifts(frames, kTurn / 4);
  phase::Job job = still.job();
  job.shifts = still.shifts;
  const Status status = modelled_phases(job).status;
  CHECK(status != Status::kGood);
  if (frames == 3) CHECK(status == Status::kFlicker);

  // Faint fringes are told from it by their shape, even with a fifth of one in view.
  const Fringes nulled{.size = kSmall, .amplitude = 0.04, .density = 0.04, .shifts = still.shifts};
  job.frames = nulled.job().frames;
  const phase::Result result = modelled_phases(job);
  REQUIRE(result.status == Status::kGood);
  CHECK(nulled.phase_error(phase_radians(result), 1, 0) < 0.05);
}

TEST_CASE("given shifts do not excuse a frame of other fringes") {
  for (std::size_t frames = 4; frames <= 5; ++frames) {
    Fringes fringes{.shifts = even_shifts(frames, kTurn / 4)};
    phase::Job sound = fringes.job();
    sound.shifts = fringes.shifts;
    for (std::size_t foreign = 0; foreign < frames; ++foreign) {
      CAPTURE(frames, foreign);
      fringes.density = 1.7 + 0.4 * static_cast<double>(foreign);
      phase::Job job = sound;
      job.frames[foreign] = fringes.job().frames[foreign];
      CHECK((foreign == 0 ? modelled_phases(job) : phase::golden_phases(job)).status != Status::kGood);
    }
  }
}

TEST_CASE("three frames with given shifts are refused if one is blank, too bright or dark, or of other fringes") {
  const Fringes fringes{
      .amplitude = 0.3, .noise = 0.004, .beam = GENERATE(0.0, 0.5), .shifts = even_shifts(3, kTurn / 3)};
  phase::Job sound = fringes.job();
  sound.shifts = fringes.shifts;
  CHECK(modelled_phases(sound).status == Status::kGood);
  const auto spoilt = [&](std::size_t frame, double gain) {
    phase::Job job = sound;
    for (std::uint16_t& pixel : job.frames[frame].pixels) pixel = static_cast<std::uint16_t>(gain * pixel);
    return modelled_phases(job);
  };
  CHECK(spoilt(1, 0).stray_frame == 2);
  CHECK(spoilt(2, 0.7).status == Status::kFlicker);
  CHECK(spoilt(0, 0.97).status == Status::kGood);

  Fringes other = fringes;
  other.density = 2.3;
  sound.frames[1] = other.job().frames[1];
  CHECK(modelled_phases(sound).status == Status::kNoFringes);
}

TEST_CASE("the other refusals are reported") {
  const Fringes fringes{.size = kSmall, .shifts = even_shifts(8, 0.8)};
  const auto status = [&](auto change) {
    phase::Job job = fringes.job();
    change(job);
    return modelled_phases(job).status;
  };
  CHECK(status([](phase::Job& job) { job.iteration_limit = 1; }) == Status::kUnconverged);
  CHECK(status([](phase::Job& job) { job.least_range = 65535; }) == Status::kNoFringes);
  CHECK(status([](phase::Job& job) { job.frames.assign(3, job.frames[0]); }) == Status::kNoFringes);
  CHECK(status([](phase::Job& job) { job.shifts = even_shifts(8, 0.7); }) == Status::kOtherShifts);
  CHECK(status([](phase::Job& job) { job.shifts = even_shifts(8, kTurn / 2); }) == Status::kTooFewShifts);
  CHECK(status([](phase::Job& job) { std::ranges::reverse(job.frames[5].pixels); }) == Status::kStrayFrame);
  CHECK(modelled_phases(Fringes{.noise = 0.03, .shifts = {0, 0.7, 1.4}}.job()).status == Status::kUncertain);
}

TEST_CASE("frames of one row, one column or one pixel are taken") {
  const auto size = GENERATE(Fringes::Size{8192, 1}, Fringes::Size{1, 300}, Fringes::Size{1, 1});
  const Fringes fringes{.size = size};
  phase::Job job = fringes.job();
  if (size.width * size.height == 1) job.shifts = fringes.shifts;
  fringes.check(modelled_phases(job, size.width == 1 ? 16 : 4), 0.01);
}

TEST_CASE("large frames are sampled for their shifts, unless few of their pixels have fringes") {
  const Fringes fringes{.size = {2100, 100}, .amplitude = 0.5, .shifts = {0, 2, 4, 5}};
  phase::Job job = fringes.job();
  job.tolerance = 0.01;
  fringes.check(modelled_phases(job, 16), 0.005);

  for (DeepImage& frame : job.frames) {
    frame.pixels.resize(std::size_t{2100} * 3);
    frame.pixels.resize(std::size_t{2100} * 900);
    frame.height = 900;
  }
  fringes.check_shifts(phase::golden_phases(job), 0.005);
}

#if TWISTOR_SIDE == 8
TEST_CASE("with 13 frames, the first pass takes at most 0.55 cycles for each pixel of each") {
  phase::Job job = Fringes{.size = {192, 96}, .shifts = even_shifts(13, 1)}.job();
  job.iteration_limit = 1;
  CHECK(stage_cycles(on_model(phase::device_phases, job).stats, "fit") < 192 * 96 * 13 * 55 / 100);
}
#endif

TEST_CASE("unwrapping goes round a patch of noise, and counts what it cannot mend") {
  const Fringes fringes{.noise = 0.02, .density = 2};
  phase::Job job = fringes.job();
  job.shifts = fringes.shifts;
  const int width = fringes.size.width;
  const auto blot = [&](int rows) {
    for (int pixel = 0; pixel < rows * width; ++pixel) {
      if (pixel % width < 25 || pixel % width > 35) continue;
      for (int n = 0; DeepImage & frame : job.frames)
        frame.pixels.begin()[pixel] = static_cast<std::uint16_t>(pixel * ++n * 7919 % 997);
    }
  };
  blot(40);
  phase::Result result = phase::golden_phases(job);
  const phase::Unwrapped unwrapped = unwrap(result, width);
  CHECK(unwrapped.region_count == 1);
  CHECK(unwrapped.breaks == 0);
  const double turns = std::round((unwrapped.radians[0] - fringes.truth(0)) / kTurn);
  for (int pixel = 0; pixel < std::ssize(result.mask); ++pixel) {
    const float radians = unwrapped.radians.begin()[pixel];
    REQUIRE((result.mask.begin()[pixel] == 0 ? std::isnan(radians)
                                             : std::abs(radians - fringes.truth(pixel) - turns * kTurn) < 0.3));
  }

  blot(fringes.size.height);
  CHECK(unwrap(phase::golden_phases(job), width).region_count == 2);
  result = {.phases = {0, 16384, -16384, -32768}, .modulations = {9, 9, 9, 9}, .mask = {1, 1, 1, 1}};
  CHECK(unwrap(result, 2).breaks == 1);
}

// The most that two known pixels of a region differ in their error.
double spread_of_errors(const Fringes& fringes, const phase::Unwrapped& unwrapped, std::uint32_t region) {
  std::vector<double> errors;
  for (int pixel = 0; pixel < std::ssize(unwrapped.radians); ++pixel) {
    if (unwrapped.regions.begin()[pixel] == region)
      errors.push_back(unwrapped.radians.begin()[pixel] - fringes.truth(pixel));
  }
  REQUIRE(!errors.empty());
  return std::ranges::max(errors) - std::ranges::min(errors);
}

TEST_CASE("the turns between separate pads are not guessed, however small the pads") {
  const Fringes fringes{.size = {132, 132}, .noise = GENERATE(0.0, 0.03), .flicker = 0.005, .pads = 12, .density = 6};
  phase::Job job = fringes.job();
  job.shifts = fringes.shifts;
  const phase::Result result = phase::golden_phases(job);
  const phase::Unwrapped largest = unwrap(result, fringes.size.width);
  CHECK(largest.region_count == 121);
  CHECK(std::ranges::count_if(largest.radians, [](float radians) { return !std::isnan(radians); }) == 8 * 8);

  const phase::Unwrapped each = unwrap(result, fringes.size.width, true);
  for (std::uint32_t region = 1; region <= 121; ++region) REQUIRE(spread_of_errors(fringes, each, region) < 0.5);
}

TEST_CASE("dim fringes are unwrapped as far as they stand clear of the noise") {
  const Fringes fringes{.noise = 0.003, .beam = 0.35};
  phase::Job job = fringes.job();
  job.shifts = fringes.shifts;
  const phase::Result result = phase::golden_phases(job);
  const phase::Unwrapped unwrapped = unwrap(result, fringes.size.width);
  CHECK(std::ranges::count(result.mask, 0) > 200);
  CHECK(std::ranges::count(unwrapped.regions, 0U) == 0);
  CHECK(spread_of_errors(fringes, unwrapped, 1) < 0.5);
}

class PhaseFolder : public Scratch {
 public:
  void write_frames(const Fringes& fringes) const {
    for (int n = 0; const DeepImage& frame : fringes.job().frames) {
      std::vector<int> samples;
      for (const double pixel : frame.pixels)
        samples.push_back(static_cast<int>(std::lround(pixel * fringes.white / 65535)));
      write(fmt::format("f{}.pgm", n++),
            pnm_file(5, frame.width, frame.height, fringes.white > 255 ? 65535 : 255, samples));
    }
  }

  [[nodiscard]] std::vector<float> values(const std::string& name) const {
    constexpr std::size_t kHeader = 128;
    const std::string bytes = read(name);
    std::vector<float> numbers((bytes.size() - kHeader) / sizeof(float));
    std::memcpy(numbers.data(), &bytes[kHeader], bytes.size() - kHeader);
    return numbers;
  }
};

TEST_CASE_METHOD(PhaseFolder, "the phase command prints the shifts, and writes its files") {
  write_frames({.blank = 10});
  CHECK(output("twistor phase f?.pgm -o out.npy --mask mask.png --draw map.png --engine iss | xargs printf '%.1f '") ==
        "0.0 1.1 2.9 3.8 5.5 ");
  CHECK(read("out.npy").find("'shape': (47, 61)") != std::string::npos);
  CHECK(std::ranges::count(read_image(path("mask.png")).pixels, 255) == 47 * 51);
  CHECK(read_image(path("map.png")).width == 61);
}

TEST_CASE_METHOD(PhaseFolder, "ten bits in a 16-bit file give their phase, unwrapped, and their own modulation") {
  const Fringes fringes{.white = 1023, .shifts = {-1, -2.5, -4}};
  write_frames(fringes);
  CHECK(output("twistor phase f?.pgm -o out.npy --shifts=-1,-2.5,-4 --unwrap --modulation b.npy --engine golden") ==
        "-1.0000\n-2.5000\n-4.0000\n");
  const std::vector<float> phases = values("out.npy");
  CHECK(fringes.phase_error(phases, 1, 0) < 0.001);
  CHECK(std::abs(phases.back() - phases.front() - fringes.truth(61 * 47 - 1) + fringes.truth(0)) < 0.01);
  CHECK(std::abs(values("b.npy").at(100) - 1023 * fringes.amplitude) < 1);
}

TEST_CASE_METHOD(PhaseFolder, "the phase command keeps separate regions only where it can number them") {
  write_frames({.pads = 31});
  const std::string command = "twistor phase f?.pgm -o out.npy --unwrap --engine golden ";
  const auto known = [&] {
    return std::ranges::count_if(values("out.npy"), [](float each) { return !std::isnan(each); });
  };
  CHECK(output(command + "2>&1").find("4 separate regions") != std::string::npos);
  CHECK(known() == 27 * 27);
  output(command + "--regions regions.npy");
  CHECK(known() == (27 + 27) * (27 + 16));
  CHECK(read("regions.npy").find("'<u4'") != std::string::npos);
}

TEST_CASE_METHOD(PhaseFolder, "the phase command names what is wrong, and destroys nothing") {
  write_frames({.shifts = even_shifts(8, 0.8)});
  output("twistor phase --engine golden -o out.npy f?.pgm");
  const std::string before = read("out.npy");
  write("small.pgm", encode_pgm({1, 1, {0}}));
  write("grey.pgm", encode_pgm({61, 47, std::vector<std::uint8_t>(61 * 47, 128)}));
  const std::string command = "twistor phase --engine golden -o out.npy ";
  check_fails(command + "f0.pgm f1.pgm", 2, "3 to 16 frames");
  check_fails(command + "f?.pgm --shifts 0,1,2", 2, "3 shifts for 8 frames");
  check_fails(command + "f?.pgm --shifts 0,1,nan", 2, "nan");
  check_fails(command + "f0.pgm f1.pgm small.pgm", 1, "small.pgm: the frame is 1x1, but");
  check_fails(command + "f0.pgm f0.pgm f0.pgm", 1, "no fringes");
  check_fails(command + "f0.pgm f2.pgm f2.pgm", 1, "too few different shifts");
  check_fails(command + "f?.pgm grey.pgm", 1, "grey.pgm does not fit");
  check_fails(command + "f?.pgm --iterations 1", 1, "did not converge");
  check_fails(command + "f?.pgm --shifts 0,.7,1.4,2.1,2.8,3.5,4.2,4.9", 1, "but 0.00,0.80,1.60");
  CHECK(read("out.npy") == before);

  const std::string frame = read("f0.pgm");
  check_fails("twistor phase -o f?.pgm", 2, "f0.pgm");
  check_fails(command + "f[1-7].pgm --modulation f0.pgm", 2, "f0.pgm");
  CHECK(read("f0.pgm") == frame);
}

}  // namespace
}  // namespace twistor::test
