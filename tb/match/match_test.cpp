#include "programs/match/match.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>
#include <sstream>

#include "driver/twistor_match.h"
#include "driver/twistor_sift.h"
#include "features/key_file.hpp"
#include "image/image_file.hpp"
#include "programs/sift/sift.hpp"
#include "support/devices.hpp"
#include "support/driver_jobs.hpp"
#include "support/image_forms.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Matches = std::vector<match::Match>;

Descriptor filled(std::uint8_t value, std::uint8_t first) {
  Descriptor descriptor;
  descriptor.fill(value);
  descriptor[0] = first;
  return descriptor;
}

// The queries are copies of the last descriptors, with more and more noise.
match::Job random_job(std::size_t queries, std::size_t descriptors) {
  std::mt19937 random(1);
  match::Job job{std::vector<Descriptor>(queries), std::vector<Descriptor>(descriptors)};
  for (Descriptor& descriptor : job.descriptors) {
    for (std::uint8_t& value : descriptor) value = static_cast<std::uint8_t>(random());
  }
  for (std::size_t n = 0; n < queries; ++n) {
    job.queries[n] = job.descriptors[descriptors - 1 - n % descriptors];
    for (std::size_t k = 0; k < 90 * n / queries; ++k) job.queries[n][k] = static_cast<std::uint8_t>(random());
  }
  return job;
}

Matches agreed_matches(const match::Job& job) {
  return agreed_result(match::golden_matches, match::device_matches, job);
}

TEST_CASE("the engines agree on sets that fill neither batches nor chunks") {
  const Matches matches = agreed_matches(random_job(131, 75));
  CHECK(matches.size() > 40);
  CHECK(matches.size() < 100);
  CHECK(matches.front() == match::Match{0, 74, 0});
}

TEST_CASE("the driver matches descriptors where they lie in SIFT's records") {
  const match::Job job = random_job(70, 40);
  const auto records_of = [](const std::vector<Descriptor>& descriptors) {
    std::vector<twistor_sift_feature> records(descriptors.size());
    for (std::size_t n = 0; n < records.size(); ++n)
      std::ranges::copy(descriptors[n], std::begin(records[n].descriptor));
    return records;
  };
  twistor_match_job placed = twistor_match_default_job(70, 40);
  placed.query_stride = placed.descriptor_stride = sizeof(twistor_sift_feature);
  IssDevice device({.side = TWISTOR_SIDE});
  Processor processor(device);
  processor.load(library_program("match"));
  processor.allocate(twistor_match_place(&placed));
  write_records(processor, placed.queries, records_of(job.queries));
  write_records(processor, placed.descriptors, records_of(job.descriptors));
  placed.queries += offsetof(twistor_sift_feature, descriptor);
  placed.descriptors += offsetof(twistor_sift_feature, descriptor);
  REQUIRE(twistor_match_submit(&processor.core(), &placed) == TWISTOR_OK);
  processor.run();

  std::vector<int> expected(70, -1);
  for (const match::Match& each : match::golden_matches(job)) expected[each.query] = static_cast<int>(each.nearest);
  const auto results = read_records<twistor_match_result>(processor, placed.results, 70);
  CHECK(std::ranges::equal(results, expected, {}, &twistor_match_result::nearest));
  placed.query_stride = 129;
  CHECK(twistor_match_place(&placed) == 0);
}

TEST_CASE("the ratio test is exact, and the largest distances fit") {
  const auto matches_with = [](std::uint8_t nearest, int ratio) {
    return agreed_matches({{filled(9, 0)}, {filled(9, 100), filled(9, nearest), filled(255, 0)}, ratio});
  };
  CHECK(matches_with(59, 60) == Matches{{0, 1, 59 * 59}});
  CHECK(matches_with(60, 60).empty());
  CHECK(matches_with(99, 100) == Matches{{0, 1, 99 * 99}});
  CHECK(matches_with(100, 100).empty());
  CHECK(agreed_matches({{filled(0, 0), filled(255, 255)}, {filled(255, 255), filled(255, 254)}, 100}) ==
        Matches{{0, 1, 127 * 255 * 255 + 254 * 254}, {1, 0, 0}});
}

