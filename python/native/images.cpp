// Arrays take the way of files to their black and white, so both give the same results.
#include <span>

#include "files/output.hpp"
#include "image/image_file.hpp"
#include "image/stored_image.hpp"
#include "native.hpp"

namespace twistor::python {
namespace {

constexpr int kAnySide = 1 << 20;  // each program has its own limit

using GivenLevels = std::optional<std::pair<double, double>>;

std::optional<Levels> to_levels(const GivenLevels& given) {
  return given ? std::optional(Levels{given->first, given->second}) : std::nullopt;
}

template <typename Sample>
StoredImage stored(const Array<Sample>& samples, bool is_wide, bool keeps_colour) {
  const auto [height, width, channels] = std::array{samples.shape(0), samples.shape(1), samples.shape(2)};
  const py::gil_scoped_release released;
  Raster raster(static_cast<std::uint64_t>(width), static_cast<std::uint64_t>(height), channels >= 3,
                sizeof(Sample) == 1 ? UINT8_MAX : 0, {.max_side = kAnySide, .colour = keeps_colour});
  raster.add(std::span(samples.data(), static_cast<std::size_t>(samples.size())), static_cast<std::size_t>(channels));
  return raster.take(is_wide);
}

StoredImage stored(const py::array& array, bool keeps_colour) {
  const bool is_bytes = array.dtype().kind() == 'u' && array.itemsize() == 1;
  const bool is_wide = array.itemsize() > 2;
  return is_bytes ? stored<std::uint8_t>(array, is_wide, keeps_colour) : stored<float>(array, is_wide, keeps_colour);
}

// With the note on the levels. Features are found in grey.
std::pair<std::vector<Image>, std::string> planes_of(const py::array& array, const GivenLevels& given,
                                                     bool for_features) {
  const StoredImage image = stored(array, !for_features);
  const py::gil_scoped_release released;
  std::string note;
  const auto keep = [&](const std::string& line) { note = line; };
  std::vector<Image> planes =
      to_planes(image, {.levels = to_levels(given), .for_features = for_features, .note = keep});
  return {std::move(planes), note};
}

// Its results do not depend on the levels, so there is nothing to note.
std::vector<DeepImage> measurement_of(const std::vector<py::array>& arrays, const GivenLevels& given) {
  std::vector<StoredImage> images = transformed(arrays, [](const py::array& each) { return stored(each, false); });
  const py::gil_scoped_release released;
  return to_measurement(std::move(images), {.levels = to_levels(given)});
}

}  // namespace

Image to_image(const Array<std::uint8_t>& grey) {
  return {static_cast<int>(grey.shape(1)), static_cast<int>(grey.shape(0)), to_vector(grey)};
}

void bind_images(py::module_& module) {
  py::class_<Image>(module, "Image").def(py::init<>()).def(py::init(&to_image)).def("array", [](const Image& image) {
    return to_array(image.pixels).reshape({image.height, image.width});
  });
  const py::class_<DeepImage> deep(module, "DeepImage");

  module.def("planes", planes_of).def("measurement", measurement_of);
  module.def("read_image", [](const std::string& path) {
    std::string note;
    const auto read = [&] {
      const py::gil_scoped_release released;
      return read_image(
          path, {.for_features = true, .max_side = kAnySide, .note = [&](const std::string& line) { note = line; }});
    };
    Image image = read();
    return std::pair(std::move(image), py::bytes(note));  // it quotes the path, which need not be UTF-8
  });
  module.def("write_png", [](const std::string& path, const Image& image) { write_file(path, encode_png(image)); });
}

}  // namespace twistor::python
