#include "programs/mpeg2/motion.hpp"

#include "programs/mpeg2/codes.hpp"

namespace twistor::mpeg2 {
namespace {

Vector make_vector(int x, int y) { return {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y)}; }

int read_correction(Bits& bits) {
  if (!bits.flag()) return 0;
  return bits.flag() ? -1 : 1;
}

// A vector across two field periods, for `periods` of them. Halves round away from zero.
int scaled_in_time(int component, int periods) { return (component * periods + (component > 0 ? 1 : 0)) >> 1; }

}  // namespace

MotionType MotionReader::read_type() {
  const int code = bits_->read(2);
  expect(code != 0, "a motion type is reserved");
  if (code == 3) {
    expect(header_->picture.kind == PictureKind::kPredicted, "dual prime is outside a P picture");
    return MotionType::kDualPrime;
  }
  return (code == 1) == header_->picture.is_field ? MotionType::kWhole : MotionType::kHalves;
}

void MotionReader::read(MotionType type, std::size_t direction, Macroblock& macroblock) {
  const bool is_field = header_->picture.is_field;
  macroblock.predicts_fields = !is_field && type != MotionType::kWhole ? 1 : 0;
  if (type == MotionType::kDualPrime) return read_dual_prime(macroblock);

  auto& predictors = predictors_.at(direction);
  auto& vectors = macroblock.vectors.at(direction);
  auto& fields = macroblock.source_fields.at(direction);
  for (std::size_t half = 0; half < (type == MotionType::kHalves ? 2 : 1); ++half) {
    Vector& predictor = predictors.at(half);
    fields.at(half) = reference_field(direction, is_field || type == MotionType::kHalves ? bits_->read(1) : 0);
    const Vector vector{read_component(direction, 0, predictor.x),
                        read_component(direction, 1, predictor.y >> macroblock.predicts_fields)};
    predictor = make_vector(vector.x, vector.y << macroblock.predicts_fields);
    vectors.at(half) = in_half_pixels(direction, vector);
  }
  if (type == MotionType::kHalves) return;
  predictors[1] = predictors[0];
  vectors[1] = vectors[0];
  fields[1] = fields[0];
}

void MotionReader::repeat(std::size_t direction, Macroblock& macroblock) const {
  macroblock.uses_prediction.at(direction) = 1;
  macroblock.vectors.at(direction).fill(in_half_pixels(direction, predictors_.at(direction)[0]));
  macroblock.source_fields.at(direction).fill(reference_field(direction, header_->picture.parity));
}

void MotionReader::read_dual_prime(Macroblock& macroblock) {
  const Picture& picture = header_->picture;
  const Vector predictor = predictors_[0][0];
  const int x = read_component(0, 0, predictor.x);
  const int x_correction = read_correction(*bits_);
  const int y = read_component(0, 1, predictor.y >> macroblock.predicts_fields);
  const int y_correction = read_correction(*bits_);
  predictors_[0].fill(make_vector(x, y << macroblock.predicts_fields));

  macroblock.uses_prediction = {1, 1};
  for (std::size_t half = 0; half < 2; ++half) {
    const int parity = picture.is_field ? picture.parity : static_cast<int>(half);
    // A frame picture's second field is three periods after the reference's first. A bottom field lies half a line low.
    const int periods = !picture.is_field && (parity == 1) == picture.top_field_first ? 3 : 1;
    macroblock.vectors[0].at(half) = make_vector(x, y);
    macroblock.vectors[1].at(half) = make_vector(scaled_in_time(x, periods) + x_correction,
                                                 scaled_in_time(y, periods) + y_correction + 2 * parity - 1);
    macroblock.source_fields[0].at(half) = reference_field(0, parity);
    macroblock.source_fields[1].at(half) = reference_field(0, 1 - parity);
  }
}

std::int16_t MotionReader::read_component(std::size_t direction, std::size_t axis, int predictor) {
  static const Code magnitudes(kMotionCodes);
  const int fine_bits = header_->coding.vector_ranges.at(direction).at(axis) - 1;
  expect(fine_bits >= 0 && fine_bits <= 8, "a motion vector has no range");
  int value = predictor;
  if (const int coarse = magnitudes.read(*bits_); coarse != 0) {
    const int sign = bits_->flag() ? -1 : 1;
    value += sign * (((coarse - 1) << fine_bits) + bits_->read(fine_bits) + 1);
  }
  const int half_range = 16 << fine_bits;
  return static_cast<std::int16_t>(((value + half_range) & (2 * half_range - 1)) - half_range);
}

Vector MotionReader::in_half_pixels(std::size_t direction, Vector vector) const {
  return header_->coding.has_whole_pixel_vectors.at(direction) ? make_vector(2 * vector.x, 2 * vector.y) : vector;
}

}  // namespace twistor::mpeg2
