#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "image/decoders.hpp"
#include "image/tiff_file.hpp"

namespace twistor {
namespace {

// How a row holds its samples, once libtiff has put their bytes in the host's order.
struct SampleForm {
  unsigned bits = 1;
  unsigned format = SAMPLEFORMAT_UINT;

  [[nodiscard]] bool is_unsigned() const { return format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID; }

  [[nodiscard]] bool is_known() const {
    if (format == SAMPLEFORMAT_IEEEFP) return bits == 16 || bits == 32 || bits == 64;
    if (format == SAMPLEFORMAT_INT) return bits == 8 || bits == 16 || bits == 32;
    return is_unsigned() && (bits <= 16 || bits == 32);
  }

  template <typename Value>
  static double whole(const std::uint8_t* row, std::size_t index) {
    Value value{};
    std::memcpy(&value, row + index * sizeof value, sizeof value);
    return value;
  }

  static double half(int word) {
    const int exponent = word >> 10 & 31;
    const int fraction = (word & 1023) + (exponent == 0 ? 0 : 1024);
    const double size = exponent == 31 ? HUGE_VAL : std::ldexp(fraction, std::max(exponent, 1) - 25);
    return word >> 15 == 0 ? size : -size;
  }

  [[nodiscard]] double at(const std::uint8_t* row, std::size_t index) const {
    if (format == SAMPLEFORMAT_IEEEFP && bits == 16) return half(static_cast<int>(whole<std::uint16_t>(row, index)));
    if (format == SAMPLEFORMAT_IEEEFP) return bits == 32 ? whole<float>(row, index) : whole<double>(row, index);
    if (bits == 8) return is_unsigned() ? row[index] : whole<std::int8_t>(row, index);
    if (bits == 16) return is_unsigned() ? whole<std::uint16_t>(row, index) : whole<std::int16_t>(row, index);
    if (bits == 32) return is_unsigned() ? whole<std::uint32_t>(row, index) : whole<std::int32_t>(row, index);
    unsigned value = 0;
    for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit) {
      value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    }
    return value;
  }
};

// The current page of a file.
class TiffPage {
 public:
  // ImageJ's palettes and negatives are only for display.
  TiffPage(const TiffFile& file, bool is_imagej)
      : file_(&file),
        width_(file.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0)),
        height_(file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0)),
        form_{short_tag(TIFFTAG_BITSPERSAMPLE, 1), short_tag(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)},
        samples_(short_tag(TIFFTAG_SAMPLESPERPIXEL, 1)),
        meaning_(short_tag(TIFFTAG_PHOTOMETRIC, samples_ >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK)),
        orientation_(short_tag(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT)) {
    if (is_imagej && (meaning_ == PHOTOMETRIC_PALETTE || meaning_ == PHOTOMETRIC_MINISWHITE))
      meaning_ = PHOTOMETRIC_MINISBLACK;
  }

  StoredImage decode(const ReadOptions& options) {
    check_image_size(width_, height_, options);
    StoredImage image = meaning_ <= PHOTOMETRIC_PALETTE ? read_samples(options) : read_as_rgb(options);
    image.orientation = orientation_;
    image.pixel_aspect = aspect_of(file_->tag(TIFFTAG_XRESOLUTION, 0.0F), file_->tag(TIFFTAG_YRESOLUTION, 0.0F));
    image.is_lossy = short_tag(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_JPEG;
    return image;
  }

 private:
  [[nodiscard]] std::uint16_t short_tag(std::uint32_t number, std::uint16_t otherwise) const {
    return file_->tag(number, otherwise);
  }

  // YCbCr, CMYK and Lab.
  [[nodiscard]] StoredImage read_as_rgb(const ReadOptions& options) const {
    static_assert(std::endian::native == std::endian::little);
    const auto rgba = std::make_unique_for_overwrite<std::uint32_t[]>(std::size_t{width_} * height_);
    // Asked for the orientation that the file has, libtiff leaves the pixels as they are stored.
    if (TIFFReadRGBAImageOriented(file_->get(), width_, height_, rgba.get(), orientation_, 1) == 0) file_->fail();
    Raster raster(width_, height_, true, UINT8_MAX, options);
    raster.add(std::span(reinterpret_cast<std::uint8_t*>(rgba.get()), std::size_t{4} * width_ * height_), 4);
    return raster.take();
  }

  // Grey, RGB and a palette, at their own depth.
  StoredImage read_samples(const ReadOptions& options) {
    const bool has_palette = meaning_ == PHOTOMETRIC_PALETTE;
    channels_ = meaning_ == PHOTOMETRIC_RGB ? 3 : 1;
    if (!form_.is_known() || (has_palette && (!form_.is_unsigned() || form_.bits > 16))) {
      throw std::runtime_error(
          fmt::format("TIFF samples of {} bits in format {} are not read", form_.bits, form_.format));
    }
    if (samples_ != channels_ && samples_ != channels_ + 1) {
      throw std::runtime_error(fmt::format("the image has {} channels, which are neither grey nor RGB", samples_));
    }
    if (has_palette) read_palette();
    const bool states_scale = form_.is_unsigned() && form_.bits < 16;
    const double full_scale = has_palette ? palette_white_ : states_scale ? highest() : 0;
    raster_ = Raster(width_, height_, has_palette || channels_ == 3, full_scale, options);
    if (!has_palette && meaning_ != PHOTOMETRIC_MINISWHITE && has_alpha()) channels_ = samples_;
    read_blocks();

    StoredImage image = raster_.take(form_.bits > 16);
    if (full_scale == 0) drop_missing(image);
    if (has_palette) merge_equal_planes(image);
    // Any other value than 2^n - 1 is just the highest sample of this one frame.
    const unsigned stated = short_tag(TIFFTAG_MAXSAMPLEVALUE, 0);
    if (full_scale == 0 && stated != 0 && stated != UINT16_MAX && std::has_single_bit(stated + 1) &&
        form_.is_unsigned() && raster_.peak() <= stated) {
      image.full_scale = stated;
    }
    return image;
  }

  // GDAL names the sample that stands for no data.
  void drop_missing(StoredImage& image) const {
    const std::string text(file_->text(TIFFTAG_GDAL_NODATA));
    if (text.empty()) return;
    for (std::vector<float>& plane : image.planes) std::ranges::replace(plane, std::strtof(text.c_str(), nullptr), NAN);
  }

  // A further channel may as well be infrared.
  [[nodiscard]] bool has_alpha() const {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(file_->get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count != 0 && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
  }

  [[nodiscard]] double highest() const {
    return form_.is_unsigned() ? std::ldexp(1, static_cast<int>(form_.bits)) - 1 : 0;
  }

  // Its entries should have 16 bits. Programs put 8 in the high byte, in the low one, or in both.
  void read_palette() {
    std::array<std::uint16_t*, 3> colours{};
    if (TIFFGetField(file_->get(), TIFFTAG_COLORMAP, colours.data(), &colours[1], &colours[2]) == 0) file_->fail();
    unsigned used_bits = 0;
    for (std::size_t index = 0; index < std::size_t{1} << form_.bits; ++index) {
      for (const std::uint16_t* colour : colours) used_bits |= palette_.emplace_back(colour[index]);
    }
    if (used_bits > UINT8_MAX && (form_.bits <= 8 || (used_bits & UINT8_MAX) == 0)) {
      for (std::uint16_t& value : palette_) value >>= 8;
      used_bits >>= 8;
    }
    palette_white_ = used_bits > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
  }

  // A block is a tile or a strip. Each channel may have blocks of its own.
  void read_blocks() {
    TIFF* tiff = file_->get();
    const bool is_tiled = TIFFIsTiled(tiff) != 0;
    const auto columns = is_tiled ? file_->tag<std::uint32_t>(TIFFTAG_TILEWIDTH, 0) : width_;
    const auto rows = std::min(height_, file_->tag(is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height_));
    row_bytes_ = is_tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff);
    if (columns == 0 || rows == 0 || row_bytes_ == 0 || row_bytes_ > kMaxInputBytes / rows) {
      throw std::runtime_error("bad TIFF: its tiles or strips have an impossible size");
    }
    is_planar_ = short_tag(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
    blocks_.resize(is_planar_ ? channels_ : 1);
    for (auto& block : blocks_) block = std::make_unique_for_overwrite<std::uint8_t[]>(row_bytes_ * rows);

    for (std::uint32_t top = 0; top < height_; top += rows) {
      const std::uint32_t rows_here = std::min(rows, height_ - top);
      for (std::uint32_t left = 0; left < width_; left += std::min(columns, width_)) {
        read_block(left, top, static_cast<tmsize_t>(row_bytes_ * rows_here));
        for (std::uint32_t row = 0; row < rows_here; ++row) {
          raster_.move_to(std::size_t{top + row} * width_ + left);
          take_row(row, std::min(columns, width_ - left));
        }
      }
    }
  }

  void read_block(std::uint32_t left, std::uint32_t top, tmsize_t bytes) {
    TIFF* tiff = file_->get();
    std::uint16_t plane = 0;
    for (const auto& block : blocks_) {
      const tmsize_t got =
          TIFFIsTiled(tiff) != 0
              ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), block.get(), bytes)
              : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.get(), bytes);
      if (got != bytes) file_->fail();
      ++plane;
    }
  }

  void take_row(std::size_t row, std::size_t pixels) {
    values_.clear();
    for (std::size_t x = 0; x < pixels; ++x) {
      for (std::size_t channel = 0; channel < channels_; ++channel) {
        const double value = is_planar_ ? form_.at(&blocks_[channel][row * row_bytes_], x)
                                        : form_.at(&blocks_[0][row * row_bytes_], x * samples_ + channel);
        if (palette_.empty()) {
          values_.push_back(meaning_ == PHOTOMETRIC_MINISWHITE ? highest() - value : value);
        } else {
          const auto entry = palette_.begin() + 3 * static_cast<std::ptrdiff_t>(value);
          values_.insert(values_.end(), entry, entry + 3);
        }
      }
    }
    raster_.add(std::span(values_), values_.size() / pixels);
  }

  const TiffFile* file_;
  std::uint32_t width_;
  std::uint32_t height_;
  SampleForm form_;
  std::size_t samples_;  // in a pixel, with alpha
  std::uint16_t meaning_;
  std::uint16_t orientation_;
  std::size_t channels_ = 1;
  std::vector<std::uint16_t> palette_;
  double palette_white_ = 0;
  bool is_planar_ = false;
  std::size_t row_bytes_ = 0;
  std::vector<std::unique_ptr<std::uint8_t[]>> blocks_;
  std::vector<double> values_;
  Raster raster_;
};

