#include <webp/decode.h>
#include <webp/demux.h>

#include <memory>

#include "image/decoders.hpp"

namespace twistor {

// A still picture is an animation of one frame.
Decoder open_webp(Source& source) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(source.rest.data());
  const WebPData data{bytes, 8 + (bytes[4] | bytes[5] << 8 | bytes[6] << 16 | std::size_t{bytes[7]} << 24)};
  if (data.size > source.rest.size()) throw std::runtime_error(kTruncated);
  source.rest.remove_prefix(data.size);

  WebPBitstreamFeatures form{};
  if (WebPGetFeatures(bytes, data.size, &form) != VP8_STATUS_OK)
    throw std::runtime_error("bad WebP: its header is damaged");
  const auto width = static_cast<std::size_t>(form.width);
  const auto height = static_cast<std::size_t>(form.height);
  check_image_size(width, height, source.options);
  const std::shared_ptr<WebPAnimDecoder> webp(WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
  if (!webp) throw std::runtime_error("bad WebP: its chunks are damaged");
  int orientation = 1;
  if (WebPChunkIterator exif{}; WebPDemuxGetChunk(WebPAnimDecoderGetDemuxer(webp.get()), "EXIF", 1, &exif) != 0) {
    orientation = exif_orientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
    WebPDemuxReleaseChunkIterator(&exif);
  }

  return [=, &source]() -> std::optional<StoredImage> {
    if (WebPAnimDecoderHasMoreFrames(webp.get()) == 0) return std::nullopt;
    std::uint8_t* rgba = nullptr;
    if (int time = 0; WebPAnimDecoderGetNext(webp.get(), &rgba, &time) == 0) {
      throw std::runtime_error("bad WebP: its pixels are damaged");
    }
    Raster raster(width, height, true, UINT8_MAX, source.options);
    raster.add(std::span(rgba, 4 * width * height), 4);
    StoredImage image = raster.take();
    image.orientation = orientation;
    image.is_lossy = form.format == 1;  // 2 is lossless
    return image;
  };
}

}  // namespace twistor
