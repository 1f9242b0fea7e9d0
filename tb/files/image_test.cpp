#include <numeric>

#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Pixels = std::vector<std::uint8_t>;

Pixels pixels_of(const std::string& file) { return decode_image(file).pixels; }

TEST_CASE("bytes after an image that only begin as a BMP does are left out") {
  for (const std::string tail : {"BM", "BM1", "BM123"})
    CHECK(decode_image("P5 2 1 255\n\x07\x09" + tail).pixels == std::vector<std::uint8_t>{7, 9});
}

TEST_CASE("every lossless form of a picture gives the same pixels") {
  const auto [width, height] = GENERATE(std::pair(1, 1), std::pair(3, 2), std::pair(1, 9), std::pair(37, 21));
  Image image{width, height, Pixels(static_cast<std::size_t>(width * height))};
  std::iota(image.pixels.begin(), image.pixels.end(), std::uint8_t{'\n'});
  for (const auto& form : forms_of(image)) {
    INFO(form.first);
    const Image read = decode_image(form.second);
    CHECK(read.width == image.width);
    CHECK(read.height == image.height);
    CHECK(read.pixels == image.pixels);
  }
  CHECK(pixels_of(encode_png(image)) == image.pixels);
  CHECK(pixels_of(encode_pgm(image)) == image.pixels);
}

TEST_CASE("samples are scaled by their maximum, and rounded") {
  CHECK(pixels_of(pnm_file(5, 6, 1, 4095, {0, 8, 9, 2047, 2048, 4095})) == Pixels{0, 0, 1, 127, 128, 255});
  CHECK(pixels_of(pnm_file(2, 3, 1, 2, {0, 1, 2})) == Pixels{0, 128, 255});
  CHECK(pixels_of(png_file({5, 1, 16}, {0, 128, 129, 0xff00, 65535})) == Pixels{0, 0, 1, 254, 255});
}

TEST_CASE("PNGs of fewer than 8 bits are read, interlaced or not") {
  const bool interlaced = GENERATE(false, true);
  const auto grey = [&](int depth, const std::vector<int>& samples) {
    return pixels_of(png_file({3, 1, depth, PngColour::kGrey, interlaced}, samples));
  };
  CHECK(grey(1, {1, 0, 1}) == Pixels{255, 0, 255});
  CHECK(grey(2, {1, 2, 3}) == Pixels{85, 170, 255});
  CHECK(grey(4, {1, 7, 15}) == Pixels{17, 119, 255});
  for (const int depth : {1, 2, 4}) {
    const PngForm form{3, 1, depth, PngColour::kPalette, interlaced, png_chunk("PLTE", "\7\7\7\11\11\11")};
    CHECK(pixels_of(png_file(form, {1, 0, 1})) == Pixels{9, 7, 9});
  }
}

TEST_CASE("colour becomes Rec. 601 luma") {
  const std::vector<int> primaries{255, 0, 0, 0, 255, 0, 0, 0, 255};
  const Pixels luma{76, 150, 29};
  CHECK(pixels_of(pnm_file(6, 3, 1, 255, primaries)) == luma);
  CHECK(pixels_of(png_file({3, 1, 8, PngColour::kRgb}, primaries)) == luma);
  CHECK(pixels_of(jpeg_file(1, 1, 3, {0, 255, 0})) == Pixels{150});
  CHECK(pixels_of(jpeg_file(1, 1, 4, {0, 255, 0, 128})) == Pixels{75});
}

TEST_CASE("a JPEG is read to within its loss") {
  const Image image = textured_image(35, 19);
  const Image read =
      decode_image(jpeg_file(35, 19, 1, {image.pixels.begin(), image.pixels.end()}, GENERATE(false, true)));
  REQUIRE(read.width == 35);
  REQUIRE(read.height == 19);
  for (std::size_t i = 0; i < image.pixels.size(); ++i) REQUIRE(std::abs(read.pixels[i] - image.pixels[i]) <= 2);
}

TEST_CASE("a raw PGM's pixels may look like white space or a comment") {
  CHECK(pixels_of("P5 3 1 255\n\n# ") == Pixels{'\n', '#', ' '});
  CHECK(pixels_of("P5 2 1 255\r\n#") == Pixels{'\n', '#'});
  CHECK(pixels_of("P5\r\n2 1\r\n255\r\nab") == Pixels{'a', 'b'});
  CHECK(pixels_of("P5 1 1 255# a comment\na") == Pixels{'a'});
  CHECK(pixels_of("P2 2 1 255 7 # a comment\n9") == Pixels{7, 9});
  CHECK(pixels_of("P1 2 1 1 0\n") == Pixels{0, 255});
}