class TiffDecoder {
 public:
  explicit TiffDecoder(Source& source)
      : source_(&source), file_(source.rest), is_imagej_(file_.text(TIFFTAG_IMAGEDESCRIPTION).starts_with("ImageJ=")) {}

  std::optional<StoredImage> next() {
    while (std::exchange(is_at_start_, false) || file_.turn_page()) {
      // Thumbnails and transparency masks are no pages.
      if ((file_.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0) continue;
      if (hides_images())
        throw std::runtime_error("the TIFF keeps a stack in one page: save it with a page for each image");
      has_page_ = true;
      return TiffPage(file_, is_imagej_).decode(source_->options);
    }
    if (!has_page_)
      throw std::runtime_error("the TIFF has only a preview: a camera's raw file must be developed first");
    source_->rest.remove_prefix(file_.extent());
    return std::nullopt;
  }

 private:
  // As a volume does, ImageJ for a very large stack, tifffile if asked to, and MetaMorph.
  [[nodiscard]] bool hides_images() const {
    constexpr std::uint32_t kMetaMorphPlanes = 33629;
    const auto says = [this](std::string_view words) {
      return file_.text(TIFFTAG_IMAGEDESCRIPTION).find(words) != std::string_view::npos;
    };
    const bool is_stack = (is_imagej_ && says("\nimages=") && !says("\nimages=1\n")) || says(R"("truncated": true)") ||
                          TIFFFindField(file_.get(), kMetaMorphPlanes, TIFF_ANY) != nullptr;
    return file_.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1 ||
           (is_stack && !has_page_ && TIFFLastDirectory(file_.get()) != 0 && has_room_for_two());
  }

  // A frame that was taken out of a stack may still have its description.
  [[nodiscard]] bool has_room_for_two() const {
    return source_->rest.size() / 2 >=
           TIFFScanlineSize64(file_.get()) * file_.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0);
  }

  Source* source_;
  TiffFile file_;
  bool is_imagej_;  // which only its first page says
  bool is_at_start_ = true;
  bool has_page_ = false;
};

}  // namespace

Decoder open_tiff(Source& source) { return std::bind_front(&TiffDecoder::next, std::make_shared<TiffDecoder>(source)); }

}  // namespace twistor
