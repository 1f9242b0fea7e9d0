#include "programs/dic/verifier.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

namespace twistor::dic {
namespace {

// Rivals are sought outside a match's own peak: in an inner ring, where the likeliest are, and in outer ones.
constexpr int kPeakRadius = 2;
constexpr int kInnerReach = 15;
constexpr int kNearReach = 31;
constexpr int kFarReach = 2 * kMaxSearchColumns - kInnerReach - 1;

// Smaller subsets have rivals by chance.
constexpr int kTellingHalf = 16;

// Whether a rival is too good to tell from the match. The odds of misfit grow with the noise's share of the variance,
// and must be 12 times the match's. Three times will do for a modest rival, if another subset confirms the match.
bool is_close(double rival, double match, bool is_confirmed) {
  constexpr double kSameButForSampling = 0.98;
  const auto odds = [](double zncc) { return (1 - zncc) / (1 + zncc); };
  return rival > kSameButForSampling || odds(rival) < (is_confirmed && rival < 0.9 ? 3 : 12) * odds(match);
}

bool is_turned(const Motion& motion) {
  constexpr double kRadians = 0.4;
  return std::abs(std::atan2(motion.vx - motion.uy, 2 + motion.ux + motion.vy)) > kRadians;
}

// Four rectangles lie round a square as the sails of a windmill do. They are cut into tiles that a search can take.
void add_ring(std::vector<std::pair<Shift, Shift>>& tiles, int hole, int reach) {
  const int rows = reach > kFarReach ? 256 : kMaxSearchColumns;
  for (const auto& [least, most] : {std::pair<Shift, Shift>{{hole + 1, -hole}, {reach, reach}},
                                    {{-reach, hole + 1}, {hole, reach}},
                                    {{-reach, -reach}, {-hole - 1, hole}},
                                    {{-hole, -reach}, {reach, -hole - 1}}}) {
    for (int dy = least.dy; dy <= most.dy; dy += rows) {
      for (int dx = least.dx; dx <= most.dx; dx += kMaxSearchColumns) {
        const Shift last{std::min(dx + kMaxSearchColumns - 1, most.dx), std::min(dy + rows - 1, most.dy)};
        tiles.emplace_back(Shift{dx, dy}, last);
      }
    }
  }
}

}  // namespace

Verifier::Verifier(Fitter& fitter, std::size_t points) : fitter_(&fitter), failures_left_(16 + points / 64) {}

Verdict Verifier::verify(const Estimate& match, bool is_near) {
  const int half = is_near ? match.half : std::max(match.half, kTellingHalf);
  const Verdict verdict = verify_with(match, half, is_near);

  // Coarse speckle may need the largest subset to be unique.
  if (verdict != Verdict::Ambiguous || half == kMaxSubset / 2 || enlargements_left_ == 0) return verdict;
  if (verify_with(match, kMaxSubset / 2, false) == Verdict::Converged) return Verdict::Converged;
  --enlargements_left_;
  return verdict;
}

Verdict Verifier::verify_with(const Estimate& match, int half, bool is_near) {
  Guess guess{match.x, match.y, half, match.motion};
  while (guess.half > match.half && !fitter_->place(guess)) --guess.half;
  const Estimate witness = guess.half == match.half ? match : fitter_->estimate({guess}).front();
  if (!witness.converged() || !continues(witness.motion, match.motion, half)) return Verdict::Poor;

  if (repeats_as_before(witness)) return Verdict::Ambiguous;

  // Rivals are sought by shifting only, but a lone corner also looks like another one turned.
  const bool confirmed = is_confirmed(witness);
  if (!confirmed && (witness.zncc < 0.9 || (!is_near && is_turned(match.motion)))) return Verdict::Poor;
  if (failures_left_ == 0) return Verdict::Ambiguous;

  // On a lattice, a match that no neighbour supports may be a symmetry, or the one repeat that falls on the pixels
  // alike.
  const double alike = (is_near ? 0.9 : 0.6) * witness.zncc;
  const auto is_too_close = [&](const Rival& each) { return is_close(each.zncc, witness.zncc, confirmed); };
  std::vector<Rival> rivals = rivals_within(witness, {kPeakRadius, kInnerReach, is_near ? kNearReach : kFarReach});
  bool is_unique = std::ranges::none_of(rivals, is_too_close) && !is_on_lattice(witness, rivals, alike);
  if (is_unique && !is_near) {
    const DeepImage& reference = fitter_->job().reference;
    rivals = rivals_within(witness, {kFarReach, std::max({reference.width, reference.height, kFarReach})});
    is_unique = std::ranges::none_of(rivals, is_too_close) &&
                !(is_turned(match.motion) && is_close(best_unturned(witness), witness.zncc, confirmed));
  }
  if (is_unique) return Verdict::Converged;

  --failures_left_;
  std::erase_if(rivals, std::not_fn(is_too_close));
  remember(rivals);
  return Verdict::Ambiguous;
}

void Verifier::remember(const std::vector<Rival>& rivals) {
  constexpr std::size_t kRemembered = 3;
  if (rivals.empty()) return;
  const auto length = [](const Rival& each) { return std::abs(each.offset.dx) + std::abs(each.offset.dy); };
  repeats_.insert(repeats_.begin(), std::ranges::min(rivals, {}, length).offset);
  repeats_.resize(std::min(repeats_.size(), kRemembered));
}

// Whether a subset beside the match's, with other pixels, has moved as the match predicts.
bool Verifier::is_confirmed(const Estimate& match) {
  const Subset own = match.subset;
  const int side = 2 * own.half + 1;
  return std::ranges::any_of(std::array<Shift, 4>{{{side, 0}, {0, side}, {-side, 0}, {0, -side}}}, [&](Shift offset) {
    const Guess guess = match.guess_at(own.x + offset.dx, own.y + offset.dy);
    const std::optional<Subset> other = fitter_->place(guess);
    if (!other || std::max(std::abs(other->x - own.x), std::abs(other->y - own.y)) < 3 * own.half / 2) return false;
    const Estimate beside = fitter_->estimate({guess}).front();
    return beside.converged() && continues(beside.motion, guess.motion, side);
  });
}

// How well the subset fits near its own place without a turn, as a symmetric pattern would.
double Verifier::best_unturned(const Estimate& match) {
  const std::optional<Search> search =
      fitter_->clipped({match.subset, {-kMaxRange, -kMaxRange}, {kMaxRange, kMaxRange}}, kGradientMargin);
  if (!search) return 0;
  const auto [dx, dy] = fitter_->correlator().search({*search}).front();
  return fitter_->try_out({{match.subset.x, match.subset.y, match.half, {1.0 * dx, 1.0 * dy}}}).front().zncc;
}

// On a grid, this saves a search for every point.
bool Verifier::repeats_as_before(const Estimate& match) {
  for (auto repeat = repeats_.begin(); repeat != repeats_.end(); ++repeat) {
    for (const Shift offset : {*repeat, Shift{-repeat->dx, -repeat->dy}}) {
      const std::vector<Rival> rival = rivals_at(match, {offset});
      if (rival.empty() || !is_close(rival.front().zncc, match.zncc, true)) continue;
      std::rotate(repeats_.begin(), repeat, repeat + 1);
      return true;
    }
  }
  return false;
}

// A rival by chance has no others in line with it.
bool Verifier::is_on_lattice(const Estimate& match, const std::vector<Rival>& rivals, double alike) {
  constexpr std::size_t kMostTried = 8;
  return std::ranges::any_of(std::span(rivals).first(std::min(rivals.size(), kMostTried)), [&](const Rival& rival) {
    if (rival.zncc < alike) return false;
    const auto [dx, dy] = rival.offset;
    const std::vector<Rival> in_line = rivals_at(match, {{-dx, -dy}, {2 * dx, 2 * dy}});
    return !in_line.empty() && in_line.front().zncc > alike;
  });
}

std::vector<Verifier::Rival> Verifier::rivals_within(const Estimate& match, const std::vector<int>& rings) {
  std::vector<std::pair<Shift, Shift>> tiles;
  for (std::size_t n = 1; n < rings.size(); ++n) add_ring(tiles, rings[n - 1], rings[n]);
  std::vector<Search> searches;
  for (const auto& [least, most] : tiles) {
    if (const std::optional<Search> search = possible(match, least, most)) searches.push_back(*search);
  }
  return rivals_at(match, fitter_->correlator().search(searches));
}

std::vector<Verifier::Rival> Verifier::rivals_at(const Estimate& match, const std::vector<Shift>& offsets) {
  const Guess own = match.guess_at(match.subset.x, match.subset.y);
  std::vector<Guess> guesses;
  for (const Shift offset : offsets) {
    if (!possible(match, offset, offset)) continue;
    Guess& guess = guesses.emplace_back(Guess{own.x + offset.dx, own.y + offset.dy, own.half, own.motion});
    guess.motion.u -= offset.dx;
    guess.motion.v -= offset.dy;
  }
  std::vector<Rival> rivals;
  for (const Estimate& other : fitter_->try_out(guesses)) {
    // One that started on the flank of the match's own peak has climbed it, and now agrees with the match.
    const Shift offset{other.x - own.x, other.y - own.y};
    if (distance(other.motion, own.motion.at(offset.dx, offset.dy)) < std::hypot(offset.dx, offset.dy) / 2) continue;
    if (fitter_->is_within_bound(other.motion)) rivals.push_back({offset, other.zncc});
  }
  std::ranges::stable_sort(rivals, std::greater{}, &Rival::zncc);
  return rivals;
}

std::optional<Search> Verifier::possible(const Estimate& match, Shift least, Shift most) const {
  // A rival's displacement is the match's less its offset.
  if (const int bound = fitter_->job().max_shift; bound != 0) {
    const auto [u, v] = whole_pixels(match.motion);
    least = {std::max(least.dx, u - bound), std::max(least.dy, v - bound)};
    most = {std::min(most.dx, u + bound), std::min(most.dy, v + bound)};
  }
  return fitter_->clipped({match.subset, least, most, true}, kGradientMargin);
}

}  // namespace twistor::dic
