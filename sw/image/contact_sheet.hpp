#pragma once

#include <cstddef>
#include <vector>

#include "image/canvas.hpp"

namespace twistor {

// Up to twelve evenly spaced pictures of a series of any length, side by side in rows of three.
class ContactSheet {
 public:
  void add(Canvas picture);
  [[nodiscard]] Canvas drawn() const;

 private:
  std::vector<Canvas> pictures_;
  std::size_t seen_ = 0;
  std::size_t spacing_ = 1;
};

}  // namespace twistor
