#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cli/engine.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "files/npy.hpp"
#include "image/image_file.hpp"
#include "programs/phase/phase.hpp"

namespace twistor::cli {
namespace {

constexpr double kTurnRadians = 2 * std::numbers::pi;

// Hue follows the phase, so that its wrapping shows no edge. Pixels outside the mask are dim.
Canvas draw_phases(const phase::Result& result, int width, int height) {
  Canvas canvas(width, height);
  for (int n = 0; n < width * height; ++n) {
    const auto pixel = static_cast<std::size_t>(n);
    const auto primary = [&](double turns) {
      const double wave = 1 + std::cos(kTurnRadians * (result.phases[pixel] / 65536.0 - turns));
      return static_cast<std::uint8_t>(wave * (result.mask[pixel] != 0 ? 127 : 20));
    };
    canvas.draw_pixel(n % width, n / width, {primary(0), primary(1.0 / 3), primary(2.0 / 3)});
  }
  return canvas;
}

class PhaseCommand : public Subcommand {
 public:
  explicit PhaseCommand(Arguments& arguments) : engine_(declare(arguments)) {}

  void run() override {
    if (files_.size() < phase::kMinFrames || files_.size() > phase::kMaxFrames) {
      throw UsageError(
          fmt::format("name {} to {} frames, not {}", phase::kMinFrames, phase::kMaxFrames, files_.size()));
    }
    engine_.check({kStandardStream, output_, mask_, drawing_}, files_);
    read_frames();
    job_.tolerance = static_cast<std::uint32_t>(tolerance_ / kTurnRadians * 0x1p32);

    Stats stats;
    const phase::Result result = engine_.compute_job("phase", stats, job_, phase::golden_phases, phase::device_phases);
    if (result.status == phase::Status::kSingular) {
      throw std::runtime_error("no phase can be fitted: the frames have no fringes, or too few different shifts");
    }
    if (result.status == phase::Status::kUnconverged) {
      throw std::runtime_error(fmt::format("the shifts did not converge in {} iterations", result.iterations));
    }
    stats.facts = {{"frames", std::ssize(files_)},
                   {"pixels", std::ssize(result.mask)},
                   {"pixels_with_fringes", std::ranges::count(result.mask, 1)},
                   {"least_range", result.least_range},
                   {"iterations", result.iterations}};
    engine_.finish(outputs(result), stats_json(engine_.described(std::move(stats))));
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.paths({"FRAME", "", "3 to 16 images of one size, up to 2048x2048"}, files_);
    arguments.path({"-o,--output", "FILE", "Write the phase in radians, as NumPy's .npy"}, output_).required();
    arguments.path({"--draw", "FILE", "Draw the phase as a PNG"}, drawing_);
    arguments.path({"--mask", "FILE", "Write a PNG that is white where a pixel counted in the shifts"}, mask_);
    arguments.integer({"--least-range", "N", "Grey levels that such a pixel spans; chosen if not given"},
                      job_.least_range, 1, 255);
    arguments.real({"--tolerance", "X", "Stop when no shift moves by more, in radians"}, tolerance_, 1e-6, 1);
    arguments.integer({"--iterations", "N", "Fail after this many"}, job_.iteration_limit, 1, 10000);
    return arguments;
  }

  void read_frames() {
    for (const auto& file : files_) {
      const Image& frame = job_.frames.emplace_back(read_image(file));
      const Image& first = job_.frames.front();
      const std::string size = fmt::format("{}: the frame is {}x{}", input_name(file), frame.width, frame.height);
      if (std::max(frame.width, frame.height) > phase::kMaxSide) {
        throw std::runtime_error(fmt::format("{0}, over the limit of {1}x{1}", size, phase::kMaxSide));
      }
      if (frame.width != first.width || frame.height != first.height) {
        throw std::runtime_error(fmt::format("{}, but the first is {}x{}", size, first.width, first.height));
      }
    }
  }

  [[nodiscard]] std::vector<OutputFile> outputs(const phase::Result& result) const {
    std::string shifts;
    for (const std::uint32_t shift : result.shifts) shifts += fmt::format("{:.4f}\n", shift * kTurnRadians / 0x1p32);
    std::vector<float> radians(result.phases.size());
    std::ranges::transform(result.phases, radians.begin(),
                           [](int turns) { return static_cast<float>(turns * kTurnRadians / 65536); });
    Image mask{job_.frames.front().width, job_.frames.front().height, result.mask};
    for (std::uint8_t& pixel : mask.pixels) pixel = pixel != 0 ? 255 : 0;

    const std::vector shape{static_cast<std::size_t>(mask.height), static_cast<std::size_t>(mask.width)};
    std::vector<OutputFile> files{{kStandardStream, shifts}, {output_, encode_npy(shape, radians)}};
    if (!mask_.empty()) files.push_back({mask_, encode_png(mask)});
    if (!drawing_.empty()) files.push_back({drawing_, encode_png(draw_phases(result, mask.width, mask.height))});
    return files;
  }

  std::vector<std::filesystem::path> files_;
  std::filesystem::path output_;
  std::filesystem::path drawing_;
  std::filesystem::path mask_;
  double tolerance_ = 1e-4;
  phase::Job job_;
  Engine engine_;
};

const Registration<PhaseCommand> kPhase("phase", "Find the phase of fringes, from frames with unknown shifts");

}  // namespace
}  // namespace twistor::cli
