#include <png.h>

#include <cstring>
#include <new>
#include <stdexcept>

#include "image/decoders.hpp"
#include "image/image_file.hpp"

namespace twistor {
namespace {

// The pixels that one pass of a file holds. Without interlacing there is one pass, of all pixels.
struct Pass {
  int left = 0;
  int top = 0;
  int column_step = 1;
  int row_step = 1;
};

// libpng leaves by longjmp, so all that has a destructor is a member.
class PngDecoder {
 public:
  PngDecoder(std::string_view bytes, Channel channel)
      : rest_(bytes),
        channel_(channel),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder(PngDecoder&&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  PngDecoder& operator=(PngDecoder&&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Decoded decode() {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) throw std::runtime_error("bad PNG: " + error_);
    read_header();
    if (png_get_interlace_type(png_, info_) == PNG_INTERLACE_NONE) {
      read_pass({});
    } else {
      for (int n = 0; n < PNG_INTERLACE_ADAM7_PASSES; ++n) {
        read_pass({PNG_PASS_START_COL(n), PNG_PASS_START_ROW(n), PNG_PASS_COL_OFFSET(n), PNG_PASS_ROW_OFFSET(n)});
      }
    }
    png_read_end(png_, nullptr);
    return {std::move(image_), has_colour_};
  }

 private:
  static constexpr std::size_t kPixelBytes = 6;

  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  // Warnings are about metadata, which is not used.
  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  static void on_read(png_structp png, png_bytep out, std::size_t size) {
    std::string_view& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < size) png_error(png, "the file is truncated");
    std::memcpy(out, rest.data(), size);
    rest.remove_prefix(size);
  }

  // Has every kind of file deliver 16-bit RGB, which loses nothing.
  void read_header() {
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // ours is lower, and has the better message
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png_, info_);
    const png_uint_32 width = png_get_image_width(png_, info_);
    const png_uint_32 height = png_get_image_height(png_, info_);
    check_image_size(width, height);
    has_colour_ = (png_get_color_type(png_, info_) & PNG_COLOR_MASK_COLOR) != 0;

    png_set_expand_16(png_);
    png_set_gray_to_rgb(png_);
    png_set_strip_alpha(png_);
    png_read_update_info(png_, info_);
    row_.resize(png_get_rowbytes(png_, info_));
    image_.width = static_cast<int>(width);
    image_.height = static_cast<int>(height);
  }

  void read_pass(const Pass& pass) {
    if (pass.left >= image_.width) return;
    const auto width = static_cast<std::size_t>(image_.width);
    for (int y = pass.top; y < image_.height; y += pass.row_step) {
      png_read_row(png_, row_.data(), nullptr);
      grow_to_row(y);
      std::size_t in = 0;
      for (int x = pass.left; x < image_.width; x += pass.column_step, in += kPixelBytes) {
        image_.pixels[static_cast<std::size_t>(y) * width + static_cast<std::size_t>(x)] =
            to_byte(channel_, {sample(in), sample(in + 2), sample(in + 4)}, 65535);
      }
    }
  }

  // Memory follows the rows that are really there, not the header's claim.
  void grow_to_row(int y) {
    const std::size_t size = static_cast<std::size_t>(y + 1) * static_cast<std::size_t>(image_.width);
    if (image_.pixels.size() < size) image_.pixels.resize(size);
  }

  [[nodiscard]] std::uint64_t sample(std::size_t at) const { return std::uint64_t{row_[at]} << 8 | row_[at + 1]; }

  std::string_view rest_;
  Channel channel_;
  bool has_colour_ = false;
  std::string error_;
  std::vector<png_byte> row_;
  Image image_;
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
  return bytes;
}

}  // namespace

Decoded decode_png(std::string_view bytes, Channel channel) { return PngDecoder(bytes, channel).decode(); }

std::string encode_png(const Image& image) {
  return encode(image.width, image.height, PNG_FORMAT_GRAY, image.pixels.data());
}

std::string encode_png(const Canvas& canvas) {
  return encode(canvas.width(), canvas.height(), PNG_FORMAT_RGB, canvas.samples().data());
}

}  // namespace twistor
