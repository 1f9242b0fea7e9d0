#include "programs/mpeg2/picture_builder.hpp"

#include <span>
#include <utility>

namespace twistor::mpeg2 {
namespace {

// The nearest vector that keeps `length` samples from `start` on within 0..size - 1.
std::int16_t kept_inside(int halves, int start, int length, int size) {
  return static_cast<std::int16_t>(std::clamp(halves, -2 * start, 2 * (size - start - length)));
}

}  // namespace

PictureBuilder::PictureBuilder(const PictureHeader& header, const KnownFields& known)
    : picture_(header.picture),
      has_concealment_vectors_(header.coding.has_concealment_vectors),
      known_(known),
      fates_(static_cast<std::size_t>(picture_.rows() * picture_.sequence.columns), Fate::kMissing) {
  picture_.macroblocks.resize(fates_.size());
}

bool PictureBuilder::add(const Slice& slice) {
  if (slice.first >= fates_.size()) return true;
  if (fates_[slice.first] != Fate::kMissing) return false;
  const auto places = std::span(fates_).subspan(slice.first, slice.macroblocks.size());
  if (std::ranges::count(places, Fate::kMissing) != std::ssize(places)) return false;
  for (std::size_t n = 0; n < places.size(); ++n) {
    picture_.macroblocks[slice.first + n] = slice.macroblocks[n];
    places[n] = confine(slice.first + n) ? Fate::kMended : Fate::kSound;
  }
  return true;
}

int PictureBuilder::damaged_slices(bool is_cut) const {
  std::size_t end = shown_macroblocks();
  while (is_cut && end != 0 && fates_[end - 1] == Fate::kMissing) --end;
  int count = 0;
  for (std::size_t n = 0; n < end; ++n) {
    const bool starts_row = n % static_cast<std::size_t>(picture_.sequence.columns) == 0;
    if (fates_[n] != Fate::kSound && (starts_row || fates_[n - 1] == Fate::kSound)) ++count;
  }
  return count;
}

Picture PictureBuilder::finish() && {
  for (std::size_t number = 0; number < fates_.size(); ++number) {
    if (fates_[number] != Fate::kMissing) continue;
    picture_.macroblocks[number] = stand_in(number);
    confine(number);
  }
  return std::move(picture_);
}

// An interlaced frame may have a last row that is all below the picture, and some encoders leave it out.
std::size_t PictureBuilder::shown_macroblocks() const {
  const int rows = std::min(picture_.rows(), (picture_.sequence.height + kMacroblockSide - 1) / kMacroblockSide);
  return static_cast<std::size_t>(rows * picture_.sequence.columns);
}

// The frame's own first field, or else the field of this parity in the frame before, or in the frame after.
std::int16_t PictureBuilder::nearest_known_field() const {
  if (picture_.is_second_field && picture_.is_reference()) return reference_field(0, 1 - picture_.parity);
  return reference_field(known_[0] ? 0 : 1, picture_.parity);
}

// A lost macroblock moves as the one above it does. With nothing to predict from, it takes that one's mean colours.
Macroblock PictureBuilder::stand_in(std::size_t number) const {
  const auto columns = static_cast<std::size_t>(picture_.sequence.columns);
  const bool has_above = number >= columns;
  Macroblock macroblock = has_above ? picture_.macroblocks[number - columns] : Macroblock{.is_intra = 1};
  if (known_ == KnownFields{}) {
    for (Block& block : macroblock.blocks) {
      block = {has_above ? block[0] : static_cast<std::int16_t>(1024 / picture_.dc_multiplier)};
    }
    return macroblock;
  }
  if (macroblock.is_intra != 0) {
    macroblock.uses_prediction = {1, 0};
    if (!has_above || !has_concealment_vectors_) macroblock.source_fields[0].fill(nearest_known_field());
  }
  macroblock.is_intra = 0;
  macroblock.blocks = {};
  return macroblock;
}

// Moves each prediction to the nearest place that exists. Returns whether any had to move.
bool PictureBuilder::confine(std::size_t number) {
  Macroblock& macroblock = picture_.macroblocks[number];
  const Sequence& sequence = picture_.sequence;
  const auto [row, column] = std::div(static_cast<int>(number), sequence.columns);
  const int lines = kMacroblockSide >> macroblock.predicts_fields;  // that the macroblock covers in its source
  const int lines_at_once = picture_.is_field ? lines / 2 : lines;
  bool moved = false;
  for (std::size_t prediction = 0; prediction < 2; ++prediction) {
    for (std::size_t half = 0; half < 2 && macroblock.uses_prediction.at(prediction) != 0; ++half) {
      Vector& vector = macroblock.vectors.at(prediction).at(half);
      std::int16_t& field = macroblock.source_fields.at(prediction).at(half);
      const int top = row * lines + (picture_.is_field && half == 1 ? lines_at_once : 0);
      const Vector inside{
          kept_inside(vector.x, column * kMacroblockSide, kMacroblockSide, sequence.columns * kMacroblockSide),
          kept_inside(vector.y, top, lines_at_once, picture_.rows() * lines)};
      const bool is_known = known_.at(static_cast<std::size_t>(field));
      moved = moved || !is_known || inside.x != vector.x || inside.y != vector.y;
      vector = inside;
      if (!is_known) field = nearest_known_field();
    }
  }
  return moved;
}

}  // namespace twistor::mpeg2
