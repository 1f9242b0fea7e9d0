#include "image/image_file.hpp"
#include "scenes.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

struct DicFiles : Scratch {
  DicFiles() {
    write("a.pgm", pgm_of({}));
    write("b.pgm", pgm_of({1.25, -0.5}));
  }

  static std::string pgm_of(const dic::Motion& motion, int width = 70) {
    return encode_pgm(to_bytes(Scene{.width = width, .height = 50, .motion = motion}.job().targets.at(0)));
  }

  // The columns up to `converged`, to two decimals.
  std::string rows_of(const std::string& file) {
    return output("tail -n +2 " + file + " | cut -d, -f1-6 | tr , ' ' | xargs printf '%d %d %.2f %.2f %.2f %d;'");
  }
};

TEST_CASE_METHOD(DicFiles, "the dic command writes its table and picture") {
  output("twistor dic a.pgm b.pgm --step 20 -o out.csv --draw field.png --engine iss");
  CHECK(read("out.csv").starts_with("x,y,u,v,zncc,converged,exx,eyy,exy\n"));
  CHECK(rows_of("out.csv") == "20 20 1.25 -0.50 1.00 1;40 20 1.25 -0.50 1.00 1;");
  CHECK(read_channels(path("field.png")).size() == 3);
}

TEST_CASE_METHOD(DicFiles, "10-bit samples in 16-bit files give the same field") {
  for (const auto& [name, motion] : {std::pair{"a10.pgm", dic::Motion{}}, {"b10.pgm", dic::Motion{1.25, -0.5}}}) {
    std::string bytes = "P5 70 50 65535\n";
    const dic::Job job = Scene{.width = 70, .height = 50, .motion = motion, .bits = 10}.job();
    for (const int pixel : job.targets.at(0).pixels)
      bytes += {static_cast<char>(pixel >> 14), static_cast<char>(pixel >> 6)};
    write(name, bytes);
  }
  output("twistor dic a10.pgm b10.pgm --step 20 -o out.csv --engine golden 2>&1");
  CHECK(rows_of("out.csv") == "20 20 1.25 -0.50 1.00 1;40 20 1.25 -0.50 1.00 1;");
}

TEST_CASE_METHOD(DicFiles, "a series with a mask has numbered rows and pictures, on one scale") {
  Image mask{70, 50, {}};
  for (int n = 0; n < 70 * 50; ++n) mask.pixels.push_back(n % 70 < 38 ? (n < 70 * 30 ? 1 : 9) : 0);  // labels
  write("mask.pgm", encode_pgm(mask));
  write("c.pgm", pgm_of({2.5, -1}));
  output("twistor dic a.pgm b.pgm c.pgm --mask mask.pgm --step 20 -o out.csv --draw u.png --field u --engine golden");
  CHECK(rows_of("out.csv") == "20 20 1.25 -0.50 1.00 1;20 20 2.50 -1.00 1.00 1;");
  CHECK(output("cut -d, -f10 out.csv") == "target\n1\n2\n");
  const auto green_at_point = [&](const std::string& name) {
    const Image green = read_channels(path(name)).at(1);
    return green.pixels.at(20 * static_cast<std::size_t>(green.width) + 20);
  };
  CHECK(green_at_point("u-1.png") < 40);
  CHECK(green_at_point("u-2.png") > 220);
}

TEST_CASE_METHOD(DicFiles, "the dic command names what is wrong") {
  write("small.pgm", pgm_of({}, 36));
  write("black.pgm", encode_pgm({70, 50, std::vector<std::uint8_t>(70L * 50)}));
  check_fails("twistor dic a.pgm small.pgm", 1, "small.pgm: the image is 36x50");
  check_fails("twistor dic small.pgm small.pgm --step 1", 1, "no subset of side 33 fits");
  check_fails("twistor dic a.pgm b.pgm --subset 32", 2, "odd");
  check_fails("twistor dic a.pgm", 2, "at least one target");
  check_fails("twistor dic a.pgm b.pgm --step 20 --mask black.pgm", 1, "the mask is black");
  check_fails("twistor dic -o a.pgm b.pgm black.pgm", 2, "a.pgm");
  CHECK(read("a.pgm") == pgm_of({}));
  check_fails("twistor dic a.pgm black.pgm --step 20 -o out.csv --engine golden", 1, "black.pgm: no point converged");
  CHECK(read("out.csv").ends_with("\n40,20,nan,nan,0.0000,0,nan,nan,nan\n"));
}

}  // namespace
}  // namespace twistor::test
