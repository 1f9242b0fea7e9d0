// Pictures as a viewer or a player shows them, and masks.

#include <fmt/format.h>
#include <tiff.h>

#include <nlohmann/json.hpp>

#include "image/batch.hpp"
#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

TEST_CASE_METHOD(Scratch, "find takes the object, the frames and the mask as they are shown") {
  const Image upright = textured_image(90, 70);
  std::vector<int> on_its_side;
  for (int x = 89; x >= 0; --x) {
    for (int y = 0; y < 70; ++y) on_its_side.push_back(upright.pixels.begin()[y * 90 + x]);
  }
  write("upright.pgm", encode_pgm(upright));
  write("phone.png", png_file({70, 90, 8, PngColour::kGrey, false, png_chunk("eXIf", exif_block(6))}, on_its_side));
  for (const char* files : {"upright.pgm phone.png --mask upright.pgm", "phone.png upright.pgm --mask phone.png"}) {
    const auto line = nlohmann::json::parse(output(fmt::format("twistor find --engine golden {}", files)));
    CHECK(line["corners"][2][0].get<double>() == Catch::Approx(89).margin(0.1));
    CHECK(line["corners"][2][1].get<double>() == Catch::Approx(69).margin(0.1));
  }
}

TEST_CASE("features of interlaced video are those of its first field") {
  const auto rows = [](char order) {
    const std::string clip = fmt::format("YUV4MPEG2 W1 H4 F25:1 I{} Cmono\nFRAME\n\x0a\x64\x14\x6e", order);
    return decode_image(clip, {.for_features = true}).pixels;
  };
  CHECK(rows('t') == Bytes{10, 15, 20, 20});
  CHECK(rows('b') == Bytes{100, 100, 105, 110});
  CHECK(rows('p') == Bytes{10, 100, 20, 110});
}

TEST_CASE_METHOD(Scratch, "numbers in the names of a folder count as numbers") {
  const std::vector<std::string> names{"1.png", "02.png", "10.png", "day2/f9.png", "day2/f10.png", "day10/f1.png"};
  for (const std::string& name : names) write("in/" + name, "");
  std::vector<std::string> listed;
  for (const BatchInput& input : list_inputs({path("in")}, [](const auto&) { return false; }, {})) {
    listed.push_back(input.name);
  }
  CHECK(listed == names);
}

TEST_CASE_METHOD(Scratch, "ink on a blank, transparent ground is laid on white, or light ink on black") {
  const auto grey = [](const std::vector<int>& samples, int depth = 8) {
    return png_file({4, 1, depth, PngColour::kGreyAlpha}, samples);
  };
  CHECK(decode_image(grey({0, 0, 0, 0, 0, 51, 30, 255})).pixels == Bytes{255, 255, 204, 30});
  CHECK(decode_image(grey({255, 0, 255, 0, 255, 51, 255, 255})).pixels == Bytes{0, 0, 51, 255});
  CHECK(decode_image(grey({0, 0, 0, 0, 0, 13107, 0, 65535}, 16)).pixels == Bytes{255, 255, 204, 0});
  CHECK(decode_image(grey({7, 0, 9, 0, 0, 51, 30, 255})).pixels == Bytes{7, 9, 0, 30});

  write("logo.png", grey({0, 0, 0, 0, 0, 51, 0, 255}));
  output("ffmpeg -v error -i logo.png a.tif -pix_fmt bgra a.bmp -lossless 1 a.webp -c:v png a.mov");
  for (const char* name : {"a.tif", "a.bmp", "a.webp", "a.mov"}) {
    INFO(name);
    CHECK(read_image(path(name)).pixels == Bytes{255, 255, 204, 0});
  }
}

TEST_CASE_METHOD(Scratch, "a pixel's shape is read, and turns with the picture") {
  const auto aspect = [&](const std::string& file) {
    write("file", file);
    return read_measurement({path("file")}, {.as_shown = true}).front().pixel_aspect;
  };
  CHECK(aspect("YUV4MPEG2 W1 H1 F25:1 A3:2 Cmono\nFRAME\na") == 1.5);
  CHECK(aspect("YUV4MPEG2 W1 H1 F25:1 A0:0 Cmono\nFRAME\na") == 1);
  const std::string wide = png_chunk("pHYs", std::string("\0\0\0\1\0\0\0\2\0", 9));
  CHECK(aspect(png_file({1, 1, 8, PngColour::kGrey, false, wide}, {0})) == 2);
  CHECK(aspect(png_file({1, 1, 8, PngColour::kGrey, false, wide + png_chunk("eXIf", exif_block(6))}, {0})) == 0.5);
  CHECK(aspect(jpeg_file(1, 1, 1, {0})) == 1);
}

TEST_CASE_METHOD(Scratch, "a mask is open wherever a stored sample is not 0") {
  for (const std::string& file :
       {png_file({3, 1}, {0, 1, 200}), png_file({3, 1, 16}, {0, 1, 60000}),
        png_file({3, 1, 8, PngColour::kRgb}, {0, 0, 0, 0, 0, 1, 255, 0, 0}),
        png_file({3, 1, 8, PngColour::kGreyAlpha}, {0, 0, 9, 255, 9, 255}), jpeg_file(3, 1, 1, {5, 100, 110}),
        tiff_file({{3, 1, {0, 0.01, -1}, 32, {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}}}})}) {
    write("mask", file);
    CHECK(read_mask(path("mask")).pixels == Bytes{0, 255, 255});
  }
}

}  // namespace
}  // namespace twistor::test
