#include "support/image_forms.hpp"

// jpeglib.h needs FILE.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
// clang-format on
#include <fmt/format.h>
#include <tiffio.h>
#include <unistd.h>
#include <webp/encode.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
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

std::string little_endian(std::uint64_t value, int bytes = 4) {
  const std::string text = big_endian(value, bytes);
  return {text.rbegin(), text.rend()};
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

std::string riff_chunk(std::string_view type, const std::string& data) {
  return std::string(type) + little_endian(data.size()) + data + std::string(data.size() % 2, '\0');
}

std::string tiff_row(const std::vector<double>& samples, int depth, bool is_float) {
  if (depth < 16) return packed_row({samples.begin(), samples.end()}, depth);
  std::string bytes;
  for (const double sample : samples) {
    const std::uint64_t bits = !is_float     ? static_cast<std::uint64_t>(std::llround(sample))
                               : depth == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(sample))
                                             : std::bit_cast<std::uint64_t>(sample);
    bytes += little_endian(bits, depth / 8);
  }
  return bytes;
}

int tag_or(const TiffPage& page, std::uint32_t tag, int otherwise) {
  const auto found = std::ranges::find(page.tags, tag, &std::pair<std::uint32_t, int>::first);
  return found == page.tags.end() ? otherwise : found->second;
}

// A tile or a strip, with one channel or, for a `plane` of -1, all.
std::string tiff_block(const TiffPage& page, int left, int top, int columns, int rows, int plane) {
  const int channels = static_cast<int>(page.samples.size()) / page.width / page.height;
  std::string bytes;
  for (int y = top; y < top + rows; ++y) {
    std::vector<double> row;
    for (int n = left * channels; n < (left + columns) * channels; ++n) {
      if (plane >= 0 && n % channels != plane) continue;
      const bool is_inside = y < page.height && n < page.width * channels;
      row.push_back(is_inside ? page.samples.begin()[y * page.width * channels + n] : 0);
    }
    bytes += tiff_row(row, page.depth, tag_or(page, TIFFTAG_SAMPLEFORMAT, 0) == SAMPLEFORMAT_IEEEFP);
  }
  return bytes;
}

void write_tiff_page(TIFF* tiff, const TiffPage& page) {
  const int channels = static_cast<int>(page.samples.size()) / page.width / page.height;
  const int tile = tag_or(page, TIFFTAG_TILEWIDTH, 0);
  const int columns = tile != 0 ? tile : page.width;
  const int rows = tile != 0 ? tile : 16;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.height);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, page.depth);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, tile != 0 ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, rows);
  for (const auto& [tag, value] : page.tags) TIFFSetField(tiff, tag, value);
  for (const auto& [tag, text] : page.texts) {
    static std::string name = "Text";
    const TIFFFieldInfo field{tag, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name.data()};
    if (TIFFFindField(tiff, tag, TIFF_ANY) == nullptr) TIFFMergeFieldInfo(tiff, &field, 1);
    TIFFSetField(tiff, tag, text.c_str());
  }
  if (const std::uint16_t* greys = page.grey_palette.data(); !page.grey_palette.empty()) {
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, greys, greys, greys);
  }
  const bool is_planar = tag_or(page, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  const auto write = tile != 0 ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
  std::uint32_t block = 0;
  for (int plane = is_planar ? 0 : -1; plane < (is_planar ? channels : 0); ++plane) {
    for (int top = 0; top < page.height; top += rows) {
      for (int left = 0; left < page.width; left += columns) {
        std::string bytes =
            tiff_block(page, left, top, columns, tile != 0 ? rows : std::min(rows, page.height - top), plane);
        write(tiff, block++, bytes.data(), std::ssize(bytes));
      }
    }
  }
  TIFFWriteDirectory(tiff);
}

}  // namespace

std::string bmp_file(const Image& image, int depth) {
  std::string palette;
  for (unsigned grey = 0; depth == 8 && grey < 256; ++grey) palette += little_endian(grey * 0x010101);
  std::string rows;
  for (int y = image.height - 1; y >= 0; --y) {
    for (int x = 0; x < image.width; ++x) {
      rows.append(static_cast<std::size_t>(depth / 8), static_cast<char>(image.pixels.begin()[y * image.width + x]));
    }
    rows.resize((rows.size() + 3) / 4 * 4);
  }
  const std::size_t start = 54 + palette.size();
  return "BM" + little_endian(start + rows.size(), 8) + little_endian(start) + little_endian(40) +
         little_endian(static_cast<unsigned>(image.width)) + little_endian(static_cast<unsigned>(image.height)) +
         little_endian(1, 2) + little_endian(static_cast<unsigned>(depth), 2) + std::string(24, '\0') + palette + rows;
}

std::string webp_file(const Image& image, const std::string& exif) {
  const std::vector<int> samples = samples_of(image, 255, 3);
  const std::vector<std::uint8_t> rgb(samples.begin(), samples.end());
  std::uint8_t* buffer = nullptr;
  const std::size_t size = WebPEncodeLosslessRGB(rgb.data(), image.width, image.height, 3 * image.width, &buffer);
  std::string file(buffer, buffer + size);
  WebPFree(buffer);
  if (exif.empty()) return file;
  const std::string header = little_endian(8) + little_endian(static_cast<unsigned>(image.width - 1), 3) +
                             little_endian(static_cast<unsigned>(image.height - 1), 3);
  return riff_chunk("RIFF", "WEBP" + riff_chunk("VP8X", header) + file.substr(12) + riff_chunk("EXIF", exif));
}

std::string exif_block(int orientation) {
  return "MM" + big_endian(42, 2) + big_endian(8) + big_endian(1, 2) + big_endian(0x01120003) + big_endian(1) +
         big_endian(static_cast<unsigned>(orientation), 2) + std::string(6, '\0');
}

std::string tiff_file(const std::vector<TiffPage>& pages, const char* mode) {
  std::FILE* file = std::tmpfile();
  TIFF* tiff = TIFFFdOpen(dup(fileno(file)), "TIFF", mode);
  for (const TiffPage& page : pages) write_tiff_page(tiff, page);
  TIFFClose(tiff);
  std::string bytes(static_cast<std::size_t>(lseek(fileno(file), 0, SEEK_END)), '\0');
  std::rewind(file);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  std::fclose(file);
  return bytes;
}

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
  const auto tiff = [&](int depth, const std::vector<int>& samples,
                        std::vector<std::pair<std::uint32_t, int>> tags = {}, const char* mode = "w") {
    return tiff_file({{image.width, image.height, {samples.begin(), samples.end()}, depth, std::move(tags)}}, mode);
  };
  std::vector<std::uint16_t> greys;
  for (int index = 255; index >= 0; --index) greys.push_back(static_cast<std::uint16_t>(256 * index));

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
      {"grey.bmp", bmp_file(image, 8)},
      {"colour.bmp", bmp_file(image, 24)},
      {"lossless.webp", webp_file(image)},
      {"strips.tif", tiff(8, samples_of(image, 255, 1), {{TIFFTAG_COMPRESSION, COMPRESSION_LZW}})},
      {"negative.tif", tiff(8, indices, {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE}})},
      {"packed12.tif", tiff(12, samples_of(image, 4095, 1), {}, "w8")},
      {"tiles16.tif", tiff(16, samples_of(image, 65535, 3), {{TIFFTAG_TILEWIDTH, 16}}, "wb")},
      {"planes.tif", tiff(8, samples_of(image, 255, 3), {{TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE}})},
      {"palette.tif", tiff_file({{image.width, image.height, {indices.begin(), indices.end()}, 8, {}, greys}})},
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