TEST_CASE("a file that is cut anywhere is refused") {
  const Image image = textured_image(12, 9);
  const std::vector<int> samples(image.pixels.begin(), image.pixels.end());
  for (const std::string& file :
       {pnm_file(5, 12, 9, 255, samples), pnm_file(6, 4, 9, 4095, samples), png_file({12, 9}, samples),
        jpeg_file(12, 9, 1, samples), jpeg_file(12, 9, 1, samples, true), webp_file(image)}) {
    const std::size_t end_marker = file.ends_with("\xff\xd9") ? 2 : 0;
    for (std::size_t size = 12; size < file.size() - end_marker; ++size) {
      INFO(file.substr(1, 1) << " cut to " << size << " of " << file.size());
      REQUIRE_THROWS_WITH(decode_image(file.substr(0, size)), ContainsSubstring("truncated"));
    }
  }
  CHECK_THROWS_WITH(decode_image("P2 2 2 255 100 100 100"), ContainsSubstring("truncated"));
  for (const std::string& file : {bmp_file(image, 8), tiff_file({{12, 9, {samples.begin(), samples.end()}}})}) {
    CHECK_THROWS_WITH(decode_image(file.substr(0, file.size() - 30)), ContainsSubstring("truncated"));
  }
}

TEST_CASE("a JPEG that lacks only its end marker is read") {
  const Image image = textured_image(40, 40);
  const std::string file = jpeg_file(40, 40, 1, {image.pixels.begin(), image.pixels.end()}, GENERATE(false, true));
  CHECK(pixels_of(file.substr(0, file.size() - 2)) == pixels_of(file));
  CHECK(pixels_of(file.substr(0, file.size() - 1)) == pixels_of(file));
  // As a download that stopped leaves it.
  CHECK_THROWS(decode_image(file.substr(0, file.size() - 50) + std::string(4000, '\0')));
}

TEST_CASE("a bad image is refused with its cause") {
  std::string damaged = png_file({2, 2}, {1, 2, 3, 4});
  damaged[damaged.find("IEND") - 5] ^= 1;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"a letter, not a picture", "not a PNG, JPEG, TIFF, BMP, WebP or PNM image"},
      {std::string(4, '\0') + "ftypheic", "HEIC"},
      {tiff_file({{1, 1, {0, 0, 0, 0, 0}}}), "5 channels"},
      {damaged, "CRC"},
      {"P5 0 4 255\n", "Width is zero"},
      {"P5 -3 4 255\n", "unsigned integer"},
      {"P5 4 99999999999999999999 255\n", "too large"},
      {"P5 1 1 0\na", "maxval of input image is zero"},
      {"P5 1 1 65536\naa", "(65536) is too large"},
      {"P2 1 1 15 16", "maxval"},
      {"P5 1 1 15\na", "maxval"},
      {"P2 2 1 15 1.5 2.5", "not whole numbers"},
  };
  for (const auto& bad : cases) CHECK_THROWS_WITH(decode_image(bad.first), ContainsSubstring(bad.second));
}

TEST_CASE("the size limit is exact, and is applied to the header") {
  const std::vector<int> line(kMaxFileImageSide);
  CHECK(decode_image(pnm_file(5, kMaxFileImageSide, 1, 255, line)).width == 8192);
  CHECK(decode_image(png_file({1, kMaxFileImageSide}, line)).height == 8192);

  std::string jpeg = jpeg_file(1, 1, 1, {0});
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\xea\x60\xea\x60");
  CHECK_THROWS_WITH(decode_image(jpeg), ContainsSubstring("60000x60000, over the limit of 8192x8192"));
  CHECK_THROWS_WITH(decode_image("P5 8193 1 255\n"), ContainsSubstring("8193x1, over the limit"));
  CHECK_THROWS_WITH(decode_image("P5 4294967297 4294967297 255\na"), ContainsSubstring("too large"));
  CHECK_THROWS_WITH(decode_image(png_file({0x7fffffff, 0x7fffffff}, {})), ContainsSubstring("over the limit"));
}

TEST_CASE("strokes land on their pixels, and what falls outside is dropped") {
  Canvas canvas(9, 9);
  const auto red_at = [&](std::size_t x, std::size_t y) { return canvas.samples()[3 * (9 * y + x)]; };
  canvas.draw_line({-1e9, 0}, {1e9, 0}, {200, 0, 0});
  canvas.draw_circle({4, 5}, 2, {100, 0, 0});
  canvas.draw_circle({4, 5}, 1e12, {1, 0, 0});
  CHECK(red_at(0, 0) == 200);
  CHECK(red_at(8, 0) == 200);
  CHECK(red_at(8, 1) == 0);
  CHECK(red_at(6, 5) == 100);
  CHECK(red_at(4, 3) == 100);
  CHECK(red_at(4, 5) == 0);
}

}  // namespace
}  // namespace twistor::test
