// Streams that start or end in the middle, or have lost bytes.

#include <random>

#include "mpeg2/stream_writer.hpp"
#include "mpeg2/studio.hpp"
#include "support/devices.hpp"

namespace twistor::test {
namespace {

constexpr int kPictureCode = 0x00;
constexpr int kSequenceCode = 0xb3;
constexpr int kGroupCode = 0xb8;

std::string without(std::string bytes, std::size_t from, std::size_t to) { return bytes.erase(from, to - from); }

RawFrames part_of(const RawFrames& frames, int from, int to) { return {frames.begin() + from, frames.begin() + to}; }

// Three open groups, coded as I0 P3 B1 B2, I6 B4 B5 P9 B7 B8, I12 B10 B11. Each row of macroblocks is a slice.
struct Groups {
  const std::string bytes = Studio().film("96:64", 13, "-q:v 4 -bf 2 -g 6 -sc_threshold 1000000000");
  const RawFrames frames = raw_frames(golden_video({bytes}));
  const std::vector<std::size_t> sequences = start_codes(bytes, kSequenceCode);
  const std::vector<std::size_t> pictures = start_codes(bytes, kPictureCode);

  [[nodiscard]] std::size_t slice(std::size_t picture, int row) const {
    return start_codes(bytes, 1 + row).at(picture);
  }