// Near copies of a few descriptors of extreme bytes: so distances tie, or differ only in their lowest bits.
TEST_CASE("close and equal distances keep their order, at every side and across groups of batches") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  std::array<Descriptor, 4> kinds{filled(0, 0), filled(255, 255)};
  for (std::size_t k = 0; k < kinds[0].size(); ++k) {
    kinds[2][k] = k % 2 == 0 ? 0 : 255;
    kinds[3][k] = k % 2 == 0 ? 255 : 0;
  }
  const auto near_copies = [&](std::size_t count, std::size_t first_kind, std::size_t kind_count) {
    std::vector<Descriptor> copies(count);
    for (Descriptor& copy : copies) {
      copy = kinds[first_kind + random() % kind_count];
      for (int changes = 0; changes < 3; ++changes) copy[random() % 6] ^= static_cast<std::uint8_t>(1 << random() % 8);
    }
    return copies;
  };
  const match::Job job{near_copies(450, 0, 4), near_copies(190, random() % 3, 2), GENERATE(100, 90)};
  const Matches expected = match::golden_matches(job);
  CHECK(expected.size() > 45);
  CHECK(expected.size() < job.queries.size());
  for (const int side : {4, 8, 16}) CHECK(on_model(match::device_matches, job, side).result == expected);
}

TEST_CASE("nothing matches in a set of fewer than two") {
  CHECK(agreed_matches({{filled(1, 1)}, {filled(1, 1)}}).empty());
  CHECK(agreed_matches({{filled(1, 1)}, {}}).empty());
  CHECK(agreed_matches({{}, {filled(1, 1), filled(2, 2)}}).empty());
  CHECK(agreed_matches({}).empty());
}

TEST_CASE("a set may have more descriptors than 16 bits can number") {
  const match::Job job = random_job(3, 66000);
  const Matches matches = on_model(match::device_matches, job, 4).result;
  CHECK(matches == match::golden_matches(job));
  CHECK(matches.at(0).nearest == 65999);
}

// Of the sample frame, with each row moved by this share of its height.
std::vector<Descriptor> photo_descriptors(double shear, std::uint32_t most = 0) {
  const Image photo = read_image(source_dir() + "/samples/mosaic.png");
  Image sheared = photo;
  for (int y = 0; y < photo.height; ++y) {
    const auto row = sheared.pixels.begin() + std::ptrdiff_t{y} * photo.width;
    std::rotate(row, row + std::lround(y * shear), row + photo.width);
  }
  std::vector<Descriptor> descriptors;
  for (const sift::Feature& feature : sift::golden_features(sheared, {.max_features = most})) {
    descriptors.push_back(feature.descriptor);
  }
  return descriptors;
}

std::uint64_t checked_cycles(const match::Job& job, int side) {
  INFO("ratio " << job.ratio << " with SIDE " << side);
  const auto [matches, stats] = on_model(match::device_matches, job, side);
  CHECK((matches == match::golden_matches(job)));
  return stats.cycles;
}

std::uint64_t plain_cycles(const match::Job& job, std::size_t side) {
  return 72 * job.descriptors.size() * job.queries.size() / (side * side);
}

TEST_CASE("pruning changes no match between photographs, in sets of several blocks") {
  match::Job job{photo_descriptors(0.4), photo_descriptors(0), 80};
  job.queries.insert(job.queries.end(), job.descriptors.begin(), job.descriptors.begin() + 401);
  const std::vector<Descriptor> rivals = photo_descriptors(0.7, 900);
  job.descriptors.insert(job.descriptors.begin() + 700, rivals.begin(), rivals.end());
  CHECK(checked_cycles(job, 16) < plain_cycles(job, 16));
  job.queries.resize(601);
  for (const int side : {4, 8}) CHECK(checked_cycles(job, side) < plain_cycles(job, static_cast<std::size_t>(side)));
  for (const int ratio : {4, 5, 60, 100}) checked_cycles({job.queries, job.descriptors, ratio}, 8);

  // Pruning gives up half way.
  std::ranges::copy(random_job(100, 100).queries, job.queries.begin() + 300);
  CHECK(checked_cycles(job, 8) < plain_cycles(job, 8) * 11 / 10);
}

// They differ by four slow waves, which a sketch holds whole. So only the allowance for rounding keeps a bound low
// enough.
TEST_CASE("pruning changes no match where its bounds are tight") {
  std::mt19937 random(1);
  const auto smooth = [&](std::size_t count, double reach) {
    std::vector<Descriptor> descriptors(count);
    for (Descriptor& descriptor : descriptors) {
      std::uniform_real_distribution size(-reach, reach);
      const std::array sizes{size(random), size(random), size(random), size(random)};
      for (int n = 0; n < 128; ++n) {
        const auto wave = [](int order, int place) { return std::sin(order * (place + 1) * std::numbers::pi / 5); };
        const double turn = n % 8 * std::numbers::pi / 4;
        const double around = sizes[0] * std::sin(turn);
        const double across = sizes[1] * std::sqrt(0.5) + sizes[2] * std::cos(turn) + sizes[3] * std::cos(3 * turn);
        descriptor[static_cast<std::size_t>(n)] = static_cast<std::uint8_t>(
            std::lround(128 + wave(1, n / 32) * (around * wave(1, n / 8 % 4) + across * wave(2, n / 8 % 4))));
      }
    }
    return descriptors;
  };
  const match::Job job{smooth(1500, 30), smooth(1000, 30), GENERATE(70, 100)};
  CHECK(checked_cycles(job, 8) < plain_cycles(job, 8));
}

