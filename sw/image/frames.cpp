#include "image/frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "image/image_file.hpp"
#include "image/stored_image.hpp"

namespace twistor {
namespace {

using namespace std::string_view_literals;

// For the formats whose file is one image.
template <StoredImage (*Decode)(Source&)>
Decoder open_single(Source& source) {
  return [image = std::make_optional(Decode(source))]() mutable { return std::exchange(image, std::nullopt); };
}

Decoder refuse_heif(Source& /*source*/) {
  throw std::runtime_error("HEIC and AVIF photos are not read: convert them to JPEG or PNG");
}

struct Format {
  std::string_view signature;  // a ? stands for any byte
  Decoder (*open)(Source&);    // null if FFmpeg reads it
};

constexpr auto kFormats = std::to_array<Format>({
    {"\x89PNG", open_single<decode_png>},
    {"\xff\xd8\xff", open_single<decode_jpeg>},
    {"II*\0"sv, open_tiff},
    {"MM\0*"sv, open_tiff},
    {"II+\0"sv, open_tiff},
    {"MM\0+"sv, open_tiff},
    {"RIFF????WEBP", open_webp},
    {"P1", open_single<decode_pnm>},
    {"P2", open_single<decode_pnm>},
    {"P3", open_single<decode_pnm>},
    {"P4", open_single<decode_pnm>},
    {"P5", open_single<decode_pnm>},
    {"P6", open_single<decode_pnm>},
    {"P7", open_single<decode_pnm>},
    {"BM????\0\0\0\0"sv, nullptr},
    {"GIF8", nullptr},
    // FFmpeg would give one tile of these.
    {"????ftyphei", refuse_heif},
    {"????ftypmif1", refuse_heif},
    {"????ftypavif", refuse_heif},
});

const Format* find_format(std::string_view start) {
  const auto* format = std::ranges::find_if(kFormats, [&](const Format& each) {
    return std::ranges::equal(each.signature, start.substr(0, each.signature.size()),
                              [](char wanted, char found) { return wanted == '?' || wanted == found; });
  });
  return format == kFormats.end() ? nullptr : format;
}

// libpng would give its first frame alone.
bool is_animated_png(std::string_view start) {
  return start.starts_with("\x89PNG") && start.substr(0, start.find("IDAT")).find("\0\0\0\10acTL"sv) != start.npos;
}

// FFmpeg would pass over an image of another format that follows a BMP, whose header has its size.
std::size_t first_file_size(std::string_view files) {
  if (!files.starts_with("BM") || find_format(files) == nullptr) return files.size();
  std::size_t size = 0;
  for (std::size_t at = 5; at >= 2; --at) size = size << 8 | static_cast<unsigned char>(files[at]);
  return size != 0 && size < files.size() && find_format(files.substr(size)) != nullptr ? size : files.size();
}

}  // namespace

bool looks_like_image(std::string_view start) { return find_format(start) != nullptr; }

FrameReader::FrameReader(const std::filesystem::path& path, ReadOptions options)
    : FrameReader(naming_input(path, [&] { return InputStream(path); }), path, std::move(options)) {}

FrameReader::FrameReader(InputStream input, const std::filesystem::path& name, ReadOptions options)
    : name_(input_name(name)), input_(std::move(input)), source_{{}, std::move(options)} {
  source_.options.note = [this, note = source_.options.note](const std::string& line) { note(named(line)); };
}

std::string FrameReader::named(const std::string& text) const { return name_.empty() ? text : name_ + ": " + text; }

Decoder FrameReader::open_first() {
  if (input_.start().empty()) throw std::runtime_error("the file is empty");
  if (!looks_like_image(input_.start()) || is_animated_png(input_.start())) return open_video(input_, source_);
  source_.rest = bytes_ = input_.read_all();
  return open_rest();
}

Decoder FrameReader::open_following() {
  const bool was_photo = std::exchange(source_.was_photo, false);
  const std::size_t padding = source_.rest.find_first_not_of(" \t\r\n\0"sv);
  if (padding == std::string_view::npos) return nullptr;
  const bool is_image = looks_like_image(source_.rest.substr(padding));
  source_.rest.remove_prefix(is_image ? padding
                                      : source_.rest.find_first_not_of(" \t\r\n"));  // a video may begin with 0
  if (is_image) return open_rest();
  const std::string_view rest = source_.rest;
  try {
    Decoder video = open_rest();
    if (!was_photo) return video;
    source_.options.note("a video after the photo is taken for the camera's own, and left out");
  } catch (const std::runtime_error&) {
    // Programs append their own data, but less than an image would take.
    if (3 * rest.size() > bytes_.size() || rest.find("ftyp") == 4) {
      source_.options.note(
          fmt::format("its last {} bytes cannot be read as an image or a video, and are left out", rest.size()));
    }
  }
  return nullptr;
}

Decoder FrameReader::open_rest() {
  const Format* format = find_format(source_.rest);
  if (format != nullptr && format->open != nullptr && !is_animated_png(source_.rest)) return format->open(source_);
  const std::size_t size = first_file_size(source_.rest);
  input_ = InputStream::of_bytes(source_.rest.substr(0, size));  // not the pipe, as a GIF's reader seeks
  source_.rest.remove_prefix(size);
  return open_video(input_, source_);
}

std::optional<StoredImage> FrameReader::next_stored() {
  const ReadOptions& options = source_.options;
  try {
    if (!std::exchange(is_open_, true)) decoder_ = open_first();
    for (; decoder_; decoder_ = open_following()) {
      std::optional<StoredImage> image = decoder_();
      if (!image) continue;
      if (image->first_field && options.for_features) {
        if (!std::exchange(has_noted_fields_, true)) options.note("it is interlaced, so the first fields are used");
        keep_first_field(*image);
      }
      if (options.as_shown) turn_upright(*image);
      return image;
    }
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(named(error.what()));
  }
}

std::vector<Image> FrameReader::levelled(const StoredImage& image) {
  ReadOptions options = source_.options;
  options.note = [this](const std::string& line) {
    if (!std::exchange(has_noted_levels_, true)) source_.options.note(line);
  };
  return to_planes(image, options);
}

std::optional<Image> FrameReader::next() {
  const std::optional<StoredImage> image = next_stored();
  if (!image) return std::nullopt;
  return std::move(levelled(*image).front());
}

StoredImage FrameReader::only_stored() {
  std::optional<StoredImage> image = next_stored();
  if (!image || next_stored()) throw std::runtime_error(named("it holds several images, where one is needed"));
  return std::move(*image);
}

}  // namespace twistor
