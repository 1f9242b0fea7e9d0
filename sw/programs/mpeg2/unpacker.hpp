#pragma once

#include <vector>

#include "image/container.hpp"
#include "programs/mpeg2/picture.hpp"

namespace twistor::mpeg2 {

// Takes MPEG-1 or MPEG-2 video out of its container, if it has one. Throws std::runtime_error with the cause.
class Unpacker {
 public:
  // The videos of these two kinds are numbered from 1, in the order that they begin.
  Unpacker(InputStream& input, std::size_t video) : container_(input, Container::Purpose::kUnpack), wanted_(video) {}

  // The next piece of the elementary stream, valid until the next call. An empty one ends it.
  std::string_view read();

  // A container may give the pixels another shape than the video does, and players take its word.
  void override_shape(Sequence& sequence) const;

  [[nodiscard]] std::size_t videos() const { return videos_.size(); }  // so far

 private:
  void refuse_other_video(const AVStream& stream) const;

  Container container_;
  std::size_t wanted_;
  std::vector<int> videos_;  // libavformat's numbers
  bool has_begun_ = false;
  std::string first_piece_;
};

}  // namespace twistor::mpeg2
