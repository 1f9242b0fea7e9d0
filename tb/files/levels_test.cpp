// Which samples become black and white.

#include <tiff.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr int kWidth = 40;
constexpr int kHeight = 30;

// A picture that reaches black and white, and a reader that keeps its notes.
class LevelsFixture : public Scratch {
 public:
  LevelsFixture() {
    for (int n = 0; n < 4 * kWidth; ++n)
      picture.pixels.begin()[n] = static_cast<std::uint8_t>(n < 2 * kWidth ? n / 4 : 255 - (n - 2 * kWidth) / 4);
    options.note = [this](const std::string& line) { notes += line + '\n'; };
  }

  [[nodiscard]] std::vector<double> mapped(const std::function<double(double)>& map) const {
    std::vector<double> samples(picture.pixels.size());
    std::ranges::transform(picture.pixels, samples.begin(), map);
    return samples;
  }

  [[nodiscard]] std::vector<int> scaled(int black, int white) const {
    const std::vector<double> samples = mapped([&](double v) { return black + std::round(v * (white - black) / 255); });
    return {samples.begin(), samples.end()};
  }

  static std::string deep_png(const std::vector<int>& samples, const std::string& chunks = "") {
    return png_file({kWidth, kHeight, 16, PngColour::kGrey, false, chunks}, samples);
  }

  static std::string deep_tiff(const std::vector<int>& samples, int highest) {
    return tiff_file({{kWidth, kHeight, {samples.begin(), samples.end()}, 16, {{TIFFTAG_MAXSAMPLEVALUE, highest}}}});
  }

  std::vector<std::uint8_t> pixels(const std::string& file) {
    notes.clear();
    return decode_image(file, options).pixels;
  }

  // As a share of the picture's own.
  [[nodiscard]] double contrast(const std::vector<std::uint8_t>& read) const {
    constexpr std::size_t kDark = kWidth;
    return 1.0 * (read[3 * kDark] - read[kDark]) / (picture.pixels[3 * kDark] - picture.pixels[kDark]);
  }

  Image picture = textured_image(kWidth, kHeight);
  ReadOptions options;
  std::string notes;
};

TEST_CASE_METHOD(LevelsFixture, "a file that states no scale is stretched, whatever its peak, with a note") {
  options.for_features = GENERATE(false, true);
  const int peak = GENERATE(255, 256, 1020, 1030, 4090, 4100, 16380, 16390, 65520);
  if (peak > 16383) options.for_features = true;
  const std::vector<int> samples = scaled(0, peak);
  for (const std::string& file :
       {deep_png(samples), pnm_file(5, kWidth, kHeight, 65535, samples), deep_tiff(samples, 65535)}) {
    CHECK(pixels(file) == picture.pixels);
    CHECK_THAT(notes, ContainsSubstring("levels 0," + std::to_string(peak) + " "));
  }
}

TEST_CASE_METHOD(LevelsFixture, "outside features, an ordinary picture keeps the scale of its type") {
  const auto fractions = [&](double black, double white) {
    const std::vector<double> samples = mapped([&](double v) { return std::lerp(black, white, v / 255); });
    return tiff_file({{kWidth, kHeight, samples, 32, {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}}}});
  };
  const auto extremes = [&](const std::string& file) {
    const auto [low, high] = std::ranges::minmax(pixels(file));
    return std::pair<int, int>(low, high);
  };
  CHECK(extremes(fractions(0.4, 0.6)) == std::pair(102, 153));
  CHECK(notes.empty());
  CHECK(extremes(deep_png(scaled(40 * 257, 200 * 257))) == std::pair(40, 200));
  CHECK(notes.empty());
  CHECK(extremes(fractions(0.4, 1.01)) == std::pair(101, 255));
  for (const double peak : {0.02, 1e-4, 1e-9}) CHECK(extremes(fractions(peak / 2, peak)) == std::pair(0, 255));
  CHECK(extremes(deep_png(scaled(30000, 30510))) == std::pair(0, 255));

  int last = 255;
  for (int peak = 16000; peak < 34000; peak += peak / 100) {
    const int brightest = extremes(deep_png(scaled(0, peak))).second;
    CHECK(std::abs(brightest - last) <= 8);
    last = brightest;
  }
}

TEST_CASE_METHOD(LevelsFixture, "a file that states its scale stays as dark as it is") {
  for (std::uint8_t& pixel : picture.pixels) pixel /= 10;
  const std::string twelve_bits = png_chunk("sBIT", "\14");
  for (const std::string& file :
       {pnm_file(5, kWidth, kHeight, 4095, scaled(0, 4095)), deep_png(scaled(0, 4095), twelve_bits),
        deep_png(scaled(0, 65520), twelve_bits), deep_tiff(scaled(0, 4095), 4095), deep_png(scaled(0, 65535))}) {
    CHECK(pixels(file) == picture.pixels);
    CHECK(notes.empty());
  }
}

