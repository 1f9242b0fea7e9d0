#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>

#include "image/decoders.hpp"
#include "image/image_file.hpp"

namespace twistor {
namespace {

// Our PNGs name their maker straight after the header, where no editor leaves such a chunk.
constexpr std::size_t kHeaderBytes = 33;

std::string maker_chunk() {
  const std::string body = std::string("tEXtSoftware") + '\0' + picture_maker();
  std::string chunk = "size" + body + "csum";
  auto* bytes = reinterpret_cast<png_bytep>(chunk.data());
  png_save_uint_32(bytes, static_cast<png_uint_32>(body.size() - 4));
  png_save_uint_32(bytes + 4 + body.size(), static_cast<png_uint_32>(crc32_z(0, bytes + 4, body.size())));
  return chunk;
}

// libpng leaves by longjmp, so all that has a destructor is a member.
class PngDecoder {
 public:
  explicit PngDecoder(Source& source)
      : source_(&source),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  StoredImage decode() {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) throw std::runtime_error("bad PNG: " + error_);
    read_header();
    read_pixels();
    png_read_end(png_, info_);
    return result();
  }

 private:
  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  // Warnings are about metadata, which is then left out.
  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  static void on_read(png_structp png, png_bytep out, std::size_t size) {
    std::string_view& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->source_->rest;
    if (rest.size() < size) png_error(png, kTruncated);
    std::memcpy(out, rest.data(), size);
    rest.remove_prefix(size);
  }

  // Has every kind of file deliver samples of 8 or 16 bits.
  void read_header() {
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // ours is lower, and has the better message
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                reinterpret_cast<png_const_bytep>("sBIT\0eXIf\0pHYs"), 3);
    png_read_info(png_, info_);
    const bool has_colour = (png_get_color_type(png_, info_) & PNG_COLOR_MASK_COLOR) != 0;
    raster_ = Raster(png_get_image_width(png_, info_), png_get_image_height(png_, info_), has_colour,
                     is_deep() ? 0 : UINT8_MAX, source_->options);

    png_set_expand(png_);
    if (std::endian::native == std::endian::little) png_set_swap(png_);
  }

  [[nodiscard]] bool is_deep() const { return png_get_bit_depth(png_, info_) == 16; }

  // An interlaced file comes in several passes, so its rows are kept until the last has made them whole.
  void read_pixels() {
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const std::size_t height = png_get_image_height(png_, info_);
    const std::size_t kept_rows = passes == 1 ? 1 : height;
    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    const std::size_t channels = png_get_channels(png_, info_);
    rows_ = std::make_unique_for_overwrite<png_byte[]>(kept_rows * row_bytes);
    for (int pass = 1; pass <= passes; ++pass) {
      for (std::size_t y = 0; y < height; ++y) {
        png_bytep row = &rows_[y % kept_rows * row_bytes];
        png_read_row(png_, row, nullptr);
        if (pass != passes) continue;
        if (is_deep()) {
          raster_.add(std::span(reinterpret_cast<std::uint16_t*>(row), row_bytes / 2), channels);
        } else {
          raster_.add(std::span(row, row_bytes), channels);
        }
      }
    }
  }

  StoredImage result() {
    StoredImage image = raster_.take();
    // Samples of fewer significant bits should be scaled up to 16, and some programs store them as they are.
    if (png_color_8p bits = nullptr; is_deep() && png_get_sBIT(png_, info_, &bits) != 0) {
      const bool has_colour = (png_get_color_type(png_, info_) & PNG_COLOR_MASK_COLOR) != 0;
      const int depth = has_colour ? std::max({bits->red, bits->green, bits->blue}) : bits->gray;
      const int white = (1 << depth) - 1;
      if (depth < 16) image.full_scale = raster_.peak() <= white ? white : UINT16_MAX;
    }
    if (const float aspect = png_get_pixel_aspect_ratio(png_, info_); aspect > 0) image.pixel_aspect = aspect;
    png_uint_32 size = 0;
    if (png_bytep exif = nullptr; png_get_eXIf_1(png_, info_, &size, &exif) != 0) {
      image.orientation = exif_orientation({reinterpret_cast<const char*>(exif), size});
    }
    return image;
  }

  Source* source_;
  std::string error_;
  std::unique_ptr<png_byte[]> rows_;
  Raster raster_;
  png_structp png_;
  png_infop info_;
};

std::string encode(int width, int height, png_uint_32 format, const std::uint8_t* samples) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(width);
  png.height = static_cast<png_uint_32>(height);
  png.format = format;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, samples, 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode a PNG: ") + png.message);
  }
  bytes.resize(size);
  return bytes.insert(kHeaderBytes, maker_chunk());
}

}  // namespace

StoredImage decode_png(Source& source) { return PngDecoder(source).decode(); }

std::string& picture_maker() {
  static std::string maker = "Twistor";
  return maker;
}

bool is_own_picture(std::string_view start) {
  if (start.starts_with("\x89PNG")) return start.find(maker_chunk()) == kHeaderBytes;
  return start.starts_with("P5\n") && start.find("\n# " + picture_maker() + "\n255\n") == start.find('\n', 3);
}

std::string encode_png(const Image& image) {
  return encode(image.width, image.height, PNG_FORMAT_GRAY, image.pixels.data());
}

std::string encode_png(const Canvas& canvas) {
  return encode(canvas.width(), canvas.height(), PNG_FORMAT_RGB, canvas.samples().data());
}

}  // namespace twistor