#if TWISTOR_SIDE == 8
TEST_CASE("a thousand against a thousand take at most 700,000 cycles for photographs, and 1.35 million for noise") {
  const match::Job job{photo_descriptors(0.4, 1000), photo_descriptors(0, 1000)};
  const auto [matches, stats] = on_rtl(match::device_matches, job);
  CHECK((matches == match::golden_matches(job)));
  CHECK(stats.cycles <= 700'000);
  CHECK(checked_cycles(random_job(1000, 1000), 8) <= 1'350'000);
}
#endif

// b.pgm is a.pgm, moved 16 pixels to the left and 8 up.
class PairFolder : public Scratch {
 public:
  PairFolder() {
    const Image first = textured_image(120, 80);
    Image second{90, 70, {}};
    for (int y = 0; y < second.height; ++y) {
      const auto row = first.pixels.begin() + std::ptrdiff_t{y + 8} * first.width + 16;
      second.pixels.insert(second.pixels.end(), row, row + second.width);
    }
    write("a.pgm", encode_pgm(first));
    write("b.pgm", encode_pgm(second));
    output("twistor sift --engine golden a.pgm b.pgm -d .");
  }
};

TEST_CASE_METHOD(PairFolder, "images and .key files give the same true pairs on every engine") {
  const std::string pairs = output("twistor match a.key b.key --engine golden");
  std::istringstream lines(pairs);
  int count = 0;
  for (std::array<double, 7> line{};
       lines >> line[0] >> line[1] >> line[2] >> line[3] >> line[4] >> line[5] >> line[6];) {
    CHECK(std::hypot(line[2] - 16 - line[4], line[3] - 8 - line[5]) < 3);
    ++count;
  }
  CHECK(count > 10);
  CHECK(output("twistor match a.key b.key --stats stats.json") == pairs);
  CHECK_THAT(read("stats.json"),
             ContainsSubstring(fmt::format("\"matches\": {},", count)) && ContainsSubstring("matching"));
  CHECK(output("twistor match a.pgm b.pgm --engine iss --draw both.png | cut -d' ' -f1,2,7") ==
        output("sed 's/$/\\r/' a.key | twistor match - b.pgm --engine golden | cut -d' ' -f1,2,7"));
  CHECK(read_image(path("both.png")).width == 210);
  CHECK(output("twistor match a.key b.key --engine golden --ratio 0.05").size() < pairs.size());
}

TEST_CASE_METHOD(PairFolder, "Lowe's command line draws a PGM and counts the matches") {
  const Outcome outcome = run("twistor match -im1 a.pgm -k1 a.key -im2 b.pgm -k2 b.key > out.pgm");
  CHECK(outcome.status == 0);
  CHECK(outcome.err ==
        "Found " + output("twistor match a.key b.key --engine golden | wc -l | tr -d '\\n'") + " matches.\n");
  const Image picture = decode_image(read("out.pgm"));
  CHECK(read("out.pgm").starts_with("P5\n120 150\n"));
  CHECK(picture.pixels.back() == 128);
}

TEST_CASE_METHOD(PairFolder, "a bad match is refused with its cause, and the old output stays") {
  write("old.txt", "old");
  write("cut.key", read("a.key").substr(0, 700));
  write("empty.key", "");
  check_fails("twistor match a.key cut.key -o old.txt", 1, "cut.key: ");
  check_fails("twistor match empty.key a.key -o old.txt", 1, "empty.key: ");
  check_fails("twistor match a.key -o old.txt", 2, "name two");
  check_fails("twistor match -im1 a.pgm -k1 a.key -o old.txt", 2, "all of -im1");
  check_fails("twistor match a.key b.key --draw x.png -o old.txt", 2, "--draw needs images");
  check_fails("twistor match a.key b.key --first-octave 0 -o old.txt", 2, "--first-octave needs an image");
  check_fails("twistor match a.key b.key --ratio 0.625 -o old.txt", 2, "two decimals");
  check_fails("twistor match a.key b.key -o b.key", 1, "b.key");
  CHECK(read("old.txt") == "old");
}

}  // namespace
}  // namespace twistor::test
