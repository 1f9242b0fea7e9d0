// Feature files, and how any output reaches the disk.

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

#include "features/key_file.hpp"
#include "files/npy.hpp"
#include "files/output.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

Keypoint counting_keypoint() {
  Keypoint keypoint{.x = 40, .y = 20.25, .sigma = 1.5, .angle = 0.5};
  std::iota(keypoint.descriptor.begin(), keypoint.descriptor.end(), std::uint8_t{100});
  return keypoint;
}

std::string counted(int from, int to) {
  std::string text;
  while (from < to) text += ' ' + std::to_string(from++);
  return text;
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size()) {
    text.replace(at, old.size(), with);
  }
  return text;
}

TEST_CASE("a .key file has Lowe's order and Bundler's wrapping, and COLMAP's has a line a keypoint") {
  std::string key = "1 128\n20.250 40.000 1.500 -0.500\n";
  for (int first = 100; first < 228; first += 20) key += counted(first, std::min(first + 20, 228)) + '\n';
  const std::vector keypoints{counting_keypoint()};
  CHECK(format_key(keypoints) == key);
  CHECK(format_colmap(keypoints) == "1 128\n40.500 20.750 1.500 0.500" + counted(100, 228) + '\n');
  CHECK(format_key({}) == "0 128\n");
}

TEST_CASE("COLMAP's text starts with the coarsest, and is told from .key by its lines and name") {
  std::vector<Keypoint> keypoints(8, counting_keypoint());
  for (std::size_t n = 0; n < keypoints.size(); ++n) keypoints[n].sigma += static_cast<double>(n);
  const std::string colmap = format_colmap(keypoints);
  const std::string key = format_key(keypoints);
  CHECK(format_key(parse_features(key, "a.txt")) == key);
  CHECK(format_key(parse_features(replaced(key, "\n ", " "), "a.key")) == key);
  std::ranges::reverse(keypoints);
  for (const std::string& text : {colmap, replaced(colmap, "\n", "\r\n\r\n"), replaced(colmap, "\n", " \r")}) {
    CHECK(format_key(parse_features(text, "a.png.txt")) == format_key(keypoints));
  }
  CHECK_THROWS_WITH(parse_features(colmap, "a.key"), ContainsSubstring("name it .txt"));
}

TEST_CASE("an .npz file holds plain arrays, with the response") {
  std::vector<Keypoint> keypoints(3, counting_keypoint());
  keypoints[2].response = 0.25;
  const std::string file = format_npz(keypoints);
  const NpyArray xy = decode_npz(file, "xy");
  CHECK(xy.descr == "<f4");
  CHECK(xy.shape == std::vector<std::size_t>{3, 2});
  CHECK(std::bit_cast<float>(std::array{xy.bytes[0], xy.bytes[1], xy.bytes[2], xy.bytes[3]}) == 40);
  CHECK(decode_npz(file, "descriptors").bytes[129] == 101);
  CHECK(format_key(parse_npz(file)) == format_key(keypoints));
  CHECK(parse_npz(file)[2].response == 0.25);
  CHECK(parse_npz(format_npz({})).empty());
  CHECK_THROWS_WITH(parse_npz(file.substr(0, 500)), ContainsSubstring("truncated"));
  CHECK_THROWS_WITH(decode_npz(file, "absent"), ContainsSubstring("no array"));
}

TEST_CASE("printed angles stay within pi, and are never -0") {
  CHECK_THAT(format_key(std::vector{Keypoint{.angle = -std::numbers::pi}}), ContainsSubstring(" 3.141\n"));
  CHECK_THAT(format_key(std::vector{Keypoint{.angle = 1e-4}}), ContainsSubstring("0.000 0.000 0.000 0.000\n"));
}

TEST_CASE("a feature's place and scale follow its octave") {
  const Keypoint keypoint = to_keypoint(
      {.octave = -1, .y = 10, .x = 30, .angle = 0xc000, .y_offset = -8192, .x_offset = 4096, .sigma = 3 * 4096});
  CHECK(keypoint.x == 15.125);
  CHECK(keypoint.y == 4.75);
  CHECK(keypoint.sigma == 1.5);
  CHECK(keypoint.angle == Catch::Approx(-std::numbers::pi / 2));
}

