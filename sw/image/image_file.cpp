#include "image/image_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "image/frames.hpp"
#include "image/stored_image.hpp"

namespace twistor {
namespace {

// All of a measurement is in memory at once, and a film would not fit.
constexpr std::size_t kMaxMeasurementMegapixels = 512;

}  // namespace

Image read_image(const std::filesystem::path& path, const ReadOptions& options) {
  return FrameReader(path, options).only_image();
}

Image decode_image(std::string_view bytes, const ReadOptions& options) {
  return FrameReader(InputStream::of_bytes(bytes), "", options).only_image();
}

std::vector<Image> read_channels(const std::filesystem::path& path, ReadOptions options) {
  options.colour = true;
  FrameReader reader(path, std::move(options));
  return reader.levelled(reader.only_stored());
}

Image read_mask(const std::filesystem::path& path, ReadOptions options) {
  options.colour = options.ignores_alpha = true;
  const StoredImage image = FrameReader(path, std::move(options)).only_stored();
  float black = 0;
  for (const std::vector<float>& plane : image.planes) {
    if (image.is_lossy) black = std::max(black, std::ranges::max(plane) / 2);
  }
  Image mask{image.width, image.height, std::vector<std::uint8_t>(image.planes.front().size())};
  for (const std::vector<float>& plane : image.planes) {
    for (std::size_t n = 0; n < plane.size(); ++n) {
      if (std::abs(plane[n]) > black) mask.pixels[n] = UINT8_MAX;
    }
  }
  return mask;
}

std::vector<DeepImage> read_measurement(const std::vector<std::filesystem::path>& paths, const ReadOptions& options) {
  std::vector<StoredImage> stored;
  std::size_t pixels = 0;
  for (const std::filesystem::path& path : paths) {
    FrameReader reader(path, options);
    while (std::optional<StoredImage> image = reader.next_stored()) {
      pixels += stored.emplace_back(std::move(*image)).planes.front().size();
      if (pixels > kMaxMeasurementMegapixels * 1000000) {
        throw std::runtime_error(fmt::format("{}: the images of one measurement are limited to {} megapixels in all",
                                             input_name(path), kMaxMeasurementMegapixels));
      }
    }
  }
  return to_measurement(std::move(stored), options);
}

}  // namespace twistor
