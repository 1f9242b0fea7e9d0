#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "files/input.hpp"
#include "image/image.hpp"
#include "image/stored_image.hpp"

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
  ~FrameReader();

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
  class Files;

  [[nodiscard]] std::string named(const std::string& text) const;

  std::string name_;
  ReadOptions options_;
  std::unique_ptr<Files> files_;
  bool has_noted_levels_ = false;
  bool has_noted_fields_ = false;
};

}  // namespace twistor