TEST_CASE_METHOD(LevelsFixture, "8 bits are never stretched") {
  const std::vector<int> faint = scaled(120, 130);
  std::vector<int> widened = faint;
  for (int& sample : widened) sample *= 257;
  for (const std::string& file : {png_file({kWidth, kHeight}, faint), deep_png(widened)}) {
    CHECK(std::ranges::equal(pixels(file), faint));
    CHECK(notes.empty());
  }
}

TEST_CASE_METHOD(LevelsFixture, "a faint picture on a stated scale is told the levels that stretch it") {
  options.for_features = true;
  CHECK(pixels(pnm_file(5, kWidth, kHeight, 16383, scaled(6700, 7210))).front() == 104);
  CHECK_THAT(notes, ContainsSubstring("--levels 6700,7210"));
}

TEST_CASE_METHOD(LevelsFixture, "hot and dead pixels cost a thermal frame little contrast") {
  options.for_features = true;
  std::vector<int> samples = scaled(6700, 7210);
  const int odd = GENERATE(0, 6000, 7400, 12000);
  for (int n = 0; n < 16; ++n) samples.begin()[(20 + n / 4) * kWidth + n % 4] = odd + n;
  for (const std::string& file : {deep_png(samples), deep_tiff(samples, 13000)}) {
    CHECK(contrast(pixels(file)) > 0.88);
  }
}

TEST_CASE_METHOD(LevelsFixture, "a few spots on a flat ground do not drown in its noise") {
  options.for_features = true;
  std::mt19937 random(1);
  std::vector<int> samples(picture.pixels.size());
  for (int& sample : samples) sample = 1000 + static_cast<int>(random() % 16);
  for (int n = 0; n < 9; ++n) samples.begin()[(20 + n / 3) * kWidth + n % 3] = 3000 + n;
  const std::vector<std::uint8_t> read = pixels(deep_png(samples));
  CHECK(*std::max_element(read.begin(), read.begin() + 20 * kWidth) < 32);
  CHECK(read[20 * kWidth] == 255);
}

TEST_CASE_METHOD(LevelsFixture, "for features an empty border does not leave a thermal frame flat") {
  options.for_features = true;
  std::vector<int> samples = scaled(30000, 30510);
  std::fill_n(samples.rbegin(), 5 * kWidth, 0);
  CHECK(contrast(pixels(deep_png(samples))) > 0.88);
}

TEST_CASE_METHOD(LevelsFixture, "rows of telemetry do not leave a thermal frame flat") {
  options.for_features = true;
  const bool is_above = GENERATE(true, false);
  std::vector<int> samples;
  for (const int sample : scaled(30000, 30510)) samples.insert(samples.end(), 4, sample);
  for (int n = 0; n < 2 * kWidth; ++n) (is_above ? samples.begin()[n] : samples.rbegin()[n]) = n * 311;
  const std::vector<std::uint8_t> read = pixels(png_file({kWidth, 4 * kHeight, 16}, samples));
  const auto [low, high] = std::minmax_element(read.begin() + 2 * kWidth, read.end() - 2 * kWidth);
  CHECK(*high - *low > 200);
}

TEST_CASE_METHOD(LevelsFixture, "a small bright object is clipped for features, and kept otherwise") {
  std::vector<int> samples = scaled(0, 1023);
  for (const std::ptrdiff_t row : {20, 21, 22}) std::fill_n(samples.begin() + row * kWidth + 9, 3, 4000);
  pixels(deep_png(samples));
  CHECK_THAT(notes, ContainsSubstring("levels 0,4000 "));
  options.for_features = true;
  pixels(deep_png(samples));
  CHECK_THAT(notes, ContainsSubstring("levels 0,11"));
}

TEST_CASE_METHOD(LevelsFixture, "a TIFF's no-data value is no part of its picture") {
  // In the middle of the range, where nothing else would set it apart.
  std::vector<double> heights = mapped([](double v) { return 2 * v + 0.5; });
  std::fill_n(heights.rbegin(), 5 * kWidth, 99);
  std::fill_n(picture.pixels.rbegin(), 5 * kWidth, 0);
  TiffPage page{kWidth, kHeight, heights, 32, {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}}};
  page.texts = {{TIFFTAG_GDAL_NODATA, "99"}};
  CHECK(pixels(tiff_file({page})) == picture.pixels);
}

