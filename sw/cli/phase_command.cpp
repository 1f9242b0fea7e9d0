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

// Hue follows the phase, so that its wrapping shows no edge. Pixels outside the mask are dim.
Canvas draw_phases(const phase::Result& result, int width, int height) {
  Canvas canvas(width, height);
  for (int n = 0; n < width * height; ++n) {
    const auto pixel = static_cast<std::size_t>(n);
    const auto primary = [&](double turns) {
      const double wave = 1 + std::cos(2 * std::numbers::pi * (result.phases[pixel] / 65536.0 - turns));
      return static_cast<std::uint8_t>(wave * (result.mask[pixel] != 0 ? 127 : 20));
    };
    canvas.draw_pixel(n % width, n / width, {primary(0), primary(1.0 / 3), primary(2.0 / 3)});
  }
  return canvas;
}

class PhaseCommand {
 public:
  explicit PhaseCommand(Arguments& arguments) : engine_(declare(arguments)) {}

  void run() {
    engine_.check_files({{kStandardStream, ""},
                         {output_, ".npy"},
                         {modulation_, ".npy"},
                         {regions_, ".npy"},
                         {mask_, ".png"},
                         {drawing_, ".png"}},
                        files_);
    job_.frames = read_measurement(files_, reading_);
    if (files_.size() == job_.frames.size()) std::ranges::transform(files_, std::back_inserter(job_.names), input_name);
    check(job_);
    // Halfway between two 8-bit levels.
    if (least_range_ != 0) job_.least_range = 257 * least_range_ - 128;

    Stats stats;
    const phase::Result result = engine_.compute_job("phase", stats, job_, phase::golden_phases, phase::device_phases);
    require_good(job_, result);
    stats.facts = {{"frames", std::ssize(job_.frames)},
                   {"pixels", std::ssize(result.mask)},
                   {"pixels_with_fringes", std::ranges::count(result.mask, 1)},
                   {"least_range", (result.least_range + 256) / 257},
                   {"iterations", result.iterations}};
    engine_.finish(outputs(result), stats_json(engine_.described(std::move(stats))));
  }

 private:
  Arguments& declare(Arguments& arguments) {
    const auto read_shifts = [this](const std::string& text) {
      for (const std::string_view shift : split(text, ',')) job_.shifts.push_back(parse_real(shift, -1e6, 1e6));
    };
    arguments.paths({"FRAME", "", "3 to 16 images of one size, or a file that holds them"}, files_).required();
    arguments.path({"-o,--output", "FILE", "Write the phase in radians, as NumPy's .npy"}, output_).required();
    const Option shifts =
        arguments.once({"--shifts", "A,B,...", "The frames' shifts in radians; found if not given"}, read_shifts);
    const Option unwrap =
        arguments.flag("--unwrap", unwraps_, "Add whole turns to the phase; NaN where they cannot be known");
    arguments
        .path({"--regions", "FILE", "Unwrap each separate region by itself, and write their numbers as .npy"}, regions_)
        .needs(unwrap);
    arguments.path({"--modulation", "FILE", "Write the fringes' amplitude in the frames' levels, as .npy"},
                   modulation_);
    arguments.path({"--draw", "FILE", "Draw the wrapped phase as a PNG"}, drawing_);
    arguments.path({"--mask", "FILE", "Write a PNG that is white where a pixel has fringes"}, mask_);
    arguments.integer({"--least-range", "N", "Grey levels of 255 that such a pixel spans; chosen if not given"},
                      least_range_, 1, 255);
    arguments.real({"--tolerance", "X", "Stop when no shift moves by more, in radians"}, job_.tolerance, 1e-6, 1)
        .excludes(shifts);
    arguments.integer({"--iterations", "N", "Fail after this many"}, job_.iteration_limit, 1, 10000);
    arguments.levels(reading_);
    return arguments;
  }

  [[nodiscard]] phase::Unwrapped unwrapped(const phase::Result& result) const {
    phase::Unwrapped phases = unwrap(result, job_.frames.front().width, !regions_.empty());
    if (phases.region_count > 1 && regions_.empty()) {
      say(
          fmt::format("twistor: the fringes lie in {} separate regions, between which the whole turns cannot be known: "
                      "all but the largest are NaN (--regions keeps them)",
                      phases.region_count));
    }
    if (phases.breaks > 0)
      say(fmt::format("twistor: the unwrapped phase still jumps between {} pairs of neighbours", phases.breaks));
    return phases;
  }

  [[nodiscard]] std::vector<OutputFile> outputs(const phase::Result& result) const {
    const DeepImage& first = job_.frames.front();
    const std::vector shape{static_cast<std::size_t>(first.height), static_cast<std::size_t>(first.width)};
    std::string shifts;
    for (const double shift : shift_radians(job_, result)) shifts += fmt::format("{:.4f}\n", shift);

    std::vector<OutputFile> files;
    files.push_back({kStandardStream, shifts});
    const phase::Unwrapped phases = unwraps_ ? unwrapped(result) : phase::Unwrapped{phase_radians(result)};
    files.push_back({output_, encode_npy(shape, phases.radians)});
    if (!regions_.empty())
      files.push_back({regions_, encode_npy("<u4", shape, std::as_bytes(std::span(phases.regions)))});
    if (!modulation_.empty()) files.push_back({modulation_, encode_npy(shape, modulation_levels(result, first.span))});
    if (!mask_.empty()) {
      Image mask{first.width, first.height, result.mask};
      for (std::uint8_t& pixel : mask.pixels) pixel = pixel != 0 ? 255 : 0;
      files.push_back({mask_, encode_png(mask)});
    }
    if (!drawing_.empty()) files.push_back({drawing_, encode_png(draw_phases(result, first.width, first.height))});
    return files;
  }

  std::vector<std::filesystem::path> files_;
  std::filesystem::path output_;
  std::filesystem::path modulation_;
  std::filesystem::path regions_;
  std::filesystem::path drawing_;
  std::filesystem::path mask_;
  bool unwraps_ = false;
  int least_range_ = 0;
  phase::Job job_;
  ReadOptions reading_{.as_shown = true};
  Engine engine_;
};

const Registration<PhaseCommand> kPhase("phase", "Find the phase of fringes, from frames with known or unknown shifts");

}  // namespace
}  // namespace twistor::cli
