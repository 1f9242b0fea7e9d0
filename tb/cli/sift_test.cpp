// `twistor sift` as a user runs it. tb/sift tests the features themselves.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <sstream>

#include "features/key_file.hpp"
#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

// A folder with the picture a.pgm, where `sift` is the golden engine.
class SiftFolder : public Scratch {
 public:
  SiftFolder() { write("a.pgm", encode_pgm(textured_image(67, 45))); }

  [[nodiscard]] Outcome sift(std::string_view arguments) const { return run(command(arguments)); }
  [[nodiscard]] std::string text(std::string_view arguments) const { return output(command(arguments)); }
  [[nodiscard]] std::vector<Keypoint> keypoints(std::string_view arguments) const { return parse_key(text(arguments)); }

  void check_refused(std::string_view arguments, int status, const std::string& message) const {
    INFO(arguments);
    const Outcome outcome = sift(arguments);
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, ContainsSubstring(message));
  }

 private:
  static std::string command(std::string_view arguments) {
    return fmt::format("twistor sift --engine golden {}", arguments);
  }
};

// The four numbers of the first keypoint, as they stand in the text.
std::array<double, 4> first_geometry(const std::string& text) {
  std::istringstream stream(text.substr(text.find('\n')));
  std::array<double, 4> numbers{};
  for (double& number : numbers) stream >> number;
  REQUIRE(stream);
  return numbers;
}

// A round blob at column 40, row 20, on a ramp with these slopes.
Image blob_on_ramp(int across, int down) {
  Image image{80, 44, {}};
  for (int y = -20; y < 24; ++y) {
    for (int x = -40; x < 40; ++x) {
      const double grey = 120 + across * x + down * y + 50 * std::exp(-(x * x + y * y) / 12.5);
      image.pixels.push_back(static_cast<std::uint8_t>(std::lround(std::clamp(grey, 0.0, 255.0))));
    }
  }
  return image;
}

TEST_CASE_METHOD(SiftFolder, "every form of a picture, from a file or a pipe, gives the same features") {
  const std::string expected = text("a.pgm");
  REQUIRE(parse_key(expected).size() >= 10);
  for (const auto& form : forms_of(read_image(path("a.pgm")))) {
    INFO(form.first);
    write(form.first, form.second);
    CHECK(text("'" + form.first + "'") == expected);
  }
  CHECK(text("< a.pgm") == expected);
  CHECK(text("- -o - < gamma.png") == expected);
  CHECK(text("<(cat gamma.png) -o /dev/stdout") == expected);
  CHECK(text("a.pgm -o a.key").empty());
  CHECK(read("a.key") == expected);
}

TEST_CASE_METHOD(SiftFolder, "a flat image has no features, which is no error") {
  write("flat.pgm", pnm_file(5, 40, 30, 255, std::vector(1200, 77)));
  const Outcome outcome = sift("flat.pgm");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "0 128\n");
  CHECK(outcome.err.empty());
}

TEST_CASE_METHOD(SiftFolder, "places and angles follow Lowe's and COLMAP's conventions") {
  const std::string arguments = std::string("blob.pgm --max-features 1 --first-octave ") + GENERATE("-1", "0");
  const auto near = [](double value) { return Catch::Approx(value).margin(0.1); };

  write("blob.pgm", encode_pgm(blob_on_ramp(0, 5)));
  const auto key = first_geometry(text(arguments));
  CHECK(key[0] == near(20));
  CHECK(key[1] == near(40));
  CHECK(key[3] == near(-std::numbers::pi / 2));
  const auto colmap = first_geometry(text(arguments + " --format colmap"));
  CHECK(colmap[0] == near(40.5));
  CHECK(colmap[1] == near(20.5));
  CHECK(colmap[2] == key[2]);
  CHECK(colmap[3] == near(std::numbers::pi / 2));

  write("blob.pgm", encode_pgm(blob_on_ramp(5, 0)));
  CHECK(first_geometry(text(arguments))[3] == near(0));
}

TEST_CASE_METHOD(SiftFolder, "the options reach the detector") {
  const std::vector<Keypoint> all = keypoints("a.pgm");
  const Image image = read_image(path("a.pgm"));
  const auto check = [&](std::string_view arguments, const sift::Options& options) {
    const std::string found = text(fmt::format("a.pgm {}", arguments));
    CHECK(found == format_key(to_keypoints(golden_features(image, options))));
    CHECK(found != format_key(all));
  };
  check("--first-octave 0", {.first_octave = 0});
  check("--contrast-threshold 0.03", {.contrast_threshold = 0.03});
  check("--edge-threshold 2", {.edge_ratio = 2});
  check("--max-features 010", {.max_features = 10});

  const std::vector<Keypoint> rooted = keypoints("a.pgm --root-sift");
  REQUIRE(rooted.size() == all.size());
  for (std::size_t i = 0; i < all.size(); ++i) CHECK(rooted[i].descriptor == root_sift(all[i].descriptor));
}

TEST_CASE_METHOD(SiftFolder, "--draw and --pyramid write pictures") {
  const std::vector<Keypoint> found = keypoints("a.pgm --first-octave 0 --draw a.png --pyramid levels");
  const Image image = read_image(path("a.pgm"));
  const Image drawn = read_image(path("a.png"));
  REQUIRE(drawn.width == image.width);
  CHECK(drawn.pixels != image.pixels);
  CHECK(drawn.pixels.front() == image.pixels.front());
  CHECK_FALSE(found.empty());

  const auto mean = [](const Image& picture) {
    return std::accumulate(picture.pixels.begin(), picture.pixels.end(), 0.0) / picture.width / picture.height;
  };
  CHECK(mean(read_image(path("levels/octave0-level0.png"))) == Catch::Approx(mean(image)).margin(1));
  CHECK(mean(read_image(path("levels/octave0-difference4.png"))) == Catch::Approx(128).margin(4));
  CHECK(read_image(path("levels/octave1-level5.png")).width == Catch::Approx(33.5).margin(0.5));
}

