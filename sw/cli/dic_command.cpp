#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/engine.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "image/image_file.hpp"
#include "programs/dic/dic.hpp"

namespace twistor::cli {
namespace {

struct Displacement {
  int x;
  int y;
  double u;
  double v;
  double zncc;
  bool converged;
};

std::vector<Displacement> displacements(const dic::Job& job, const std::vector<dic::Fit>& fits) {
  std::vector<Displacement> field;
  for (const int y : grid(job, job.reference.height)) {
    for (const int x : grid(job, job.reference.width)) {
      const dic::Fit& fit = fits.at(field.size());
      field.push_back({x, y, fit.warp[0] / double{dic::kOne}, fit.warp[3] / double{dic::kOne},
                       std::clamp(fit.correlation / 32768.0, -1.0, 1.0), fit.converged != 0});
    }
  }
  return field;
}

// Lines are scaled so that a median one is most of a step long. A red ring marks a subset that did not converge.
Canvas draw_field(const dic::Job& job, const std::vector<Displacement>& field) {
  constexpr Colour kYellow{255, 220, 0};
  constexpr Colour kRed{255, 40, 40};
  std::vector<double> lengths(field.size());
  std::ranges::transform(field, lengths.begin(), [](const Displacement& each) { return std::hypot(each.u, each.v); });
  std::ranges::sort(lengths);
  const double scale = 0.6 * job.step / std::max(lengths[lengths.size() / 2], 0.05);

  Image dimmed = job.reference;
  for (std::uint8_t& pixel : dimmed.pixels) pixel /= 2;
  Canvas canvas(dimmed.width, dimmed.height);
  canvas.draw_image(dimmed, 0, 0);
  for (const Displacement& each : field) {
    const Point centre{static_cast<double>(each.x), static_cast<double>(each.y)};
    canvas.draw_circle(centre, each.converged ? 1 : 3, each.converged ? kYellow : kRed);
    if (each.converged) canvas.draw_line(centre, {centre.x + scale * each.u, centre.y + scale * each.v}, kYellow);
  }
  return canvas;
}

class DicCommand : public Subcommand {
 public:
  explicit DicCommand(Arguments& arguments) : engine_(declare(arguments)) {}

  void run() override {
    if (job_.subset % 2 == 0) throw UsageError("--subset: the side must be odd");
    engine_.check({output_, drawing_}, {reference_, target_});
    read_images();

    Stats stats;
    const std::vector<dic::Fit> fits = engine_.compute_job("dic", stats, job_, dic::golden_fits, dic::device_fits);
    const std::vector<Displacement> field = displacements(job_, fits);
    std::string table = "x,y,u,v,zncc,converged\n";
    for (const Displacement& each : field) {
      table +=
          fmt::format("{},{},{:.4f},{:.4f},{:.4f},{:d}\n", each.x, each.y, each.u, each.v, each.zncc, each.converged);
    }
    std::int64_t iterations = 0;
    for (const dic::Fit& fit : fits) iterations += fit.iterations;
    stats.facts = {{"subsets", std::ssize(fits)},
                   {"converged", std::ranges::count(field, true, &Displacement::converged)},
                   {"iterations", iterations}};
    std::vector<OutputFile> files{{output_, table}};
    if (!drawing_.empty()) files.push_back({drawing_, encode_png(draw_field(job_, field))});
    engine_.finish(std::move(files), stats_json(engine_.described(std::move(stats))));
  }

 private:
  Arguments& declare(Arguments& arguments) {
    arguments.path({"REFERENCE", "", "The image before the deformation"}, reference_).required();
    arguments.path({"TARGET", "", "The image after it"}, target_).required();
    arguments.path({"-o,--output", "FILE", "Write the CSV here, not to standard output"}, output_);
    arguments.path({"--draw", "FILE", "Draw the field as a PNG"}, drawing_);
    arguments.integer({"--step", "N", "Subsets are centred at multiples of this"}, job_.step, 1, kMaxFileImageSide);
    arguments.integer({"--subset", "N", "A subset's side, odd"}, job_.subset, dic::kMinSubset, dic::kMaxSubset);
    arguments.integer({"--range", "N", "Pixels that the integer search goes each way"}, job_.range, 0, dic::kMaxRange);
    return arguments;
  }

  void read_images() {
    job_.reference = read_image(reference_);
    job_.target = read_image(target_);
    const int width = job_.reference.width;
    const int height = job_.reference.height;
    if (job_.target.width != width || job_.target.height != height) {
      throw std::runtime_error(fmt::format("{}: the image is {}x{}, but the reference is {}x{}", input_name(target_),
                                           job_.target.width, job_.target.height, width, height));
    }
    if (grid(job_, std::min(width, height)).empty()) {
      throw std::runtime_error(fmt::format("{}: no subset of side {} fits {}x{} pixels at a multiple of {}",
                                           input_name(reference_), job_.subset, width, height, job_.step));
    }
  }

  std::filesystem::path reference_;
  std::filesystem::path target_;
  std::filesystem::path output_ = kStandardStream;
  std::filesystem::path drawing_;
  dic::Job job_;
  Engine engine_;
};

const Registration<DicCommand> kDic("dic", "Measure displacements by digital image correlation");

}  // namespace
}  // namespace twistor::cli