TEST_CASE_METHOD(LevelsFixture, "ImageJ's palettes and negatives are only for display, on every page") {
  const TiffPage negative{1, 1, {10}, 8, {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE}}};
  TiffPage first{1, 1, {20}, 8, {}, std::vector<std::uint16_t>(256, 0x4400)};
  const auto samples = [&] {
    write("a.tif", tiff_file({first, negative}));
    const std::vector<DeepImage> images = read_measurement({path("a.tif")});
    return std::pair(images.at(0).pixels.at(0) / 257, images.at(1).pixels.at(0) / 257);
  };
  CHECK(samples() == std::pair(0x44, 245));
  first.texts = {{TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.54\nimages=2\n"}};
  CHECK(samples() == std::pair(20, 10));
}

TEST_CASE_METHOD(LevelsFixture, "floating-point and signed samples give the picture") {
  const auto tiff = [&](int depth, int format, const std::vector<double>& samples) {
    return pixels(tiff_file({{kWidth, kHeight, samples, depth, {{TIFFTAG_SAMPLEFORMAT, format}}}}));
  };
  CHECK(tiff(32, SAMPLEFORMAT_IEEEFP, mapped([](double v) { return v / 255; })) == picture.pixels);
  CHECK(notes.empty());
  CHECK(tiff(32, SAMPLEFORMAT_IEEEFP, mapped([](double v) { return v; })) == picture.pixels);
  CHECK(tiff(16, SAMPLEFORMAT_INT, mapped([](double v) { return 3 * v - 500; })) == picture.pixels);
  CHECK(tiff(32, SAMPLEFORMAT_UINT, mapped([](double v) { return 1000 * v; })) == picture.pixels);

  CHECK(tiff(32, SAMPLEFORMAT_IEEEFP, mapped([](double v) { return v / 250; })) == picture.pixels);

  // The bits of 0, 0.25 and 1 in half precision.
  std::string halves = tiff_file({{3, 1, {0, 0x3400, 0x3c00}, 16, {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT}}}});
  halves[halves.find("\x53\1\3") + 8] = SAMPLEFORMAT_IEEEFP;
  CHECK(pixels(halves) == std::vector<std::uint8_t>{0, 64, 255});

  std::vector<double> celsius = mapped([](double v) { return 18.5 + v / 7; });
  celsius[300] = std::numeric_limits<double>::quiet_NaN();
  picture.pixels[300] = 0;
  options.for_features = true;
  CHECK(tiff(64, SAMPLEFORMAT_IEEEFP, celsius) == picture.pixels);
  CHECK_THAT(notes, ContainsSubstring("levels 18.5,54.9"));
}

TEST_CASE_METHOD(LevelsFixture, "given levels win, and clip") {
  options.levels = {100, 610};
  CHECK(pixels(pnm_file(5, 4, 1, 4095, {0, 102, 608, 4000})) == std::vector<std::uint8_t>{0, 1, 254, 255});
  CHECK(pixels(deep_png(scaled(100, 610))) == picture.pixels);
  CHECK(notes.empty());
}

TEST_CASE_METHOD(LevelsFixture, "the images of a measurement share their levels, and keep their bits") {
  const auto check = [&](const std::vector<int>& dim, const std::vector<int>& bright, int black, int white) {
    write("dim.png", deep_png(dim));
    write("bright.png", deep_png(bright));
    notes.clear();
    const std::vector<DeepImage> images = read_measurement({path("dim.png"), path("bright.png")}, options);
    REQUIRE(images.size() == 2);
    const auto is_scaled = [&](int pixel, int sample) {
      return std::abs(pixel - (sample - black) * 65535.0 / (white - black)) < 0.51;
    };
    CHECK(std::ranges::equal(images[0].pixels, dim, is_scaled));
    CHECK(std::ranges::equal(images[1].pixels, bright, is_scaled));
    CHECK(images[0].span == Catch::Approx(white - black));
    CHECK(std::ranges::count(notes, '\n') == 1);
  };
  check(scaled(0, 900), scaled(0, 3000), 0, 3000);
  check(scaled(0, 0), scaled(0, 3000), 0, 3000);
  check(scaled(7000, 7200), scaled(7100, 7400), 5400, 7400);
  check(scaled(500, 900), scaled(600, 3000), 0, 3000);

  write("bytes.png", encode_png(picture));
  write("deep.pgm", pnm_file(5, kWidth, kHeight, 4095, scaled(0, 4095)));
  const std::vector<DeepImage> mixed = read_measurement({path("bytes.png"), path("deep.pgm")});
  CHECK(mixed.at(0).pixels == to_deep(picture).pixels);
  CHECK(to_bytes(mixed.at(1)).pixels == picture.pixels);

  for (std::uint8_t& pixel : picture.pixels) pixel = static_cast<std::uint8_t>(60 + pixel / 3);
  for (const int white : {4095, 65520}) {
    write("unstated.png", deep_png(scaled(0, white)));
    CHECK(to_bytes(read_measurement({path("bytes.png"), path("unstated.png")}).at(1)).pixels == picture.pixels);
  }
}

}  // namespace
}  // namespace twistor::test