TEST_CASE(".key files are read with any wrapping, line ends and spelling of numbers") {
  const std::string key = format_key(std::vector(2, counting_keypoint()));
  for (const std::string& text :
       {key, replaced(key, "\n", "\r\n"), replaced(key, "\n", "\r"), replaced(key, "\n", " "), replaced(key, " ", "\n"),
        replaced(key, " ", "\t"), "\xef\xbb\xbf" + key + "\n\n", key.substr(0, key.size() - 1),
        replaced(key, " 120", " 1.2e+02"), replaced(key, " 40.000", " +40")}) {
    CHECK(format_key(parse_features(text, "a.key")) == key);
  }
  CHECK(parse_features("0 128", "a.key").empty());
}

TEST_CASE("a malformed .key file is refused with its name, line and cause") {
  const std::string key = format_key(std::vector{counting_keypoint()});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the file is empty"},
      {"P5 3 3", "line 1: expected the number of keypoints"},
      {"-1 128", "line 1: expected the number of keypoints"},
      {"1 64", "line 1: expected the descriptor length 128"},
      {key.substr(0, 200), "the file is truncated: it holds 0 of 1 keypoints"},
      {"400000000" + key, "the file is truncated: it holds 1 of 4000000001 keypoints"},
      {key + "7", "line 10: expected the end of the file"},
      {replaced(key, "20.250", "nan"), "line 2: expected a row"},
      {replaced(key, "40.000", "40,000"), "line 2: expected a column"},
      {replaced(key, "1.500", "-1.5"), "line 2: expected a scale"},
      {replaced(key, "-0.500", "+-0.5"), "line 2: expected an angle"},
      {replaced(key, " 121", " 256"), "line 4: expected a whole descriptor value within 0..255, found \"256\""},
      {replaced(key, " 121", " 0.12"), "line 4: expected a whole descriptor value"},
  };
  const Scratch scratch;
  for (const auto& bad : cases) {
    scratch.write("bad.key", bad.first);
    CHECK_THROWS_WITH(read_key_file(scratch.path("bad.key")), ContainsSubstring("bad.key: " + bad.second));
  }
  CHECK_THROWS_WITH(read_key_file("/dev/zero"), ContainsSubstring("expected the number of keypoints"));
}

TEST_CASE("an output keeps its link and its permissions") {
  const Scratch scratch;
  scratch.write("real", "old");
  fs::permissions(scratch.path("real"), static_cast<fs::perms>(0640));
  fs::create_symlink("real", scratch.path("link"));
  write_file(scratch.path("link"), "new");
  CHECK(scratch.read("real") == "new");
  CHECK(fs::is_symlink(scratch.path("link")));
  CHECK(fs::status(scratch.path("real")).permissions() == static_cast<fs::perms>(0640));
  CHECK(scratch.list() == "link real");
}

TEST_CASE("an output that is written bit by bit replaces the old file only when it is committed") {
  const Scratch scratch;
  scratch.write("out", "old");
  OutputStream(scratch.path("out")).write("abandoned");
  OutputStream stream(scratch.path("out"));
  stream.write("n");
  stream.write("ew");
  CHECK(scratch.read("out") == "old");
  stream.commit();
  CHECK(scratch.read("out") == "new");
  CHECK(scratch.list() == "out");
}

TEST_CASE("if one output fails, no file is replaced") {
  const Scratch scratch;
  scratch.write("first", "old");
  for (const fs::path& second : {scratch.path("missing/second"), scratch.path("")}) {
    CHECK_THROWS_WITH(write_files({{scratch.path("first"), "new"}, {second, "new"}}),
                      ContainsSubstring("cannot write " + second.string()));
    CHECK(scratch.read("first") == "old");
    CHECK(scratch.list() == "first");
  }
}

TEST_CASE("outputs that would destroy an input or each other are refused") {
  const Scratch scratch;
  scratch.write("in", "");
  fs::create_symlink("in", scratch.path("link"));
  OutputNames names({scratch.path("in"), "-"});
  CHECK_THROWS_WITH(names.claim(scratch.path("link")), ContainsSubstring("also an input"));
  CHECK(names.claim(scratch.path("a")));
  CHECK_THROWS_WITH(names.claim(scratch.path("./a")), ContainsSubstring("two outputs"));
  for (const char* stream : {"/dev/null", "/dev/null", "", "-"}) CHECK_FALSE(names.claim(stream));
  CHECK_THROWS_WITH(names.claim("-"), ContainsSubstring("two outputs"));
}

}  // namespace
}  // namespace twistor::test
