#include "support/image_forms.hpp"

// jpeglib.h needs FILE.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
// clang-format on
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

namespace twistor::test {
namespace {

struct PngPass {
  std::size_t left, top, column_step, row_step;
};

constexpr std::array<PngPass, 7> kAdam7{
    {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}};

std::string big_endian(std::uint64_t value, int bytes = 4) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::string packed_row(const std::vector<int>& samples, int depth) {
  std::string bytes;
  std::size_t bits = 0;
  for (const int sample : samples) {
    for (int bit = depth - 1; bit >= 0; --bit, ++bits) {
      if (bits % 8 == 0) bytes += '\0';
      bytes.back() = static_cast<char>(bytes.back() | (sample >> bit & 1) << (7 - bits % 8));
    }
  }
  return bytes;
}

std::string pass_rows(const PngForm& form, const PngPass& pass, const std::vector<int>& samples) {
  const std::size_t channels = samples.size() / form.width / form.height;
  std::string rows;
  for (std::size_t y = pass.top; y < form.height && pass.left < form.width; y += pass.row_step) {
    std::vector<int> row;
    for (std::size_t x = pass.left; x < form.width; x += pass.column_step) {
      for (std::size_t c = 0; c < channels; ++c) row.push_back(samples[(y * form.width + x) * channels + c]);
    }
    rows += '\0' + packed_row(row, form.depth);  // filter 0
  }
  return rows;
}

std::string deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return packed.substr(0, size);
}

// Each pixel `copies` times on a scale up to `maximum`, then an alpha that varies, if asked for.
std::vector<int> samples_of(const Image& image, int maximum, std::size_t copies, bool alpha = false) {
  std::vector<int> samples;
  for (const int pixel : image.pixels) {
    samples.insert(samples.end(), copies, (pixel * maximum + 127) / 255);
    if (alpha) samples.push_back(static_cast<int>(samples.size()) * 37 % maximum);
  }
  return samples;
}

}  // namespace

std::string png_chunk(std::string_view type, std::string_view data) {
  const std::string body = std::string(type) + std::string(data);
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

std::string png_file(const PngForm& form, const std::vector<int>& samples) {
  std::string header = big_endian(form.width) + big_endian(form.height);
  header += {static_cast<char>(form.depth), static_cast<char>(form.colour), 0, 0, static_cast<char>(form.interlaced)};
  std::string rows;
  if (form.interlaced) {
    for (const PngPass& pass : kAdam7) rows += pass_rows(form, pass, samples);
  } else if (!samples.empty()) {
    rows = pass_rows(form, {0, 0, 1, 1}, samples);
  }
  return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + form.chunks + png_chunk("IDAT", deflated(rows)) +
         png_chunk("IEND", "");
}

std::string pnm_file(int kind, int width, int height, int maximum, const std::vector<int>& samples) {
  std::string bytes = fmt::format("P{}\n{} {}\n{}\n", kind, width, height, maximum);
  for (const int sample : samples) {
    bytes += kind < 5 ? fmt::format("{}\n", sample) : big_endian(static_cast<unsigned>(sample), maximum > 255 ? 2 : 1);
  }
  return bytes;
}

std::string jpeg_file(int width, int height, int channels, const std::vector<int>& samples, bool progressive) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* buffer = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &buffer, &size);
  jpeg.image_width = static_cast<JDIMENSION>(width);
  jpeg.image_height = static_cast<JDIMENSION>(height);
  jpeg.input_components = channels;
  jpeg.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  if (progressive) jpeg_simple_progression(&jpeg);

  jpeg_start_compress(&jpeg, TRUE);
  std::vector<JSAMPLE> bytes(samples.begin(), samples.end());
  for (JSAMPROW row = bytes.data(); jpeg.next_scanline < jpeg.image_height; row += width * channels) {
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(buffer, buffer + size);
  std::free(buffer);
  return file;
}

std::vector<std::pair<std::string, std::string>> forms_of(const Image& image) {
  const auto pnm = [&](int kind, int maximum) {
    return pnm_file(kind, image.width, image.height, maximum, samples_of(image, maximum, kind % 3 == 0 ? 3 : 1));
  };
  const auto png = [&](int depth, PngColour colour, const std::vector<int>& samples, const std::string& chunks = "") {
    const auto width = static_cast<std::uint32_t>(image.width);
    const auto height = static_cast<std::uint32_t>(image.height);
    return png_file({width, height, depth, colour, depth == 16, chunks}, samples);
  };
  std::string palette;
  for (int index = 0; index < 256; ++index) palette.append(3, static_cast<char>(255 - index));
  std::vector<int> indices = samples_of(image, 255, 1);
  for (int& index : indices) index = 255 - index;
  std::string crlf;
  for (const char c : pnm(2, 255)) crlf += c == '\n' ? "\r\n" : std::string(1, c);

  return {
      {"raw.pgm", pnm(5, 255)},
      {"12bit.pgm", pnm(5, 4095)},
      {"16bit.pgm", pnm(5, 65535)},
      {"crlf.pgm", crlf},
      {"comments.pgm", pnm(5, 255).insert(2, " # 9 9\n#\n\t")},
      {"raw.ppm", pnm(6, 255)},
      {"plain.ppm", pnm(3, 1023)},
      {"a png named.JPG", png(8, PngColour::kGrey, samples_of(image, 255, 1))},
      {"gamma.png", png(8, PngColour::kRgb, samples_of(image, 255, 3), png_chunk("gAMA", big_endian(100000)))},
      {"palette.png", png(8, PngColour::kPalette, indices, png_chunk("PLTE", palette) + png_chunk("tRNS", "\1\2"))},
      {"alpha.png", png(8, PngColour::kGreyAlpha, samples_of(image, 255, 1, true))},
      {"interlaced16.png", png(16, PngColour::kRgba, samples_of(image, 65535, 3, true))},
  };
}

Image textured_image(int width, int height, unsigned seed) {
  std::minstd_rand random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
  std::vector<double> grey(static_cast<std::size_t>(width * height), 128);
  for (int blob = 0; blob < width * height / 80; ++blob) {
    const int column = below(width);
    const int row = below(height);
    const double variance = 3 + below(10);
    const int strength = below(181) - 90;
    auto pixel = grey.begin();
    for (int y = -row; y < height - row; ++y) {
      for (int x = -column; x < width - column; ++x) *pixel++ += strength * std::exp(-(x * x + y * y) / (2 * variance));
    }
  }
  Image image{width, height, {}};
  for (const double value : grey) image.pixels.push_back(static_cast<std::uint8_t>(std::clamp(value, 0.0, 255.0)));
  return image;
}

}  // namespace twistor::test
