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
  [[nodiscard]] std::vector<Keypoint> keypoints(std::string_view arguments) const {
    return parse_features(text(arguments), "a.key");
  }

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
  REQUIRE(parse_features(expected, "a.key").size() >= 10);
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
    CHECK(found == format_key(to_keypoints(twistor::sift::golden_features(image, options))));
    CHECK(found != format_key(all));
  };
  check("--first-octave 0", {.first_octave = 0});
  check("--contrast-threshold 0.03", {.contrast_threshold = 0.03});
  check("--edge-threshold 2", {.edge_ratio = 2});
  check("--max-features 010", {.max_features = 10});
  check("--root-sift", {.root_sift = true});
  check("--upright", {.upright = true});
}

TEST_CASE_METHOD(SiftFolder, "12-bit data gives the features of its picture, and says so") {
  std::vector<int> samples;
  for (const int pixel : read_image(path("a.pgm")).pixels) samples.push_back((pixel * 4095 + 127) / 255);
  write("deep.png", png_file({67, 45, 16}, samples));
  const Outcome outcome = sift("deep.png");
  CHECK(parse_features(outcome.out, "a.key").size() >= keypoints("a.pgm").size());
  CHECK_THAT(outcome.err, ContainsSubstring("are taken as black and white, as no scale is stated\n"));
  CHECK(text("deep.png --levels 0,4095") == text("a.pgm"));
  CHECK(sift("deep.png --levels 0,4095").err.empty());
  CHECK(text("deep.png --levels 0,65535") == "0 128\n");
  check_refused("deep.png --levels 9,9", 2, "LOW must be below HIGH");
  check_refused("deep.png --levels 4095", 2, "two numbers");
}

TEST_CASE_METHOD(SiftFolder, "a mask applies before the cap, and may come from a folder") {
  std::vector<int> right(67 * 45);
  for (std::size_t n = 0; n < right.size(); ++n) right[n] = n % 67 >= 40 ? 1 : 0;
  write("masks/a.pgm.png", png_file({67, 45}, right));
  for (const std::string options : {"--mask masks/a.pgm.png", "--mask masks --max-image-size 60"}) {
    const std::vector<Keypoint> found = keypoints("a.pgm --upright --max-features 3 " + options);
    CHECK(found.size() == 3);
    for (const Keypoint& keypoint : found) CHECK(keypoint.x >= 39.5);
  }
  write("small.pgm", "P5 1 1 255\na");
  check_refused("a.pgm --mask small.pgm", 1, "a.pgm: the mask is 1x1, and the image 67x45");
  check_refused("small.pgm --mask masks", 1, "masks/small.pgm.png: No such file");
}

TEST_CASE_METHOD(SiftFolder, "--max-image-size gives places in the original's pixels") {
  const Image image = read_image(path("a.pgm"));
  Image large{3 * image.width, 3 * image.height, {}};
  for (int y = 0; y < large.height; ++y) {
    for (int x = 0; x < large.width; ++x) large.pixels.push_back(image.pixels.begin()[y / 3 * image.width + x / 3]);
  }
  write("large.pgm", encode_pgm(large));
  const auto is_enlarged = [](const Keypoint& big, const Keypoint& small) {
    return std::hypot(big.x - 3 * small.x - 1, big.y - 3 * small.y - 1, big.sigma - 3 * small.sigma) < 0.01 &&
           big.descriptor == small.descriptor;
  };
  CHECK(std::ranges::equal(keypoints("large.pgm --max-image-size 67"), keypoints("a.pgm"), is_enlarged));
  CHECK(text("a.pgm --max-image-size 100") == text("a.pgm"));

  write("wide.pgm", pnm_file(5, 9000, 1, 255, std::vector(9000, 7)));
  check_refused("wide.pgm", 1, "--max-image-size");
  CHECK(text("wide.pgm --max-image-size 100") == "0 128\n");
}

