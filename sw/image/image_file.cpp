#include "image/image_file.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "image/frames.hpp"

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

std::vector<Image> read_channels(const std::filesystem::path& path, const ReadOptions& options) {
  return FrameReader(path, options).only_channels();
}

Image read_mask(const std::filesystem::path& path, const ReadOptions& options) {
  return FrameReader(path, options).only_mask();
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
  const ChosenLevels chosen =
      options.levels ? ChosenLevels{std::vector(stored.size(), *options.levels)} : choose_levels(stored);
  if (!chosen.note.empty()) options.note(chosen.note);
  std::vector<DeepImage> images;
  for (std::size_t n = 0; n < stored.size(); ++n) {
    images.push_back(to_deep(stored[n], chosen.levels[n]));
    stored[n] = {};
  }
  return images;
}

}  // namespace twistor
