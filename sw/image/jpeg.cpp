// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <array>
#include <csetjmp>

#include "image/decoders.hpp"

namespace twistor {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr int kMultiPictureMarker = JPEG_APP0 + 2;
constexpr std::string_view kMultiPictureHeader{"MPF\0", 4};

// A multi-picture segment's second entry is the number of images: 32 bits in either order, and small.
int announced_attachments(std::string_view segment) {
  constexpr std::size_t kEntry = 26;
  if (segment.size() < kEntry + 12) return 0;
  const std::string_view tag = segment.substr(kEntry, 2);
  return tag == "\xb0\x01" ? segment[kEntry + 11] - 1 : tag == "\x01\xb0" ? segment[kEntry + 8] - 1 : 0;
}

// libjpeg leaves by longjmp, so all that has a destructor is a member.
class JpegDecoder {
 public:
  explicit JpegDecoder(std::string_view bytes) : bytes_(bytes) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  StoredImage decode(const ReadOptions& options) {
    if (setjmp(escape_) != 0) throw std::runtime_error("bad JPEG: " + error_message());
    jpeg_create_decompress(&jpeg_);
    jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    for (const int marker : {kExifMarker, kMultiPictureMarker}) jpeg_save_markers(&jpeg_, marker, UINT16_MAX);
    jpeg_read_header(&jpeg_, TRUE);
    exif_ = segment(kExifMarker, kExifHeader);
    announced_ = announced_attachments(segment(kMultiPictureMarker, kMultiPictureHeader));

    // Most files store luma itself.
    if (jpeg_.jpeg_color_space == JCS_YCbCr && !options.colour) jpeg_.out_color_space = JCS_GRAYSCALE;
    const bool has_colour = jpeg_.out_color_space == JCS_RGB || jpeg_.out_color_space == JCS_CMYK;
    raster_ = Raster(jpeg_.image_width, jpeg_.image_height, has_colour, UINT8_MAX, options);
    jpeg_start_decompress(&jpeg_);
    row_.resize(jpeg_.output_width * channels());
    while (jpeg_.output_scanline < jpeg_.output_height) read_row();
    finish();
    return result();
  }

  [[nodiscard]] std::string_view rest() const {
    return lacks_end_ ? "" : bytes_.substr(bytes_.size() - jpeg_.src->bytes_in_buffer);
  }
  [[nodiscard]] bool has_exif() const { return !exif_.empty(); }
  [[nodiscard]] int announced() const { return announced_; }

 private:
  static JpegDecoder& self(j_common_ptr jpeg) { return *static_cast<JpegDecoder*>(jpeg->client_data); }
  static void on_error(j_common_ptr jpeg) { std::longjmp(self(jpeg).escape_, 1); }

  // libjpeg only warns of missing or corrupt pixel data, and makes pixels up. Other warnings are harmless.
  static void on_message(j_common_ptr jpeg, int /*level*/) {
    if (jpeg->err->msg_code == JWRN_JPEG_EOF) self(jpeg).lacks_end_ = true;
    for (const int code : {JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_MUST_RESYNC, JWRN_BOGUS_PROGRESSION}) {
      if (jpeg->err->msg_code == code) on_error(jpeg);
    }
  }

  std::string error_message() {
    if (lacks_end_) return kTruncated;
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
    return message.data();
  }

  [[nodiscard]] std::string_view segment(int marker, std::string_view header) const {
    for (jpeg_saved_marker_ptr saved = jpeg_.marker_list; saved != nullptr; saved = saved->next) {
      const std::string_view data(reinterpret_cast<const char*>(saved->data), saved->data_length);
      if (saved->marker == marker && data.starts_with(header)) return data;
    }
    return {};
  }

  [[nodiscard]] std::size_t channels() const { return static_cast<std::size_t>(jpeg_.output_components); }

  void read_row() {
    JSAMPROW row = row_.data();
    jpeg_read_scanlines(&jpeg_, &row, 1);
    if (jpeg_.out_color_space != JCS_CMYK) return raster_.add(std::span(row_), channels());
    // Inks are stored inverted, as Adobe's programs began doing: 255 lets all light through.
    std::vector<double> light;
    for (std::size_t n = 0; n < row_.size(); ++n) {
      if (n % 4 != 3) light.push_back(row_[n] * row_[n | 3] / 255.0);
    }
    raster_.add(std::span(light), 3);
  }

  // Whether every component had a scan, and every coefficient of a progressive file its last bit.
  [[nodiscard]] bool has_every_scan() const {
    for (int n = 0; n < jpeg_.num_components; ++n) {
      if (jpeg_.comp_info[n].quant_table == nullptr) return false;
      if (jpeg_.coef_bits != nullptr && std::ranges::count(jpeg_.coef_bits[n], 0) != DCTSIZE2) return false;
    }
    return true;
  }

  // A file may lack its end marker if its pixels plainly end where it does. Arithmetic coding does not show that,
  // and nor do the zeros that fill a download that has stopped.
  void finish() {
    constexpr std::size_t kMarkerBytes = 2;
    const bool is_whole = has_every_scan() && jpeg_.arith_code == 0 && jpeg_.src->bytes_in_buffer <= kMarkerBytes &&
                          !bytes_.ends_with(std::string(16, '\0'));
    jpeg_finish_decompress(&jpeg_);
    if (lacks_end_ && !is_whole) std::longjmp(escape_, 1);
  }

  StoredImage result() {
    StoredImage image = raster_.take();
    image.is_lossy = true;
    image.pixel_aspect = aspect_of(jpeg_.X_density, jpeg_.Y_density);
    if (has_exif()) image.orientation = exif_orientation(exif_);
    return image;
  }

  std::string_view bytes_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  bool lacks_end_ = false;
  int announced_ = 0;
  std::string exif_;
  std::vector<JSAMPLE> row_;
  Raster raster_;
};

// Cameras append previews, depth maps and gain maps to a photo, each as a JPEG. Those that the photo announces are
// part of it, unless they have its size, as a stereo pair's other half has. The others lack the photo's EXIF data.
void skip_attachments(Source& source, const JpegDecoder& photo, const StoredImage& image) {
  for (int n = 0; (n < photo.announced() || photo.has_exif()) && source.rest.starts_with("\xff\xd8\xff"); ++n) {
    JpegDecoder next(source.rest);
    try {
      const StoredImage other = next.decode(source.options);
      if (n < photo.announced() ? other.width == image.width && other.height == image.height : next.has_exif()) return;
      if (n >= photo.announced()) source.options.note("a second JPEG is taken for the camera's preview, and left out");
      source.rest = next.rest();
    } catch (const std::runtime_error&) {
      if (n >= photo.announced() && next.has_exif()) return;
      source.options.note("a damaged JPEG after the photo is left out");
      source.rest = {};
    }
  }
}

}  // namespace

StoredImage decode_jpeg(Source& source) {
  JpegDecoder decoder(source.rest);
  StoredImage image = decoder.decode(source.options);
  source.rest = decoder.rest();
  source.was_photo = decoder.has_exif();
  skip_attachments(source, decoder, image);
  return image;
}

}  // namespace twistor
