#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "features/pose.hpp"
#include "image/canvas.hpp"
#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Json = nlohmann::json;

// a.pgm, b.pgm and c.pgm are the frames of clip.y4m, and each shows the scene 8 pixels further right.
class Clip : public Scratch {
 public:
  Clip() {
    const Image scene = textured_image(176, 120);
    std::string clip = "YUV4MPEG2 W160 H120 F25:1 Cmono XCOLORRANGE=FULL\n";
    for (int n = 0; n < 3; ++n) {
      Image frame{160, 120, {}};
      for (int y = 0; y < 120; ++y) {
        const auto row = scene.pixels.begin() + y * 176 + 8 * n;
        frame.pixels.insert(frame.pixels.end(), row, row + 160);
      }
      write(fmt::format("{:c}.pgm", 'a' + n), encode_pgm(frame));
      clip.append("FRAME\n").append(frame.pixels.begin(), frame.pixels.end());
    }
    write("clip.y4m", clip);
  }

  [[nodiscard]] std::vector<Json> lines(const std::string& arguments) const {
    std::istringstream text(output("twistor find --engine golden " + arguments));
    std::vector<Json> all;
    for (std::string line; std::getline(text, line);) all.push_back(Json::parse(line));
    return all;
  }
};

void check_shift(Json line, double shift, double margin = 0.2) {
  INFO(line.dump());
  REQUIRE(line["found"] == true);
  const std::array<Point, 4> corners{{{0, 0}, {159, 0}, {159, 119}, {0, 119}}};
  for (std::size_t n = 0; n < corners.size(); ++n) {
    CHECK(std::hypot(line["corners"][n][0].get<double>() - corners[n].x - shift,
                     line["corners"][n][1].get<double>() - corners[n].y) < margin);
  }
  CHECK(std::abs(line["homography"][0][2].get<double>() - shift) < margin);
  CHECK(line["homography"][2][2] == 1);
  CHECK(line["error"] > 0);
  CHECK(line["visible"] > 0.3);
}

TEST_CASE_METHOD(Clip, "find gives a line for each image or frame of a video") {
  write("other.pgm", encode_pgm(textured_image(90, 70, 5)));
  const std::vector<Json> all = lines("a.pgm clip.y4m other.pgm c.pgm");
  REQUIRE(all.size() == 5);
  for (std::size_t n = 0; n < 3; ++n) check_shift(all[n], -8.0 * static_cast<double>(n));
  CHECK(all[3]["found"] == false);
  CHECK(all[3]["file"] == "other.pgm");
  CHECK(all[3]["reason"] == "few_inliers");
  CHECK_FALSE(all[3].contains("corners"));
  CHECK(all[4]["frame"] == 4);
  CHECK(all[4]["homography"] == all[2]["homography"]);
  check_shift(lines("a.pgm c.pgm --max-image-size 120").at(0), -16, 1);
}

TEST_CASE_METHOD(Clip, "find takes a feature file, or the frame before") {
  output("twistor sift a.pgm -o a.key --engine golden");
  check_shift(lines("a.key b.pgm --object-size 160x120").at(0), -8);
  CHECK(lines("a.key b.pgm").at(0)["found"] == true);
  const std::vector<Json> all = lines("--previous - < clip.y4m");
  REQUIRE(all.size() == 3);
  CHECK(all[0]["found"] == false);
  check_shift(all[1], -8);
  check_shift(all[2], -8);
  CHECK(output("twistor find --previous clip.y4m --engine iss --stats s.json") ==
        output("twistor find --previous clip.y4m --engine golden"));
  CHECK(Json::parse(read("s.json")).at(2)["stages"]["refit"] > 0);
}

TEST_CASE_METHOD(Clip, "find's mask hides part of each frame, shrunken or not, and none of the object") {
  // The frame shows the object's left half twice, and the mask hides the first copy.
  Image mask{160, 120, {}};
  Image shifted = mask;
  const Image object = read_image(path("a.pgm"));
  for (std::size_t n = 0; n < object.pixels.size(); ++n) {
    const bool is_open = n % 160 >= 80;
    mask.pixels.push_back(is_open ? 255 : 0);
    shifted.pixels.push_back(is_open ? object.pixels[n - 80] : object.pixels[n]);
  }
  output("mkdir frames");
  write("frames/mask.pgm", encode_pgm(mask));
  write("frames/twice.pgm", encode_pgm(shifted));
  for (const std::string size : {"160", "120"}) {
    const std::string arguments = "--mask frames/mask.pgm --max-image-size " + size;
    const std::vector<Json> all = lines("a.pgm frames " + arguments);
    REQUIRE(all.size() == 1);
    check_shift(all[0], 80, 3);
  }
  const std::string moving = "twistor find --previous clip.y4m --mask frames/mask.pgm --max-image-size 120 --engine ";
  CHECK(output(moving + "iss") == output(moving + "golden"));

  write("small.pgm", encode_pgm(textured_image(80, 60)));
  check_fails("twistor find a.pgm small.pgm --mask frames/mask.pgm --max-image-size 80 --engine golden", 1,
              "small.pgm: the mask is 160x120, and the image 80x60");
}

