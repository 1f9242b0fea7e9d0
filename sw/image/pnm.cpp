// PBM, PGM, PPM and PAM, plain and raw.

#include <fmt/format.h>

#include <algorithm>
#include <csetjmp>
#include <mutex>
#include <new>

#include "image/decoders.hpp"
#include "image/image_file.hpp"

// Last, as it defines macros with everyday names.
#include <netpbm/pam.h>

namespace twistor {
namespace {

// libnetpbm has one error handler for the whole process.
std::mutex netpbm_mutex;
std::string netpbm_error;

// libnetpbm leaves by longjmp, so all that has a destructor is a member.
class PnmDecoder {
 public:
  PnmDecoder(std::string_view bytes, ReadOptions options)
      : bytes_(bytes),
        options_(std::move(options)),
        file_(fmemopen(const_cast<char*>(bytes.data()), bytes.size(), "rb")) {
    if (file_ == nullptr) throw std::bad_alloc();
    pm_setusererrormsgfn([](const char* message) { netpbm_error = message; });
    pm_setjmpbuf(&escape_);
  }
  PnmDecoder(const PnmDecoder&) = delete;
  PnmDecoder& operator=(const PnmDecoder&) = delete;
  ~PnmDecoder() {
    pm_setjmpbuf(nullptr);
    pm_setusererrormsgfn(nullptr);
    if (tuples_ != nullptr) pnm_freepamrow(tuples_);
    std::fclose(file_);
  }

  StoredImage decode() {
    if (setjmp(escape_) != 0) throw std::runtime_error(std::feof(file_) != 0 ? kTruncated : "bad PNM: " + netpbm_error);
    pnm_readpaminit(file_, &header_, sizeof header_);
    // Programs write 65535 for any data that they hold in 16 bits.
    const double full_scale = header_.maxval == UINT16_MAX ? 0 : static_cast<double>(header_.maxval);
    raster_ = Raster(static_cast<unsigned>(header_.width), static_cast<unsigned>(header_.height), header_.depth >= 3,
                     full_scale, options_);
    if (header_.depth > 4) throw std::runtime_error(fmt::format("the image has {} channels", header_.depth));
    skip_line_feed();
    tuples_ = pnm_allocpamrow(&header_);
    for (int y = 0; y < header_.height; ++y) read_row();
    return raster_.take();
  }

  [[nodiscard]] std::size_t position() const { return static_cast<std::size_t>(std::ftell(file_)); }

 private:
  [[nodiscard]] std::size_t row_samples() const { return static_cast<std::size_t>(header_.width) * header_.depth; }

  // One white-space byte ends the header. Some Windows programs write CRLF, which shows as exactly one byte too many.
  void skip_line_feed() {
    const std::size_t raster_bytes =
        row_samples() * static_cast<std::size_t>(header_.height) * header_.bytes_per_sample;
    const std::string_view end = bytes_.substr(position() - 1);
    if (end.starts_with("\r\n") && end.size() == raster_bytes + 2) std::fgetc(file_);
  }

  void read_row() {
    pnm_readpamrow(&header_, tuples_);
    row_.clear();
    for (int x = 0; x < header_.width; ++x) row_.insert(row_.end(), tuples_[x], tuples_[x] + header_.depth);
    raster_.add(std::span(row_), header_.depth);
  }

  std::scoped_lock<std::mutex> lock_{netpbm_mutex};
  std::string_view bytes_;
  ReadOptions options_;
  std::FILE* file_;
  std::jmp_buf escape_{};
  pam header_{};
  tuple* tuples_ = nullptr;
  std::vector<sample> row_;
  Raster raster_;
};

}  // namespace

StoredImage decode_pnm(Source& source) {
  // libnetpbm wants white space after a plain file's last number, and ends a number at any other byte too.
  const bool is_plain = source.rest[1] <= '3';
  const std::string ended = is_plain && source.rest.back() != '\n' ? std::string(source.rest) + '\n' : "";
  PnmDecoder decoder(ended.empty() ? source.rest : ended, source.options);
  StoredImage image = decoder.decode();
  source.rest.remove_prefix(std::min(decoder.position(), source.rest.size()));
  const std::size_t next = source.rest.find_first_not_of(" \t\r\n");
  if (is_plain && next != std::string_view::npos && source.rest[next] >= '0' && source.rest[next] <= '9') {
    throw std::runtime_error("bad PNM: it has too many samples, or they are not whole numbers");
  }
  return image;
}

std::string encode_pgm(const Image& image, std::string_view maker) {
  const std::string comment = maker.empty() ? "" : fmt::format("# {}\n", maker);
  std::string bytes = fmt::format("P5\n{} {}\n{}255\n", image.width, image.height, comment);
  bytes.append(image.pixels.begin(), image.pixels.end());
  return bytes;
}

}  // namespace twistor
