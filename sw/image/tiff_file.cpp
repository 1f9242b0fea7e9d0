#include "image/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "image/decoders.hpp"

namespace twistor {

TiffFile::TiffFile(std::string_view bytes) : bytes_(bytes) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxInputBytes);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  // Warnings are mostly of cameras' own tags.
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
  const auto no_write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto no_close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<TiffFile*>(handle)->bytes_.size(); };
  tiff_.reset(TIFFClientOpenExt("TIFF", "rm", this, on_read, no_write, on_seek, no_close, size, nullptr, nullptr,
                                options.get()));
  if (!tiff_) fail();
}

std::string_view TiffFile::text(std::uint32_t number) const {
  const TIFFField* field = TIFFFindField(get(), number, TIFF_ASCII);
  if (field == nullptr) return {};
  if (TIFFFieldPassCount(field) == 0) return tag<const char*>(number, "");
  std::uint32_t count = 0;
  const char* letters = "";
  TIFFGetField(get(), number, &count, &letters);
  return {letters, count};
}

// NOLINTNEXTLINE(readability-make-member-function-const): libtiff's state is this object's
bool TiffFile::turn_page() {
  if (TIFFLastDirectory(get()) != 0) return false;
  if (TIFFReadDirectory(get()) == 0) fail();
  return true;
}

void TiffFile::fail() const { throw std::runtime_error("bad TIFF: " + (is_cut_ ? kTruncated : error_)); }

tmsize_t TiffFile::on_read(thandle_t handle, void* out, tmsize_t size) {
  TiffFile& file = *static_cast<TiffFile*>(handle);
  const auto wanted = static_cast<std::size_t>(size);
  const std::size_t start = std::min(file.position_, file.bytes_.size());
  const std::size_t count = file.bytes_.copy(static_cast<char*>(out), wanted, start);
  file.is_cut_ = file.is_cut_ || count < wanted;
  file.position_ = start + count;
  file.extent_ = std::max(file.extent_, file.position_);
  return static_cast<tmsize_t>(count);
}

toff_t TiffFile::on_seek(thandle_t handle, toff_t offset, int whence) {
  TiffFile& file = *static_cast<TiffFile*>(handle);
  return file.position_ = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file.position_ : file.bytes_.size());
}

int TiffFile::on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  static_cast<TiffFile*>(handle)->error_ = text.data();
  return 1;
}

}  // namespace twistor
