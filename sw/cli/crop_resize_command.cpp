#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/engine.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "files/npy.hpp"
#include "image/image_file.hpp"
#include "programs/crop_resize/crop_resize.hpp"

namespace twistor::cli {
namespace {

using crop_resize::Crops;
using crop_resize::kGreyLevel;

struct TypedBox {
  std::array<double, 4> numbers{};
  std::size_t image = 0;
};

TypedBox parse_box(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() != 4 && parts.size() != 5) {
    throw std::invalid_argument(fmt::format("\"{}\" is not four numbers, or five with an image's number", text));
  }
  TypedBox box;
  for (std::size_t n = 0; n < box.numbers.size(); ++n) box.numbers.at(n) = parse_real(parts[n], -1e9, 1e9);
  if (parts.size() == 5) box.image = static_cast<std::size_t>(parse_integer(parts[4], 0, INT32_MAX));
  return box;
}

class CropResizeCommand {
 public:
  explicit CropResizeCommand(Arguments& arguments) : engine_(declare(arguments)) {}

  void run() {
    const std::string kind = output_ == kStandardStream ? ".txt" : output_.extension().string();
    if (kind != ".png" && kind != ".pgm" && kind != ".npy" && kind != ".txt") {
      throw UsageError(fmt::format("{} is not a .png, .pgm, .npy or .txt file", output_.string()));
    }
    engine_.check_files({{output_, ".png .pgm .npy .txt"}}, files_);
    complete_job();
    if (kind == ".pgm" && channels() != 1) throw UsageError("a PGM has no colour: write a .png or .npy file");

    Stats stats;
    const Crops crops =
        engine_.compute_job("crop-resize", stats, job_, crop_resize::golden_crops, crop_resize::device_crops);
    stats.facts = {{"boxes", std::ssize(boxes_)}, {"samples", std::ssize(crops)}};
    engine_.finish({{output_, encoded(crops, kind)}}, stats_json(engine_.described(std::move(stats))));
  }

 private:
  Arguments& declare(Arguments& arguments) {
    const auto read_box = [this](const std::string& text) { boxes_.push_back(parse_box(text)); };
    const auto read_size = [this](const std::string& text) {
      const std::vector<std::string_view> sides = split(text, 'x');
      if (sides.size() != 2) throw std::invalid_argument(fmt::format("\"{}\" is not like 64x48", text));
      job_.width = static_cast<int>(parse_integer(sides[0], 1, kMaxFileImageSide));
      job_.height = static_cast<int>(parse_integer(sides[1], 1, kMaxFileImageSide));
    };
    arguments.paths({"IMAGE", "", "Grey or colour, as a viewer shows it"}, files_).required();
    arguments
        .repeated({"--box", "A,B,C,D[,IMAGE]", "A box, in the first image unless its number from 0 follows"}, read_box)
        .required();
    arguments.once({"--size", "WxH", "The size of every crop"}, read_size).required();
    arguments.path({"-o,--output", "FILE", "Write .png, .pgm, .npy or .txt, not text to standard output"}, output_);
    arguments.choice({"--box-mode", std::string(crop_resize::kBoxModeNames), "What A,B,C,D are"}, box_mode_);
    arguments.flag("--normalised", normalised_, "0 is the first pixel, and 1 the last");
    arguments.real({"--spatial-scale", "X", "Multiplies the boxes"}, spatial_scale_, 1e-6, 1e6);
    arguments.choice({"--sampling", std::string(crop_resize::kSamplingNames), "Where the samples lie in a box"},
                     sampling_);
    arguments.choice({"--method", "bilinear|nearest", "How a sample is taken"}, method_);
    arguments.real({"--extrapolation", "X", "The value outside the image"}, extrapolation_, 0, 255);
    arguments.levels(reading_);
    return arguments;
  }

  [[nodiscard]] std::size_t channels() const { return job_.images.front().size(); }

  void complete_job() {
    for (const auto& file : files_) add_image(job_, read_channels(file, reading_));
    const crop_resize::Notation notation = crop_resize::notation_named(box_mode_, normalised_, spatial_scale_);
    for (const TypedBox& box : boxes_) {
      if (box.image >= files_.size()) throw UsageError(fmt::format("--box: there is no image number {}", box.image));
      job_.boxes.push_back(make_box(box.numbers, notation, box.image, job_.images[box.image].front()));
    }
    for (std::size_t n = 0; n < files_.size(); ++n) {
      if (std::ranges::count(boxes_, n, &TypedBox::image) == 0) {
        throw UsageError(fmt::format("no box is in {}: end a --box with \",{}\"", files_[n].string(), n));
      }
    }
    job_.sampling = crop_resize::sampling_named(sampling_);
    job_.nearest = method_ == "nearest";
    job_.extrapolation = static_cast<std::uint16_t>(std::lround(extrapolation_ * kGreyLevel));
  }

  [[nodiscard]] std::string encoded(const Crops& crops, const std::string& kind) const {
    const auto width = static_cast<std::size_t>(job_.width);
    const auto height = static_cast<std::size_t>(job_.height);
    if (kind == ".png" || kind == ".pgm") return picture(crops, kind);
    const std::vector<float> values = crop_resize::grey_levels(crops);
    if (kind == ".npy") return encode_npy({boxes_.size(), channels(), height, width}, values);
    std::string text;
    for (std::size_t n = 0; n < values.size(); ++n) {
      if (n != 0 && n % (width * height) == 0) text += '\n';
      text += fmt::format("{:.6g}{}", values[n], (n + 1) % width == 0 ? '\n' : ' ');
    }
    return text;
  }

  // The crops, one below the other.
  [[nodiscard]] std::string picture(const Crops& crops, const std::string& kind) const {
    Image samples{job_.width, job_.height * static_cast<int>(boxes_.size()), std::vector<std::uint8_t>(crops.size())};
    std::ranges::transform(crops, samples.pixels.begin(),
                           [](int sample) { return (sample + kGreyLevel / 2) / kGreyLevel; });
    if (channels() == 1) return kind == ".png" ? encode_png(samples) : pgm_for(output_, samples);
    Canvas canvas(samples.width, samples.height);
    const auto at = [&](int x, int y, int channel) {
      const std::ptrdiff_t row = (y / job_.height * 3 + channel) * std::ptrdiff_t{job_.height} + y % job_.height;
      return samples.pixels.begin()[row * job_.width + x];
    };
    for (int y = 0; y < samples.height; ++y) {
      for (int x = 0; x < samples.width; ++x) canvas.draw_pixel(x, y, {at(x, y, 0), at(x, y, 1), at(x, y, 2)});
    }
    return encode_png(canvas);
  }

  std::vector<std::filesystem::path> files_;
  std::filesystem::path output_ = kStandardStream;
  std::vector<TypedBox> boxes_;
  std::string box_mode_ = "corners-xy";
  std::string sampling_ = "align";
  std::string method_ = "bilinear";
  double extrapolation_ = 0;
  bool normalised_ = false;
  double spatial_scale_ = 1;
  crop_resize::Job job_;
  ReadOptions reading_{.as_shown = true};
  Engine engine_;
};

const Registration<CropResizeCommand> kCropResize("crop-resize", "Crop boxes from images, and resize them");

}  // namespace
}  // namespace twistor::cli
