#include <webp/decode.h>
#include <webp/demux.h>

#include "image/decoders.hpp"

namespace twistor {
namespace {

// A still picture is an animation of one frame.
class WebpDecoder : public Decoder {
 public:
  explicit WebpDecoder(Source& source) : options_(source.options) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(source.rest.data());
    const std::size_t size = 8 + (bytes[4] | bytes[5] << 8 | bytes[6] << 16 | std::size_t{bytes[7]} << 24);
    if (size > source.rest.size()) throw std::runtime_error(kTruncated);
    source.rest.remove_prefix(size);

    if (WebPGetFeatures(bytes, size, &form_) != VP8_STATUS_OK)
      throw std::runtime_error("bad WebP: its header is damaged");
    check_image_size(static_cast<unsigned>(form_.width), static_cast<unsigned>(form_.height), options_);
    const WebPData data{bytes, size};
    webp_.reset(WebPAnimDecoderNew(&data, nullptr));
    if (!webp_) throw std::runtime_error("bad WebP: its chunks are damaged");
    if (WebPChunkIterator exif{}; WebPDemuxGetChunk(WebPAnimDecoderGetDemuxer(webp_.get()), "EXIF", 1, &exif) != 0) {
      orientation_ = exif_orientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
      WebPDemuxReleaseChunkIterator(&exif);
    }
  }

  std::optional<StoredImage> next() override {
    if (WebPAnimDecoderHasMoreFrames(webp_.get()) == 0) return std::nullopt;
    std::uint8_t* rgba = nullptr;
    if (int time = 0; WebPAnimDecoderGetNext(webp_.get(), &rgba, &time) == 0) {
      throw std::runtime_error("bad WebP: its pixels are damaged");
    }
    Raster raster(static_cast<unsigned>(form_.width), static_cast<unsigned>(form_.height), true, UINT8_MAX, options_);
    const std::size_t row = 4 * static_cast<std::size_t>(form_.width);
    for (int y = 0; y < form_.height; ++y, rgba += row) raster.set({y}, std::span(rgba, row), 4);
    StoredImage image = raster.take();
    image.orientation = orientation_;
    image.is_lossy = form_.format == 1;  // 2 is lossless
    return image;
  }

 private:
  ReadOptions options_;
  WebPBitstreamFeatures form_{};
  int orientation_ = 1;
  std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> webp_{nullptr, WebPAnimDecoderDelete};
};

}  // namespace

std::unique_ptr<Decoder> open_webp(Source& source) { return std::make_unique<WebpDecoder>(source); }

}  // namespace twistor
