#include "image/contact_sheet.hpp"

#include <algorithm>
#include <utility>

namespace twistor {

void ContactSheet::add(Canvas picture) {
  constexpr std::size_t kMostPictures = 12;
  if (seen_++ % spacing_ != 0) return;
  pictures_.push_back(std::move(picture));
  if (pictures_.size() <= kMostPictures) return;
  std::vector<Canvas> kept;
  for (std::size_t n = 0; n < pictures_.size(); n += 2) kept.push_back(std::move(pictures_[n]));
  pictures_ = std::move(kept);
  spacing_ *= 2;
}

Canvas ContactSheet::drawn() const {
  constexpr int kColumns = 3;
  constexpr int kGap = 4;
  int across = kGap;
  int down = kGap;
  for (const Canvas& picture : pictures_) {
    across = std::max(across, picture.width() + kGap);
    down = std::max(down, picture.height() + kGap);
  }
  const int count = std::max(static_cast<int>(pictures_.size()), 1);
  Canvas sheet(std::min(count, kColumns) * across - kGap, (count + kColumns - 1) / kColumns * down - kGap);
  for (int n = 0; const Canvas& picture : pictures_) {
    auto sample = picture.samples().begin();
    for (int y = 0; y < picture.height(); ++y) {
      for (int x = 0; x < picture.width(); ++x, sample += 3) {
        sheet.draw_pixel(n % kColumns * across + x, n / kColumns * down + y, {sample[0], sample[1], sample[2]});
      }
    }
    ++n;
  }
  return sheet;
}

}  // namespace twistor