TEST_CASE_METHOD(SiftFolder, "many images get a file each, and a bad one costs only its own") {
  write("in/b.v2.png", encode_png(textured_image(40, 50, 2)));
  write("bad.png", "");
  CHECK(text("a.pgm in/b.v2.png -d colmap/new --format colmap --draw drawn").empty());
  CHECK(list("colmap/new") == "a.pgm.txt b.v2.png.txt");
  CHECK(list("drawn") == "a.keypoints.png b.v2.keypoints.png");

  check_refused("a.pgm bad.png in/b.v2.png -d keys --stats all.json", 1, "bad.png: the file is empty");
  CHECK(list("keys") == "a.key b.v2.key");
  CHECK(read("keys/b.v2.key") == text("in/b.v2.png"));
  CHECK_THAT(read("all.json"), ContainsSubstring("\"a.pgm\"") && ContainsSubstring("\"in/b.v2.png\""));

  write("in/a.png", read("in/b.v2.png"));
  check_refused("a.pgm in/a.png -d clash", 1, "clash/a.key: two outputs have this name");
}

TEST_CASE_METHOD(SiftFolder, "a bad image is named with its cause, and the old output stays") {
  write("old.key", "old");
  write("cut.pgm", read("a.pgm").substr(0, 999));
  write("empty.png", "");
  write("notes.txt", "0 128\n");
  write("wide.pgm", "P5 9000 9000 255\n");
  const std::string files = list();
  check_refused("-o old.key cut.pgm", 1, "twistor: cut.pgm: the file is truncated\n");
  check_refused("-o old.key empty.png", 1, "empty.png: the file is empty");
  check_refused("-o old.key notes.txt", 1, "notes.txt: not a PNG, JPEG, TIFF, BMP, WebP or PNM image");
  check_refused("-o old.key wide.pgm", 1, "wide.pgm: the image is 9000x9000, over the limit of 8192x8192");
  check_refused("-o old.key absent.png", 1, "absent.png: No such file");
  check_refused("-o old.key .", 1, ".: Is a directory");
  check_refused("-o old.key < /dev/zero", 1, "standard input: not a PNG");
  check_refused("-o old.key a.pgm --draw absent/a.png", 1, "cannot write absent/a.png");
  check_refused("-o a.pgm a.pgm", 1, "cannot write a.pgm: it is also an input");
  check_refused("-o a.pgm < a.pgm", 1, "cannot write a.pgm: it is also an input");
  CHECK(read("old.key") == "old");
  CHECK(list() == files);
}

#ifndef __SANITIZE_ADDRESS__  // which needs terabytes of addresses
TEST_CASE_METHOD(SiftFolder, "a header's claim allocates nothing") {
  std::string jpeg = jpeg_file(1, 1, 1, {0});
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, std::string("\x20\x00\x20\x00", 4));
  for (const std::string& file : {std::string("P5 8192 8192 255\nabc"), png_file({8192, 8192}, {}), jpeg}) {
    write("liar", file);
    const Outcome outcome = run("ulimit -d 32768; twistor sift liar");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err,
               ContainsSubstring("twistor: liar: ") && !ContainsSubstring("alloc") && !ContainsSubstring("memory"));
  }
}
#endif

TEST_CASE_METHOD(SiftFolder, "a full disk is an error") {
  check_refused("a.pgm -o /dev/full", 1, "cannot write /dev/full: No space left on device");
  check_refused("a.pgm > /dev/full", 1, "cannot write standard output: No space left on device");

  write("old.key", "old");
  const Outcome outcome = run("ulimit -f 1; twistor sift --engine golden a.pgm -o old.key");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("cannot write old.key"));
  CHECK(read("old.key") == "old");
  CHECK(list() == "a.pgm old.key");
}

TEST_CASE_METHOD(SiftFolder, "a reader that leaves early does not cost the other outputs") {
  CHECK(run("exec > >(true); wait $!; twistor sift --engine golden a.pgm --draw a.png").status != 0);
  CHECK(list() == "a.pgm a.png");
}

TEST_CASE_METHOD(SiftFolder, "a wrong or useless option is refused") {
  check_refused("a.pgm --first-octave 1", 2, "--first-octave: \"1\" is not a whole number within -1..0");
  check_refused("a.pgm --max-features -1", 2, "--max-features");
  check_refused("a.pgm --max-features 0", 2, "--max-features");
  check_refused("a.pgm --contrast-threshold nan", 2, "--contrast-threshold");
  check_refused("a.pgm --edge-threshold 7,5", 2, "--edge-threshold");
  check_refused("a.pgm --format lowe", 2, "not one of key|colmap");
  check_refused("a.pgm -o ''", 2, "--output: the value is empty");
  check_refused("a.pgm -o x -o y", 2, "--output");
  check_refused("a.pgm --unknown", 2, "--unknown");
  check_refused("a.pgm a.pgm", 2, "name it with -d");
  check_refused("a.pgm --latency 5", 2, "--latency needs --engine rtl");
  check_refused("a.pgm --cycle-limit 5", 2, "--cycle-limit needs --engine rtl, iss or board");
  check_refused("a.pgm --stats -", 1, "two outputs");
  CHECK(list() == "a.pgm");
}

}  // namespace
}  // namespace twistor::test
