#pragma once

#include "programs/mpeg2/slice.hpp"

namespace twistor::mpeg2 {

// Gathers a picture's slices, and conceals what they leave out. In the finished picture, every prediction lies inside a
// field that has been decoded, so neither decoder checks anything.
class PictureBuilder {
 public:
  using KnownFields = std::array<bool, kReferenceFields>;

  PictureBuilder(const PictureHeader& header, const KnownFields& known);

  // Refuses a slice whose place another has taken.
  bool add(const Slice& slice);

  [[nodiscard]] bool reaches_end() const { return fates_[shown_macroblocks() - 1] != Fate::kMissing; }

  // Each stretch of damage within a row counts as one. In a picture that is cut short, the missing end is no damage.
  [[nodiscard]] int damaged_slices(bool is_cut) const;

  Picture finish() &&;

 private:
  enum class Fate : std::uint8_t { kMissing, kSound, kMended };

  [[nodiscard]] std::size_t shown_macroblocks() const;
  [[nodiscard]] std::int16_t nearest_known_field() const;
  [[nodiscard]] Macroblock stand_in(std::size_t number) const;
  bool confine(std::size_t number);

  Picture picture_;
  bool has_concealment_vectors_;
  KnownFields known_;
  std::vector<Fate> fates_;
};

}  // namespace twistor::mpeg2
