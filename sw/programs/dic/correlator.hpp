// The work on pixels, which either a device or the golden model does. The host only decides what to ask for.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "driver/twistor_dic_layout.h"
#include "isa/transformed.hpp"
#include "programs/dic/dic.hpp"
#include "programs/sift/sift.hpp"

namespace twistor::dic {

inline constexpr int kOne = TWISTOR_DIC_ONE;
inline constexpr int kMaxSearchColumns = TWISTOR_DIC_MAX_SEARCH_COLUMNS;
inline constexpr int kIterationLimit = 20;
inline constexpr int kGradientMargin = 2;  // pixels of the reference that a fit needs around its subset
static_assert(kMaxSubset == TWISTOR_DIC_MAX_SUBSET && 2 * kMaxRange < kMaxSearchColumns);

// An image at the levels that the arithmetic takes. Correlation does not depend on them, so each image fills the range.
struct Frame {
  explicit Frame(const DeepImage& image);

  Image bytes;                        // for the search and for SIFT; the rarest levels at both ends are clipped
  std::vector<std::int16_t> samples;  // for the fits
};

// A square of the reference.
struct Subset {
  std::int32_t x = 0;  // its centre
  std::int32_t y = 0;
  std::int32_t half = 0;  // it reaches this far from there
};

struct Shift {
  std::int32_t dx = 0;
  std::int32_t dy = 0;

  bool operator==(const Shift&) const = default;
};

// Seeks the whole-pixel shift with the least zero-mean sum of squared differences. No shift may leave the image.
struct Search {
  Subset subset;
  Shift least;
  Shift most;
  bool in_reference = false;  // and not in the target
};

using Warp = std::array<std::int32_t, 6>;  // u, 1 + ux, uy, v, vx, 1 + vy; / kOne

// Where Gauss-Newton starts. This and Fit lie in memory as the records of asm/dic/interface.inc do.
struct Start {
  Subset subset;
  Shift shift;  // the warp's u and v count from here
  std::int32_t iteration_limit = kIterationLimit;
  Warp warp{0, kOne, 0, 0, 0, kOne};
};

enum class Outcome : std::int32_t {
  Featureless = TWISTOR_DIC_FEATURELESS,
  OutOfView = TWISTOR_DIC_OUT_OF_VIEW,
  Unsettled = TWISTOR_DIC_UNSETTLED,
  Converged = TWISTOR_DIC_CONVERGED,
};

struct Fit {
  Warp warp{};
  Outcome outcome = Outcome::Featureless;
  std::int32_t iterations = 0;
  std::int32_t correlation = 0;  // / 32768, before the last step

  // The reference's texture, from which the host tells how well it fixes the warp.
  std::int32_t scale = 0;                 // the variance and the Hessian are times the square of the pixels, / 2^scale
  std::int32_t variance = 0;              // of its samples
  std::array<Warp, 2> inverse_hessian{};  // the rows of u and v, times 2^40; gradients are per 2^bit_width(half) pixels

  bool operator==(const Fit&) const = default;
};

namespace golden {
class Spline;
}

// For one pair of frames, which must outlive it.
class Correlator {
 public:
  Correlator(Session& session, const Frame& reference, const Frame& target);

  std::vector<Shift> search(const std::vector<Search>& searches);
  std::vector<Fit> fit(const std::vector<Start>& starts);

 private:
  template <typename Result, typename Task>
  std::vector<Result> run_tasks(const std::vector<Task>& tasks, const std::string& count);

  Session* session_;
  const Frame* reference_;
  const Frame* target_;
  std::shared_ptr<golden::Spline> golden_spline_;
  // These stay on a device from one run to the next, and so does the target's spline.
  Buffer reference_bytes_;
  Buffer target_bytes_;
  Arguments images_;
};

}  // namespace twistor::dic
