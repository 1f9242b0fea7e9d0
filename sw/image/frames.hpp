#pragma once

#include <filesystem>
#include <optional>

#include "image/decoders.hpp"
#include "image/image.hpp"

namespace twistor {

// The images of one input, one at a time: a picture, the pages of a TIFF, files that follow one another in a pipe, or
// the frames of a video. There is at least one. Throws std::runtime_error with the name and the cause.
class FrameReader {
 public:
  // "-" is standard input.
  explicit FrameReader(const std::filesystem::path& path, ReadOptions options = {});

  // For an input that is open already. An empty name leaves messages without one.
  FrameReader(InputStream input, const std::filesystem::path& name, ReadOptions options);

  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;

  // In grey, with levels chosen for this frame. Nothing after the last.
  std::optional<Image> next();

  // For a caller who chooses the levels.
  std::optional<StoredImage> next_stored();

  // The one image of an input that must have no more.
  StoredImage only_stored();
  Image only_image() { return std::move(levelled(only_stored()).front()); }

  // Each of its planes, with levels chosen for it.
  std::vector<Image> levelled(const StoredImage& image);

 private:
  [[nodiscard]] std::string named(const std::string& text) const;
  Decoder open_first();
  Decoder open_following();  // an empty one after the last file
  Decoder open_rest();

  std::string name_;
  InputStream input_;
  std::string bytes_;
  Source source_;  // whose notes get the name
  Decoder decoder_;
  bool is_open_ = false;
  bool has_noted_levels_ = false;
  bool has_noted_fields_ = false;
};

}  // namespace twistor
