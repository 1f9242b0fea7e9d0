// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <csetjmp>
#include <stdexcept>
#include <string>

#include "image/decoders.hpp"

namespace twistor {
namespace {

// libjpeg leaves by longjmp, so all that has a destructor is a member.
class JpegDecoder {
 public:
  explicit JpegDecoder(Channel channel) : channel_(channel) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder(JpegDecoder&&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  JpegDecoder& operator=(JpegDecoder&&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  Decoded decode(std::string_view bytes) {
    if (setjmp(escape_) != 0) throw std::runtime_error("bad JPEG: " + error_message());
    jpeg_create_decompress(&jpeg_);
    jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg_, TRUE);
    check_image_size(jpeg_.image_width, jpeg_.image_height);

    // Most files store luma itself.
    if (jpeg_.jpeg_color_space == JCS_YCbCr && channel_ == Channel::kGrey) jpeg_.out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(&jpeg_);
    image_.width = static_cast<int>(jpeg_.output_width);
    image_.height = static_cast<int>(jpeg_.output_height);
    row_.resize(jpeg_.output_width * channels());
    while (jpeg_.output_scanline < jpeg_.output_height) read_row();
    jpeg_finish_decompress(&jpeg_);
    return {std::move(image_), jpeg_.num_components > 1};
  }

 private:
  static void on_error(j_common_ptr jpeg) { std::longjmp(static_cast<JpegDecoder*>(jpeg->client_data)->escape_, 1); }

  // libjpeg only warns of missing or corrupt pixel data, and makes pixels up. Other warnings are harmless.
  static void on_message(j_common_ptr jpeg, int /*level*/) {
    for (const int code :
         {JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_MUST_RESYNC, JWRN_BOGUS_PROGRESSION}) {
      if (jpeg->err->msg_code == code) on_error(jpeg);
    }
  }

  std::string error_message() {
    if (errors_.msg_code == JWRN_JPEG_EOF) return "the file is truncated";
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
    return message.data();
  }

  [[nodiscard]] std::size_t channels() const { return static_cast<std::size_t>(jpeg_.output_components); }

  void read_row() {
    JSAMPROW row = row_.data();
    jpeg_read_scanlines(&jpeg_, &row, 1);
    for (std::size_t at = 0; at < row_.size(); at += channels()) image_.pixels.push_back(pixel(at));
  }

  [[nodiscard]] std::uint8_t pixel(std::size_t at) const {
    if (jpeg_.out_color_space == JCS_RGB) return to_byte(channel_, {row_[at], row_[at + 1], row_[at + 2]}, 255);
    if (jpeg_.out_color_space != JCS_CMYK) return row_[at];
    // Inks are stored inverted, as Adobe's programs began doing: 255 lets all light through.
    const std::uint64_t light = row_[at + 3];
    return to_byte(channel_, {light * row_[at], light * row_[at + 1], light * row_[at + 2]}, std::uint64_t{255} * 255);
  }

  Channel channel_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  std::vector<JSAMPLE> row_;
  Image image_;
};

}  // namespace

Decoded decode_jpeg(std::string_view bytes, Channel channel) { return JpegDecoder(channel).decode(bytes); }

}  // namespace twistor