TEST_CASE_METHOD(Clip, "find draws one frame, a sheet or a folder") {
  output("twistor find a.pgm b.pgm --draw one.png --engine golden");
  output("twistor find a.pgm clip.y4m --draw sheet.png --engine golden");
  output("twistor find a.pgm b.pgm c.pgm --draw each --engine golden");
  const std::vector<Image> one = read_channels(path("one.png"));
  CHECK(one.at(0).width == 160);
  CHECK(one.at(1).pixels.at(60 * 160 + 151) > one.at(0).pixels.at(60 * 160 + 151) + 100);  // the green right edge
  CHECK(read_image(path("sheet.png")).width == 3 * 160 + 8);
  CHECK(list("each") == "000000.found.png 000001.found.png");
  CHECK(read("each/000000.found.png") == read("one.png"));
}

TEST_CASE_METHOD(Clip, "find gives a line for each object or copy, and the inliers if it is asked to") {
  write("other.pgm", encode_pgm(textured_image(90, 70, 5)));
  const std::vector<Json> all = lines("--object other.pgm --object a.pgm --copies 2 --pairs --model similarity b.pgm");
  REQUIRE(all.size() == 2);
  CHECK(all[0]["object"] == "other.pgm");
  CHECK(all[0]["found"] == false);
  CHECK(all[1]["copy"] == 0);
  check_shift(all[1], -8);
  CHECK(all[1]["homography"][2][0] == 0);
  CHECK(all[1]["pairs"].size() == all[1]["inliers"]);
  for (const Json& pair : all[1]["pairs"]) CHECK(std::abs(pair[0].get<double>() - pair[2].get<double>() - 8) < 3);
}

TEST_CASE_METHOD(Clip, "find gives the pose of an object of a known size, and draws its axes") {
  const Json line = lines("a.pgm b.pgm --focal-length 200 --real-size 0.32 --draw axes.png").at(0);
  const std::array translation{-0.016, 0.0, 0.4};
  for (std::size_t k = 0; k < translation.size(); ++k) {
    CHECK(std::abs(line["translation"][k].get<double>() - translation[k]) < 1e-3);
    CHECK(std::abs(line["rotation"][k].get<double>()) < 0.01);
  }
  const std::vector<Image> drawn = read_channels(path("axes.png"));
  CHECK(drawn.at(0).pixels.at(60 * 160 + 85) > drawn.at(1).pixels.at(60 * 160 + 85) + 100);  // x is red
  check_fails("twistor find a.pgm b.pgm --focal-length 200", 2, "--real-size");
}

TEST_CASE("a pose is found on the right side of the line of sight, at any turn") {
  const Camera camera{500, {320, 240}};
  const Pose truth{GENERATE(Vector3{0.5, -0.3, 0.2}, Vector3{-0.5, 0.3, -2}, Vector3{0.1, 0.4, 3.1}), {0.2, -0.1, 1.5}};
  const auto ray = [&](double x, double y) { return camera.ray(truth.moved({x, y, 0})); };
  std::vector<Correspondence> pairs;
  for (const Point at : {Point{0, 0}, Point{0.1, 0}, Point{0, 0.1}, Point{0.1, 0.1}, Point{-0.1, 0.05}}) {
    const auto [u, v, w] = ray(at.x, at.y);
    pairs.push_back({at, {u / w, v / w}});
  }
  // An affine map cannot tell the sides apart.
  const auto slope = [&](std::size_t n, double Point::*axis) {
    return 10 * (pairs[n].frame.*axis - pairs[0].frame.*axis);
  };
  const Homography rough{{{slope(1, &Point::x), slope(2, &Point::x), pairs[0].frame.x},
                          {slope(1, &Point::y), slope(2, &Point::y), pairs[0].frame.y},
                          {0, 0, 1}}};
  const Pose pose = fit_pose(pairs, rough, camera);
  for (std::size_t k = 0; k < 3; ++k) {
    CHECK(std::abs(pose.rotation[k] - truth.rotation[k]) < 1e-6);
    CHECK(std::abs(pose.translation[k] - truth.translation[k]) < 1e-6);
  }
}

TEST_CASE("a sheet of a long series has evenly spaced pictures") {
  ContactSheet sheet;
  for (std::uint8_t n = 0; n < 30; ++n) {
    Canvas picture(1, 1);
    picture.draw_pixel(0, 0, {n, n, n});
    sheet.add(picture);
  }
  const Canvas drawn = sheet.drawn();
  REQUIRE(drawn.height() == 11);
  for (std::size_t n = 0; n < 8; ++n) CHECK(drawn.samples().at(3 * (n / 3 * 5 * 11 + n % 3 * 5)) == 4 * n);
}

TEST_CASE_METHOD(Clip, "find names a mistake, and destroys no file") {
  output("twistor sift a.pgm -o a.key --engine golden; echo old > out.json");
  check_fails("twistor find a.pgm", 2, "name an object and its frames");
  check_fails("twistor find a.pgm b.pgm --object-size 9x9", 2, "an image has its own");
  check_fails("twistor find a.key b.pgm --object-size 9x9", 1, "outside the object's picture");
  check_fails("twistor find a.pgm b.pgm -o c.pgm", 2, "c.pgm");
  check_fails("twistor find a.key b.pgm missing.pgm -o out.json --engine golden", 1, "missing.pgm");
  CHECK(read("out.json") == "old\n");
}

}  // namespace
}  // namespace twistor::test
