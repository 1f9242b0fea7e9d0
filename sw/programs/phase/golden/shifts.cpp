// From the shifts to the weights of a fit, and from the fit's sums to better shifts.

#include "programs/phase/golden/stages.hpp"

namespace twistor::phase {
namespace {

// The correction's system has four columns of the identity, which draw out the answer and its variance, then the right
// side, then the unknowns: the centre of the places' ellipse, its two terms of shape, and its size.
constexpr std::size_t kTerms = 4;
constexpr std::size_t kRightSide = 4;
constexpr std::size_t kUnknowns = 5;
constexpr std::size_t kSystemEnd = 10;

// The smaller eigenvalue of the covariance of A and B, each in units of its own noise.
float spread_of(const Matrix& features, const Fit& fit) {
  const float per_a = reciprocal(fit.share + dot(fit.mean, fit.noise * fit.mean));
  const float per_b = reciprocal(trace(fit.noise) * 0.5F);
  const float a = features[kA][kA] * per_a;
  const float b = features[kB][kB] * per_b;
  const float between = dot({a - b, features[kA][kB] * per_a}, {a - b, features[kA][kB] * per_b * 4});
  return std::max(0.0F, (a + b - root(between)) * 0.5F);
}

// A wrong centre prints (p, q) on A, and a wrong shape prints (p2, q2) on B. True light has neither. The weights
// favour whichever mixture of A and B is the most even.
void ask_for_plain_light(Matrix& system, const Evidence& evidence, const Fit& fit) {
  const Matrix& features = evidence.features;
  const Symmetric weights = inverse({features[kA][kA] + 1e-4F, features[kA][kB], features[kB][kB] + 1e-4F});
  const std::array pair_weights{weights.xx, weights.xy, weights.yy};

  // With uneven shifts, noise prints them too.
  const float noise = std::min(evidence.noise, evidence.spread);
  const Vector on_a = fit.noise * fit.mean * noise;
  const Vector on_b = Vector{(fit.noise.xx - fit.noise.yy) * 0.5F, fit.noise.xy} * (noise * -1.25F);
  const std::array<Vector, kTerms> prints{{{on_a.x, 0}, {on_a.y, 0}, {0, on_b.x}, {0, on_b.y}}};

  for (std::size_t i = 0; i < kTerms; ++i) {
    const Vector print = Vector{features[i][kA], features[i][kB]} + prints[i];
    system[kRightSide][kUnknowns + i] = -dot({pair_weights[i / 2], pair_weights[i / 2 + 1]}, print);
    for (std::size_t j = i; j < kTerms; ++j) {
      system[kUnknowns + i][kUnknowns + j] = features[i][j] * pair_weights[i / 2 + j / 2];
    }
    system[kUnknowns + i][kUnknowns + i] += 0.25F;
    system[i][kUnknowns + i] = 1;
  }
}

// The places must lie on the ellipse. Five different ones settle it, whatever the light.
void ask_for_an_ellipse(Matrix& system, const Evidence& evidence, const Fit& fit) {
  const float weight = reciprocal(evidence.noise * 0.3F + 1e-4F);
  for (const Vector& centred : evidence.places) {
    const Vector place = centred + fit.mean;
    const Vector twice = place * place;
    const std::array<float, 6> row{(square(place) - 1) * 0.5F, place.x, place.y, twice.x, twice.y, 1};
    for (std::size_t i = 0; i < row.size(); ++i) {
      for (std::size_t j = i; j < row.size(); ++j) system[kRightSide + i][kRightSide + j] += row[i] * weight * row[j];
    }
  }
}

}  // namespace

std::optional<Fit> weigh_frames(const Shifts& shifts) {
  Fit fit;
  for (const Vector& shift : shifts) fit.mean = fit.mean + shift;
  fit.share = reciprocal(static_cast<float>(shifts.size()));
  fit.mean = fit.mean * fit.share;
  Symmetric scatter;
  for (const Vector& shift : shifts) add_square(scatter, fit.centred.emplace_back(shift - fit.mean));
  if (determinant(scatter) <= trace(scatter) * 1e-3F + 1e-9F) return std::nullopt;
  fit.noise = inverse(scatter);

  // No weight is longer than the root of the trace, and each must be under 2.
  for (float bound = 3.9F; trace(fit.noise) > bound; bound *= 4) ++fit.lost_bits;
  const auto whole = [](Vector a) { return std::array{static_cast<Wide>(a.x), static_cast<Wide>(a.y)}; };
  for (const Vector& centred : fit.centred) {
    fit.weights.push_back(whole(fit.noise * centred * static_cast<float>(65536 >> fit.lost_bits)));
  }
  fit.mean_weights = whole(fit.mean * -65536.0F);
  return fit;
}

Evidence weigh_evidence(const Sums& sums, const Fit& fit) {
  const std::size_t frames = fit.centred.size();
  Evidence evidence;
  Matrix& features = evidence.features;
  const float scale = reciprocal(static_cast<float>(sums.features[kB][kB]));
  for (std::size_t i = 0; i < kOrder; ++i) {
    for (std::size_t j = i; j < kOrder; ++j) features[i][j] = static_cast<float>(sums.features[i][j]) * scale;
  }
  const Symmetric& fringes = evidence.fringes = {features[kP][kP] + 1e-6F, features[kP][kQ], features[kQ][kQ] + 1e-6F};
  evidence.coverage =
      1 - square({features[kP][kOne], features[kQ][kOne]}) * reciprocal(features[kB][kOne] * features[kB][kOne]);

  // A little more on the diagonal outweighs rounding, and slow changes that these pixels cannot tell apart.
  features[kA][kA] *= 1 + 0x1p-19F;
  for (std::size_t n = kX; n < kOrder; ++n) features[n][n] += features[kOne][kOne] * 4e-6F;
  eliminate(features, kOne, kOrder);

  const float gain = reciprocal(static_cast<float>(1 << fit.lost_bits));
  const Symmetric to_place = inverse(fringes);
  Symmetric scatter;
  for (std::size_t n = 0; n < frames; ++n) {
    const auto [with_p, with_q, with_itself] = sums.deviations[n];
    const Vector products = Vector{static_cast<float>(with_p), static_cast<float>(with_q)} * (scale * gain);
    const float energy = static_cast<float>(with_itself) * (scale * gain) * gain;
    const Vector centred = fit.centred[n];
    evidence.misfits.push_back(energy + dot(centred, fringes * centred - products - products));
    evidence.misfit += evidence.misfits.back();
    evidence.places.push_back(to_place * products);
    evidence.patterns += dot(evidence.places.back(), products);
    add_square(scatter, evidence.places.back());
  }
  evidence.weaker = std::max(0.0F, determinant(fringes) * determinant(scatter) * reciprocal(evidence.patterns));
  evidence.spread = spread_of(features, fit);
  evidence.noise =
      frames == 3 ? evidence.spread : std::max(0.0F, evidence.misfit * reciprocal(static_cast<float>(frames - 3)));
  return evidence;
}

// A start that needs no good guess: the directions of the places, if all phases were equally common.
Shifts whitened_shifts(const Evidence& evidence) {
  const Symmetric& fringes = evidence.fringes;
  const float stretch = root(determinant(fringes));
  Shifts shifts;
  for (const Vector& place : evidence.places)
    shifts.push_back(unit({dot({fringes.xx, fringes.xy}, place), place.y * stretch}));
  return shifts;
}

// The places lie on an ellipse. One step of Gauss and Newton finds it, and maps it onto the unit circle.
Step corrected_shifts(const Evidence& evidence, const Fit& fit) {
  Matrix system{};
  ask_for_plain_light(system, evidence, fit);
  Matrix light_alone = system;
  eliminate(light_alone, kUnknowns, kSystemEnd);
  ask_for_an_ellipse(system, evidence, fit);
  eliminate(system, kUnknowns, kSystemEnd);

  Step step{{}, 0, -light_alone[kRightSide][kRightSide]};
  for (std::size_t i = 0; i < kTerms; ++i) step.doubt -= system[i][i];
  step.doubt = std::max(0.0F, step.doubt);
  Vector centre{system[0][kRightSide], system[1][kRightSide]};
  Vector shape{system[2][kRightSide], system[3][kRightSide]};
  // The step is cut to a length of 0.4, and its sign is put right.
  const float damping = -reciprocal(root((square(centre) + square(shape)) * 6.25F + 1));
  centre = centre * damping;
  shape = shape * damping;
  for (const Vector& centred : evidence.places) {
    const Vector place = centred + fit.mean - centre;
    step.shifts.push_back(unit(place - shape * conjugate(place)));
  }
  return step;
}

}  // namespace twistor::phase