  static const Groups& made_once() {
    static const Groups groups;
    return groups;
  }
};

RawFrames decoded_with(const std::string& bytes, const mpeg2::Losses& losses) {
  const Decoded decoded = golden_video({bytes});
  CHECK(describe(decoded.losses) == describe(losses));
  return raw_frames(decoded);
}

mpeg2::Losses losing(std::int64_t mpeg2::Losses::*what, std::int64_t count) {
  mpeg2::Losses losses;
  losses.*what = count;
  return losses;
}

mpeg2::Losses leading(int count) { return losing(&mpeg2::Losses::leading_pictures, count); }
mpeg2::Losses concealed(int count) { return losing(&mpeg2::Losses::concealed_slices, count); }

mpeg2::Losses cut() {
  mpeg2::Losses losses;
  losses.is_cut = true;
  return losses;
}

TEST_CASE("pictures without their reference are skipped, and the rest are exact") {
  const Groups& groups = Groups::made_once();
  const auto& [bytes, frames, sequences, pictures] = groups;
  CHECK((decoded_with(bytes.substr(sequences[1]), leading(2)) == part_of(frames, 6, 13)));
  CHECK((decoded_with(bytes.substr(groups.slice(1, 1) + 9), leading(5)) == part_of(frames, 6, 13)));
  CHECK((decoded_with(without(bytes, pictures[0], pictures[1]), leading(5)) == part_of(frames, 6, 13)));

  std::string edited = bytes;
  edited.at(start_codes(bytes, kGroupCode).at(2) + 7) |= 0x20;  // broken_link
  RawFrames expected = part_of(frames, 0, 10);
  expected.push_back(frames[12]);
  CHECK((decoded_with(edited, leading(2)) == expected));
}

TEST_CASE("a cut tail keeps every whole picture") {
  const Groups& groups = Groups::made_once();
  const auto& [bytes, frames, sequences, pictures] = groups;
  CHECK((decoded_with(bytes.substr(0, pictures[7]), {}) == part_of(frames, 0, 7)));
  CHECK((decoded_with(bytes.substr(0, pictures[7] + 6), cut()) == part_of(frames, 0, 7)));

  const RawFrames kept = decoded_with(bytes.substr(0, groups.slice(7, 2) + 9), cut());
  REQUIRE(kept.size() == 8);
  CHECK((part_of(kept, 0, 7) == part_of(frames, 0, 7)));
  CHECK(kept[7].compare(0, 96 * 32, frames[9], 0, 96 * 32) == 0);
}

TEST_CASE("a lost slice is concealed, and nothing else changes") {
  const Groups& groups = Groups::made_once();
  const auto& [bytes, frames, sequences, pictures] = groups;
  RawFrames mended = decoded_with(without(bytes, groups.slice(2, 2) + 12, groups.slice(2, 3)), concealed(1));
  REQUIRE(mended.size() == frames.size());
  constexpr std::size_t kRow = 96 * 16;
  const auto luma_row = [&](const std::string& frame) { return frame.substr(2 * kRow, kRow); };
  CHECK(psnr(luma_row(mended[1]), luma_row(frames[1])) > psnr(luma_row(frames[0]), luma_row(frames[1])) + 3);
  CHECK(mended[1].compare(0, 2 * kRow, frames[1], 0, 2 * kRow) == 0);
  CHECK(mended[1].compare(3 * kRow, kRow, frames[1], 3 * kRow, kRow) == 0);
  mended[1] = frames[1];
  CHECK((mended == frames));

  // The first picture has nothing to be predicted from. The damage is gone by the next I picture.
  mended = decoded_with(without(bytes, groups.slice(0, 1), groups.slice(0, 3)), concealed(2));
  CHECK((part_of(mended, 6, 13) == part_of(frames, 6, 13)));
}

TEST_CASE("a lost header costs its own picture at most") {
  const Groups& groups = Groups::made_once();
  const auto& [bytes, frames, sequences, pictures] = groups;
  RawFrames expected = frames;
  expected.erase(expected.begin() + 2);
  const mpeg2::Losses headless = losing(&mpeg2::Losses::headless_pictures, 1);
  CHECK((decoded_with(without(bytes, pictures[3], groups.slice(3, 0)), headless) == expected));
  CHECK((decoded_with(without(bytes, pictures[3] + 9, groups.slice(3, 0)), headless) == expected));

  const mpeg2::Losses passed_over = losing(&mpeg2::Losses::sequence_headers, 1);
  CHECK((decoded_with(without(bytes, sequences[1] + 6, sequences[1] + 12), passed_over) == frames));
  CHECK((decoded_with(without(bytes, sequences[1] + 12, sequences[1] + 22), passed_over) == frames));
}

TEST_CASE("a lost macroblock moves by the concealment vector above it") {
  const std::string whole = write_stream({.frames = "I I", .columns = 2, .rows = 4, .has_concealment_vectors = true});
  const std::string bytes = without(whole, start_codes(whole, 3).at(1), start_codes(whole, 4).at(1));
  const std::vector<mpeg2::Macroblock> last = parsed_pictures(bytes).back().macroblocks;
  const mpeg2::Vector sent = last.at(2).vectors[0][0];
  REQUIRE(sent.x != 0);
  CHECK(last.at(4).uses_prediction == std::array<std::int16_t, 2>{1, 0});
  CHECK(last.at(4).vectors[0][0].x == sent.x);
  CHECK(last.at(4).vectors[0][0].y == sent.y);
}

TEST_CASE("a field without its partner still makes a frame") {
  const std::string bytes = write_stream({.frames = "II PP BB BB", .columns = 2, .rows = 4});
  const RawFrames frames = raw_frames(golden_video({bytes}));
  const std::vector<std::size_t> pictures = start_codes(bytes, kPictureCode);
  for (const std::size_t lost : {4U, 5U}) {
    RawFrames mended = decoded_with(without(bytes, pictures[lost], pictures[lost + 1]), concealed(2));
    mended.at(1) = frames[1];
    CHECK((mended == frames));
  }
  const RawFrames doubled = decoded_with(bytes.substr(0, pictures[1]), cut());
  CHECK(doubled.at(0).substr(0, 64) == frames[0].substr(0, 32) + frames[0].substr(0, 32));
}

TEST_CASE("whatever the damage, both models give the same frames") {
  const Recipe recipe = GENERATE(Recipe{.frames = "IP P BB PP B", .columns = 3, .has_concealment_vectors = true},
                                 Recipe{.frames = "IP P B", .columns = 3, .rows = 4, .is_422 = true},
                                 Recipe{.frames = "I P B", .columns = 3, .rows = 2, .is_mpeg1 = true});
  const std::string whole = write_stream(recipe);
  std::mt19937 random(1);
  std::int64_t slices = 0;
  for (int trial = 0; trial < 20; ++trial) {
    Video video{whole};
    const std::size_t first = start_codes(whole, 1).at(0);
    for (int n = 0; n < 12; ++n)
      video.bytes[first + random() % (whole.size() - first)] ^= static_cast<char>(1 << random() % 8);
    const Decoded decoded = golden_video(video);
    slices += decoded.losses.concealed_slices;
    REQUIRE((on_model(device_video, video, 4).result == decoded));
  }
  CHECK(slices > 20);
}

}  // namespace
}  // namespace twistor::test
