#include "programs/dic/dic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "programs/dic/tracker.hpp"

namespace twistor::dic {
namespace {

template <typename Picture>
void check_size(const Picture& image, const DeepImage& reference, const std::string& name) {
  if (image.width != reference.width || image.height != reference.height) {
    throw std::invalid_argument(fmt::format("{} is {}x{}, but the reference is {}x{}", name, image.width, image.height,
                                            reference.width, reference.height));
  }
  if (std::ssize(image.pixels) != std::int64_t{image.width} * image.height)
    throw std::invalid_argument(name + " does not have as many pixels as its size says");
}

bool has_point_in_mask(const Job& job) {
  const std::vector<int> columns = grid(job, job.mask.width);
  return std::ranges::any_of(grid(job, job.mask.height), [&](int y) {
    return std::ranges::any_of(columns, [&](int x) { return job.mask.pixels.begin()[y * job.mask.width + x] != 0; });
  });
}

}  // namespace

std::vector<int> grid(const Job& job, int side) {
  const int margin = job.subset / 2 + kGradientMargin;
  std::vector<int> centres;
  for (int centre = 0; centre + margin < side; centre += job.step) {
    if (centre >= margin) centres.push_back(centre);
  }
  return centres;
}

void check(const Job& job) {
  const DeepImage& reference = job.reference;
  check_range("the subset's side", job.subset, kMinSubset, kMaxSubset);
  if (job.subset % 2 == 0) throw std::invalid_argument("the subset's side must be odd");
  check_range("the step", job.step, 1, sift::kMaxImageSide);
  check_range("the range", job.range, 0, kMaxRange);
  check_range("the largest shift", job.max_shift, 0, sift::kMaxImageSide);
  check_range("the strain's radius", job.strain_radius, 0, sift::kMaxImageSide);
  check_range("the reference's longer side", std::max(reference.width, reference.height), 1, sift::kMaxImageSide);
  check_size(reference, reference, "the reference");
  if (job.targets.empty()) throw std::invalid_argument("there is no target");
  for (std::size_t n = 0; n < job.targets.size(); ++n) {
    const std::string name = job.targets.size() == 1 ? "the target" : fmt::format("target {}", n + 1);
    check_size(job.targets[n], reference, name);
    if (const double aspect = job.targets[n].pixel_aspect; std::abs(aspect / reference.pixel_aspect - 1) > 1e-3) {
      throw std::invalid_argument(
          fmt::format("the pixels of {} are {:.4g} times as wide as high, but the reference's {:.4g}", name, aspect,
                      reference.pixel_aspect));
    }
  }
  if (grid(job, std::min(reference.width, reference.height)).empty()) {
    throw std::invalid_argument(fmt::format("no subset of side {} fits {}x{} pixels at a multiple of {}", job.subset,
                                            reference.width, reference.height, job.step));
  }
  if (job.mask.pixels.empty()) return;
  check_size(job.mask, reference, "the mask");
  if (!has_point_in_mask(job)) throw std::invalid_argument("the mask is black at every point of the grid");
}

std::vector<Field> measure(Session& session, const Job& job) {
  check(job);
  const Frame reference(job.reference);
  FeatureGuesses features(session, reference.bytes);
  std::vector<Field> fields;
  for (const DeepImage& image : job.targets) {
    const Frame target(image);
    Correlator correlator(session, reference, target);
    fields.push_back(Tracker(correlator, job, target.bytes, features).track(fields.empty() ? Field{} : fields.back()));
    add_strain(job, fields.back());
  }
  return fields;
}

}  // namespace twistor::dic
