#include "image/video_frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace twistor {
namespace {

std::optional<int> first_field(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  if ((frame.flags & AV_FRAME_FLAG_INTERLACED) == 0) return std::nullopt;
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0 ? 0 : 1;
#else
  if (frame.interlaced_frame == 0) return std::nullopt;
  return frame.top_field_first != 0 ? 0 : 1;
#endif
}

bool has_full_range(const AVFrame& frame, const AVPixFmtDescriptor& form) {
  return form.nb_components < 3 || frame.color_range == AVCOL_RANGE_JPEG ||
         std::string_view(form.name).starts_with("yuvj");
}

// Grey, or the luma of YUV, which is exact.
StoredImage read_luma(const AVFrame& frame, const AVPixFmtDescriptor& form, const ReadOptions& options) {
  const int depth = form.comp[0].depth;
  const double white = std::ldexp(1, depth) - 1;
  const bool is_full = has_full_range(frame, form);
  const double low = is_full ? 0 : std::ldexp(16, depth - 8);
  const double gain = is_full ? 1 : white / std::ldexp(235 - 16, depth - 8);
  const auto width = static_cast<std::size_t>(frame.width);
  Raster raster(width, static_cast<unsigned>(frame.height), false, depth == 16 && is_full ? 0 : white, options);
  std::array<const std::uint8_t*, 4> planes{frame.data[0], frame.data[1], frame.data[2], frame.data[3]};
  std::vector<std::uint16_t> row(width);
  std::vector<double> luma(width);
  const auto read_line = FFMPEG(av_read_image_line);
  for (int y = 0; y < frame.height; ++y) {
    read_line(row.data(), planes.data(), frame.linesize, &form, 0, y, 0, frame.width, 0);
    std::ranges::transform(row, luma.begin(), [&](double value) { return (value - low) * gain; });
    raster.add(std::span(luma), 1);
  }
  return raster.take();
}

template <typename Sample>
StoredImage read_rgb(const AVFrame& frame, const AVPixFmtDescriptor& form, const ReadOptions& options) {
  constexpr bool kIsDeep = sizeof(Sample) == 2;
  const auto width = static_cast<std::size_t>(frame.width);
  const auto height = static_cast<std::size_t>(frame.height);
  Raster raster(width, height, true, !kIsDeep ? UINT8_MAX : form.comp[0].depth < 16 ? UINT16_MAX : 0, options);
  const FfmpegPointer<SwsContext> scaler(
      FFMPEG(sws_getContext)(frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), frame.width,
                             frame.height, kIsDeep ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA,
                             SWS_BILINEAR | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP | SWS_ACCURATE_RND | SWS_BITEXACT,
                             nullptr, nullptr, nullptr));
  if (!scaler) throw std::runtime_error(fmt::format("pixels in the format {} are not read", form.name));
  if ((form.flags & AV_PIX_FMT_FLAG_RGB) == 0 && form.nb_components >= 3) {
    const int* matrix = FFMPEG(sws_getCoefficients)(frame.colorspace);
    FFMPEG(sws_setColorspaceDetails)
    (scaler.get(), matrix, has_full_range(frame, form) ? 1 : 0, matrix, 1, 0, 1 << 16, 1 << 16);
  }
  const std::size_t pitch = (4 * width + 127) / 64 * 64;  // libswscale writes whole vectors
  std::vector<Sample> rgb(pitch * height);
  const std::array<std::uint8_t*, 4> planes{reinterpret_cast<std::uint8_t*>(rgb.data())};
  const std::array<int, 4> pitches{static_cast<int>(pitch * sizeof(Sample))};
  FFMPEG(sws_scale)(scaler.get(), frame.data, frame.linesize, 0, frame.height, planes.data(), pitches.data());
  for (std::size_t y = 0; y < height; ++y) raster.add(std::span(&rgb[y * pitch], 4 * width), 4);
  StoredImage image = raster.take();
  if (form.nb_components < 3) merge_equal_planes(image);
  return image;
}

StoredImage read_pixels(const AVFrame& frame, const ReadOptions& options) {
  const AVPixFmtDescriptor& form = *FFMPEG(av_pix_fmt_desc_get)(static_cast<AVPixelFormat>(frame.format));
  if (form.comp[0].depth > 16 || (form.flags & AV_PIX_FMT_FLAG_FLOAT) != 0) {
    throw std::runtime_error("floating-point pixels are read from TIFF files only");
  }
  const bool has_luma =
      (form.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_ALPHA)) ==
      0;
  if (has_luma && (!options.colour || form.nb_components < 3)) return read_luma(frame, form, options);
  return form.comp[0].depth > 8 ? read_rgb<std::uint16_t>(frame, form, options)
                                : read_rgb<std::uint8_t>(frame, form, options);
}

}  // namespace

StoredImage read_frame(const AVFrame& frame, const ReadOptions& options) {
  StoredImage image = read_pixels(frame, options);
  image.first_field = first_field(frame);
  return image;
}

}  // namespace twistor
