#pragma once

#include <tiffio.h>

#include <cstdarg>
#include <memory>
#include <string>
#include <string_view>

namespace twistor {

// libtiff's handle on a file in memory. Throws std::runtime_error with the cause.
class TiffFile {
 public:
  explicit TiffFile(std::string_view bytes);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  // A tag of the current page, with the type that libtiff gives it.
  template <typename Value>
  [[nodiscard]] Value tag(std::uint32_t number, Value otherwise) const {
    TIFFGetField(get(), number, &otherwise);
    return otherwise;
  }

  // A tag of text, whether libtiff knows it or not. Empty if the page has none.
  [[nodiscard]] std::string_view text(std::uint32_t number) const;

  // Returns false after the last.
  bool turn_page();

  // For a call to libtiff that has failed.
  [[noreturn]] void fail() const;

  // The end of all that has been read.
  [[nodiscard]] std::size_t extent() const { return extent_; }

 private:
  static tmsize_t on_read(thandle_t handle, void* out, tmsize_t size);
  static toff_t on_seek(thandle_t handle, toff_t offset, int whence);
  static int on_error(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);

  std::string_view bytes_;
  std::size_t position_ = 0;
  std::size_t extent_ = 0;
  bool is_cut_ = false;
  std::string error_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace twistor
