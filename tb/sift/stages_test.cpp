// Stops the microcode after each stage, and compares what it has left in memory with the golden model's stage.

#include "programs/sift/golden/stages.hpp"

#include <algorithm>

#include "sift/engines.hpp"
#include "support/data_labels.hpp"
#include "support/devices.hpp"
#include "support/image_forms.hpp"

namespace twistor::test {
namespace {

namespace golden = sift::golden;

// A record's words, or those of them that a test compares. asm/sift/interface.inc has their layout.
using Record = std::vector<int>;
using Records = std::vector<Record>;

constexpr int kRecordWords = 16;
constexpr int kPublicWords = 9;
constexpr int kCandidateWords = 13;  // those that describe the extremum, not its octave
constexpr int kAngleWord = 5;
constexpr int kBucketWord = 9;

Records sorted(Records records) {
  std::ranges::sort(records);
  return records;
}

Record public_words(const sift::Feature& feature) {
  return {feature.contrast, feature.octave,   feature.y,        feature.x,    feature.level,
          feature.angle,    feature.y_offset, feature.x_offset, feature.sigma};
}

class Stages {
 public:
  // Runs the first `stages` steps of find_features on the RTL.
  Stages(int first_octave, std::size_t stages) : options_{.first_octave = first_octave} {
    const std::array steps{"call count, build_pyramid()\n", "call refine_candidates(lw(first_list), count)\n",
                           "call count, sort_points(lw(first_list), count, lw(second_list))\n",
                           "call count, orient_points(lw(second_list), count, lw(first_list))\n"};
    std::string text = ".include \"sift/sift.s\"\n.procedure main\n.scalar count\n";
    for (std::size_t stage = 0; stage < stages; ++stage) text += steps.at(stage);
    // So short a list stays in local memory between refinement and sorting.
    if (stages == 2) text += "whole_records count, RECORD_WORDS\ndmastore lw(first_list), LOCAL_POINTS\ndmawait 0\n";
    text += "sw count, records_listed\n.endprocedure\n.data\n.align 4\nrecords_listed: .word 0\n";
    processor_.load(assemble_with_library(text));
    job_ = sift_job_for(image_, options_);
    submit_sift(processor_, job_, image_);
    processor_.run();

    octaves_.push_back(golden::first_octave(image_, first_octave));
    while (std::min(octaves_.back().width(), octaves_.back().height()) >= 2 * golden::kMinOctaveSide - 1) {
      octaves_.push_back(golden::next_octave(octaves_.back()));
    }
  }

  [[nodiscard]] const twistor_sift_job& job() const { return job_; }
  [[nodiscard]] const std::vector<golden::Octave>& octaves() const { return octaves_; }
  [[nodiscard]] sift::Thresholds thresholds() const { return sift::thresholds_of(options_); }

  Record words(std::uint32_t address, int count) {
    std::vector<std::uint8_t> bytes(2 * static_cast<std::size_t>(count));
    processor_.read_memory(address, bytes);
    Record values;
    for (std::size_t n = 0; n < bytes.size(); n += 2)
      values.push_back(static_cast<std::int16_t>(bytes[n] | bytes[n + 1] << 8));
    return values;
  }

  Records list(std::uint32_t address) {
    Records records(read_word(processor_, "records_listed"));
    for (Record& record : records) {
      record = words(address, kRecordWords);
      address += 2 * kRecordWords;
    }
    return records;
  }

  // The golden model's points, once for each of their angles if asked.
  [[nodiscard]] Records golden_points(bool oriented) const {
    Records records;
    for (const golden::Octave& octave : octaves_) {
      for (const golden::Candidate& candidate : find_candidates(octave, thresholds())) {
        auto point = refine(octave, candidate, thresholds());
        if (!point) continue;
        const auto angles = oriented ? orientations(gradient_map(octave.level(candidate.level)), *point) : Record{0};
        for (const int angle : angles) {
          point->feature.angle = static_cast<std::uint16_t>(angle);
          records.push_back(public_words(point->feature));
          for (int& word : records.back()) word = static_cast<std::int16_t>(word);
        }
      }
    }
    REQUIRE(records.size() > 10);
    return sorted(records);
  }

 private:
  Image image_ = textured_image(90, 53);
  sift::Options options_;
  std::unique_ptr<Device> device_ = make_rtl_device();
  Processor processor_{*device_};
  twistor_sift_job job_{};
  std::vector<golden::Octave> octaves_;
};

Records kept_points(Records records, bool oriented) {
  std::erase_if(records, [](const Record& record) { return record[kBucketWord] == 0; });
  for (Record& record : records) {
    record.resize(kPublicWords);
    if (!oriented) record[kAngleWord] = 0;
  }
  return sorted(records);
}

// Row and column 0 of a map hold no gradient.
void check_map(Stages& stages, std::uint32_t origin, const golden::Plane& expected, int first) {
  for (int y = first; y < expected.height(); ++y) {
    const Record row = stages.words(origin + static_cast<std::uint32_t>(y) * stages.job().map_pitch, expected.width());
    for (int x = first; x < expected.width(); ++x) {
      if (static_cast<std::uint16_t>(row[static_cast<std::size_t>(x)]) != expected.at(x, y)) FAIL(x << ", " << y);
    }
  }
}

TEST_CASE("the pyramid gives the golden model's gradients, halved levels and candidates") {
  constexpr std::uint32_t kSpareRows = 9;
  Stages stages(GENERATE(-1, 0), 1);

  Records expected;
  std::uint32_t address = stages.job().maps_address + TWISTOR_SIFT_APRON_ROWS * stages.job().map_pitch;
  for (const golden::Octave& octave : stages.octaves()) {
    for (std::size_t map = 0; map <= golden::kScales; ++map) {
      INFO("octave " << octave.number << ", map " << map);
      const bool is_gradient = map < golden::kScales;
      const golden::Plane plane =
          is_gradient ? gradient_map(octave.levels.at(map + 1)).samples : next_octave(octave).level(0);
      check_map(stages, address, plane, is_gradient ? 1 : 0);
      address += (static_cast<std::uint32_t>(octave.height()) / 2 + kSpareRows) * stages.job().map_pitch;
    }
    for (const golden::Candidate& candidate : find_candidates(octave, stages.thresholds())) {
      const int plane = 4 * (octave.number - stages.octaves().front().number) + candidate.level;
      Record& record = expected.emplace_back(Record{candidate.x, candidate.y, plane, candidate.value});
      record.insert(record.end(), candidate.slope.begin(), candidate.slope.end());
      record.insert(record.end(), candidate.curvature.begin(), candidate.curvature.end());
    }
  }

  Records found = stages.list(stages.job().first_list);
  for (Record& record : found) record.resize(kCandidateWords);
  CHECK(sorted(found) == sorted(expected));
}

TEST_CASE("refinement keeps the golden model's points") {
  Stages stages(-1, 2);
  CHECK(kept_points(stages.list(stages.job().first_list), false) == stages.golden_points(false));
}

TEST_CASE("sorting orders the points by scale class, and drops the rejected ones") {
  Stages stages(-1, 3);
  const Records points = stages.list(stages.job().second_list);
  CHECK(std::ranges::is_sorted(points, {}, [](const Record& record) { return record[kBucketWord]; }));
  CHECK(points.size() == stages.golden_points(false).size());
  CHECK(kept_points(points, false) == stages.golden_points(false));
}

TEST_CASE("orientation gives each point the golden model's angles") {
  Stages stages(-1, 4);
  CHECK(kept_points(stages.list(stages.job().first_list), true) == stages.golden_points(true));
}

}  // namespace
}  // namespace twistor::test
