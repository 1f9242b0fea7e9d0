#include "programs/mpeg2/mpeg2.hpp"

#include <cmath>
#include <map>
#include <optional>
#include <utility>

namespace twistor::mpeg2 {
namespace {

// `newer` is the store of the newest I or P frame, which may be the picture's own.
Stores stores_for(const Picture& picture, std::size_t newer) {
  constexpr std::size_t kUnreferenced = 2;
  Stores stores{{1 - newer, 1 - newer, newer, newer}, picture.is_reference() ? newer : kUnreferenced};
  // For an I or P frame's second field, the newest field of the other parity is its own first.
  if (picture.is_second_field && picture.is_reference()) stores.references.at(picture.parity == 0 ? 1 : 0) = newer;
  return stores;
}

char interlacing_of(const Picture& picture) {
  if (picture.is_progressive) return 'p';
  return picture.top_field_first ? 't' : 'b';
}

}  // namespace

std::optional<Frame> FrameReader::next() {
  while (waiting_ || (waiting_ = next_picture_())) {
    if (!waiting_->is_second_field && waiting_->is_reference()) {
      if (held_) break;
      newer_ = 1 - newer_;
    }
    const Picture picture = *std::exchange(waiting_, std::nullopt);
    if (!picture.is_second_field) interlacing_ = interlacing_of(picture);
    Frame frame{picture.sequence, interlacing_, picture.shown_fields, decode_(picture, stores_for(picture, newer_))};
    if (!picture.ends_frame()) continue;
    if (!picture.is_reference()) return frame;
    held_ = std::move(frame);
  }
  return std::exchange(held_, std::nullopt);
}

std::array<int, 4> chroma_weights(const Sequence& sequence) {
  constexpr int kBt709 = 1;
  constexpr int kBt601 = 5;
  constexpr int kYCgCo = 8;
  // Red's and blue's share of luma: BT.709, FCC, BT.601 twice, SMPTE 240M and BT.2020
  static const std::map<int, std::array<double, 2>> shares{{1, {0.2126, 0.0722}}, {4, {0.30, 0.11}},
                                                           {5, {0.299, 0.114}},   {6, {0.299, 0.114}},
                                                           {7, {0.212, 0.087}},   {9, {0.2627, 0.0593}}};
  if (sequence.colour_matrix == kYCgCo) throw std::runtime_error("YCgCo colours are not supported: write .y4m");
  const int usual = sequence.height > 576 && !sequence.is_mpeg1 ? kBt709 : kBt601;
  const auto [red, blue] = shares.at(shares.contains(sequence.colour_matrix) ? sequence.colour_matrix : usual);
  const double green = 1 - red - blue;
  const auto weight = [](double value) { return static_cast<int>(std::lround(32768 * 2 * value * 255 / 224)); };
  return {weight(1 - red), weight(-blue * (1 - blue) / green), weight(-red * (1 - red) / green), weight(1 - blue)};
}

}  // namespace twistor::mpeg2
