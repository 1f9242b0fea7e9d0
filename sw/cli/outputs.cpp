#include "cli/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <mutex>

#include "cli/subcommand.hpp"
#include "features/key_file.hpp"
#include "files/input.hpp"
#include "files/npy.hpp"
#include "image/image_file.hpp"
#include "isa/program_image.hpp"

namespace twistor::cli {
namespace {

// What Twistor reads or writes, and what else lies in a folder of pictures.
constexpr std::string_view kBinaryFormats =
    ".png .pgm .ppm .pbm .pnm .jpg .jpeg .tif .tiff .bmp .webp .gif .heic .avif .jp2 .exr .dng .pdf "
    ".npy .npz .mat .h5 .y4m .m2v .mpg .mpeg .ts .vob .mp4 .mkv .mov .avi .fst .vcd .gz .zip";
constexpr std::string_view kTextFormats = ".key .csv .json .s .inc .c .h";

bool lists(std::string_view extensions, std::string_view extension) {
  return std::ranges::count(split(extensions, ' '), extension) != 0;
}

std::string extension_of(const std::filesystem::path& path) {
  std::string text = path.extension();
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

void check_extension(const Output& output) {
  const std::string extension = extension_of(output.path);
  if (lists(output.extensions, extension)) return;
  if (!lists(kBinaryFormats, extension) && !lists(kTextFormats, extension)) return;
  throw UsageError(fmt::format("{} would not hold what its name says: name a {} file", output.path.string(),
                               fmt::join(split(output.extensions, ' '), " or ")));
}

constexpr std::string_view kPicture = "a picture";
constexpr std::string_view kFeatures = "features";
constexpr std::string_view kText = "text";
constexpr std::string_view kData = "binary data";
constexpr std::string_view kDisassembly = "a disassembly";

bool looks_like_disassembly(std::string_view start) {
  return start.substr(0, start.find('\n')).find("\"this was assembled for a side of ") != std::string_view::npos;
}

struct Kind {
  std::string_view name;
  std::string_view extensions;
  bool (*starts)(std::string_view bytes);
};

// A file that is none of these is text.
constexpr auto kKinds = std::to_array<Kind>({
    {kPicture, ".png .pgm", looks_like_image},
    {"a NumPy array", ".npy", looks_like_npy},
    {"a NumPy archive", ".npz", looks_like_npz},
    {"a video", ".y4m", [](std::string_view bytes) { return bytes.starts_with("YUV4MPEG2"); }},
    {"a program image", ".img .bin", is_program_image},
    {kDisassembly, ".s", looks_like_disassembly},
    {kData, ".raw .fst", [](std::string_view bytes) { return bytes.find('\0') != std::string_view::npos; }},
});

std::string_view kind_written(const Output& output) {
  if (output.holds_features) return kFeatures;
  if (lists(output.extensions, ".raw")) return kData;
  if (lists(output.extensions, ".s")) return kDisassembly;
  std::string extension = extension_of(output.path);
  if (!lists(output.extensions, extension)) extension = output.extensions.substr(0, output.extensions.find(' '));
  const auto* kind = std::ranges::find_if(kKinds, [&](const Kind& each) { return lists(each.extensions, extension); });
  return kind == kKinds.end() ? kText : kind->name;
}

std::string_view kind_found(const std::filesystem::path& file, std::string_view start) {
  const auto* kind = std::ranges::find_if(kKinds, [&](const Kind& each) { return each.starts(start); });
  if (kind != kKinds.end()) return kind->name;
  // A line of matches may begin with the same two numbers.
  const std::string_view line = start.substr(0, start.find('\n'));
  const bool has_header = looks_like_features(line) && std::ranges::count(line, ' ') < 2;
  return has_header || extension_of(file) == ".key" ? kFeatures : kText;
}

void protect_old_file(const Output& output) {
  const std::string old = naming_input(output.path, [&] { return std::string(InputStream(output.path).start()); });
  const std::string_view found = kind_found(output.path, old);
  const std::string_view written = kind_written(output);
  const auto refuse = [&](std::string_view what) {
    throw UsageError(fmt::format("{} holds {}: name another output, or remove it", output.path.string(), what));
  };
  // Raw bytes may well look like text.
  if (old.empty() || (written == kData && found == kText && lists(output.extensions, ".raw"))) return;
  if (found != written) refuse(fmt::format("{}, and would be replaced by {}", found, written));
  if (found == kPicture && !is_own_picture(old))
    refuse(fmt::format("a picture that {} did not write", picture_maker()));
}

}  // namespace

void OutputGuard::claim(const Output& output) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const bool is_file = names_.claim(output.path);
  check_extension(output);
  if (!is_file) return;
  if (std::filesystem::exists(output.path)) protect_old_file(output);
  outlive_readers();
}

OutputGuard check_files(const std::vector<Output>& outputs, const std::vector<std::filesystem::path>& inputs) {
  OutputGuard guard(inputs);
  for (const Output& output : outputs) guard.claim(output);
  return guard;
}

std::string pgm_for(const std::filesystem::path& output, const Image& image) {
  return encode_pgm(image, is_stream(output) ? "" : picture_maker());
}

}  // namespace twistor::cli