TEST_CASE_METHOD(SiftFolder, "every feature format matches at the same places") {
  const auto matches = [&](std::string_view file) {
    return output(fmt::format("twistor match --engine golden {} a.key | cut -d' ' -f2- | sort", file));
  };
  CHECK(text("a.pgm -o a.key").empty());
  CHECK(text("a.pgm -o a.txt --format colmap").empty());
  CHECK(text("a.pgm -o a.npz").empty());
  REQUIRE(std::ranges::count(matches("a.key"), '\n') >= 10);
  CHECK(matches("a.txt") == matches("a.key"));
  CHECK(matches("a.npz") == matches("a.pgm"));
  CHECK(read("a.npz") == text("a.pgm --format npz"));
  check_fails("twistor match -o a.txt a.key a.key", 2, "a.txt holds features");
}

TEST_CASE_METHOD(SiftFolder, "an output's name must fit what is written") {
  write("b.pgm", read("a.pgm"));
  check_refused("-o *.pgm", 2, "a.pgm");
  check_refused("a.pgm -o a.npy", 2, "a.npy");
  check_refused("a.pgm -o a.key --format colmap", 2, "a.key");
  check_refused("a.pgm -o a.npz --format key", 2, "a.npz");
  CHECK(read("a.pgm") == read("b.pgm"));
  CHECK(list() == "a.pgm b.pgm");
}

TEST_CASE_METHOD(SiftFolder, "folders and streams give a file for each image, with any number of jobs") {
  write("in/one.PGM", read("a.pgm"));
  write("in/sub/one.png", encode_png(textured_image(40, 50, 2)));
  write("in/sub/two.pgm", read("a.pgm") + encode_pgm(textured_image(40, 50, 2)));
  write("in/._one.png", "junk");
  write("in/notes.doc", "junk");
  const Outcome outcome = sift("in -d in/keys --draw in/drawn --stats serial.json");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, ContainsSubstring("in/notes.doc\n"));
  CHECK(list("in/keys/sub") == "one.key two.000000.key two.000001.key");
  CHECK(read("in/keys/one.key") == text("a.pgm"));
  CHECK(read("in/keys/sub/two.000001.key") == text("in/sub/one.png"));
  CHECK(text("in -d parallel -j 3 --stats parallel.json && diff -r in/keys parallel").empty());
  CHECK(read("parallel.json") == read("serial.json"));

  check_refused("< in/sub/two.pgm", 1, "standard input: it holds several images");
  write("clip.y4m", "YUV4MPEG2 W1 H1 F25:1 Cmono\nFRAME\naFRAME\nb");
  CHECK(text("-d piped < <(cat clip.y4m)").empty());
  CHECK(list("piped") == "stdin.000000.key stdin.000001.key");

  write("cut.pgm", read("a.pgm") + "P5 9 9 255\n");
  check_refused("cut.pgm -d cut -j 2", 1, "cut.pgm: the file is truncated");
  CHECK(list("cut") == "cut.000000.key");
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
  check_refused("-o old.key .", 1, ".: it is a folder");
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

TEST_CASE_METHOD(SiftFolder, "jobs that write notes to a closed pipe finish the batch") {
  for (int n = 0; n < 300; ++n) write(fmt::format("in/{}.pgm", n), "P2 2 1 65535 0 4000\n");
  CHECK(run("exec 2> >(true); wait $!; twistor sift --engine golden in -d out -j 16").status == 0);
  CHECK(output("ls out | wc -l") == "300\n");
}

TEST_CASE_METHOD(SiftFolder, "a GIF comes through a pipe, though its reader seeks") {
  using namespace std::string_literals;
  std::string comment = "!\xfe";
  for (int block = 0; block < 1000; ++block) comment += '\xff' + std::string(255, 'c');
  write("dot.gif", "GIF89a\1\0\1\0\x80\0\0\xff\xff\xff\0\0\0"s + comment + "\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"s);
  CHECK(text("< <(cat dot.gif)") == "0 128\n");
}

TEST_CASE_METHOD(SiftFolder, "a wrong or useless option is refused") {
  check_refused("a.pgm --first-octave 1", 2, "--first-octave: \"1\" is not a whole number within -1..0");
  check_refused("a.pgm --max-features -1", 2, "--max-features");
  check_refused("a.pgm --max-features -1", 2, "--max-features");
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
