// Parses an MPEG-2 or MPEG-1 video elementary stream, which may start and end anywhere and have damage.
#pragma once

#include <string>

#include "programs/mpeg2/picture.hpp"
#include "programs/mpeg2/units.hpp"

namespace twistor::mpeg2 {

inline constexpr int kLargestSide = 4096;

// What could not be decoded as it was sent. A pair of fields that is skipped counts as one picture.
struct Losses {
  std::int64_t leading_pictures = 0;   // skipped, as their reference or their sequence's header is not in the stream
  std::int64_t headless_pictures = 0;  // skipped, as their own header is damaged or lost, or all of their slices
  std::int64_t unsupported_pictures = 0;
  std::string unsupported;            // why
  std::int64_t sequence_headers = 0;  // damaged, so that the one before stayed in force
  std::int64_t concealed_slices = 0;
  bool is_cut = false;  // the stream ends within a frame

  [[nodiscard]] std::int64_t skipped_pictures() const {
    return leading_pictures + headless_pictures + unsupported_pictures;
  }
  bool operator==(const Losses&) const = default;
};

// A line for each kind of loss that there is.
std::vector<std::string> describe(const Losses& losses);

// By their names in the statistics.
std::vector<std::pair<std::string, std::int64_t>> counts_of(const Losses& losses);

// Gives the pictures in coded order, and then nothing. A picture's predictions stay inside pictures that came before.
// Throws std::runtime_error with the cause if the stream starts with what is not supported, or gives no picture.
using PictureSource = std::function<std::optional<Picture>()>;

// `losses` grows as the pictures are taken.
PictureSource parse_stream(ByteSource source, Losses& losses, int largest_side = kLargestSide);

}  // namespace twistor::mpeg2
