#include "cli/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <optional>

#include "cli/subcommand.hpp"
#include "features/key_file.hpp"
#include "files/output.hpp"
#include "image/image_file.hpp"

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

std::string in_lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

void check_extension(const Output& output) {
  const std::string extension = in_lower_case(output.path.extension());
  if (lists(output.extensions, extension)) return;
  if (!lists(kBinaryFormats, extension) && !lists(kTextFormats, extension)) return;
  throw UsageError(fmt::format("{} would not hold what its name says: name a {} file", output.path.string(),
                               fmt::join(split(output.extensions, ' '), " or ")));
}

// Shells sort by bytes, or by letters and digits alone.
bool may_sort_before(const std::string& first, const std::string& second) {
  const auto letters = [](std::string name) {
    std::erase_if(name, [](unsigned char letter) { return std::ispunct(letter) != 0 || letter == ' '; });
    return in_lower_case(name);
  };
  return first < second || letters(first) <= letters(second);
}

// Empty unless it is a regular file, so that no pipe loses bytes.
std::string first_bytes(const std::filesystem::path& file) {
  constexpr std::size_t kStartBytes = 128;
  if (file == "-" || !std::filesystem::is_regular_file(file)) return {};
  std::string start(kStartBytes, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), kStartBytes);
  return start;
}

// The input after the output, if they stand as `--draw *.png` leaves them when the output's name was forgotten.
// `--draw *` may mix extensions, and is told from a second run by a PNG that Twistor did not write.
std::optional<std::filesystem::path> next_in_wildcard(const std::filesystem::path& output, std::string_view old,
                                                      const std::vector<std::filesystem::path>& inputs) {
  const bool is_foreign = old.starts_with("\x89PNG") && !is_own_png(old);
  const auto expands = [&](const std::string& word, const std::filesystem::path& next) {
    return word == output.native() && std::ranges::count(inputs, next) != 0 &&
           (is_foreign || next.extension() == output.extension()) && may_sort_before(word, next);
  };
  const auto head = std::ranges::adjacent_find(typed_words(), expands);
  return head == typed_words().end() ? std::nullopt : std::optional(std::filesystem::path(head[1]));
}

// As a drawing is beside a photo, and matches are beside COLMAP's features, which `match` guards itself.
bool may_be_earlier_result(std::string_view old, std::string_view input) {
  return (is_own_png(old) && !is_own_png(input)) || looks_like_features(input);
}

void protect_old_file(const Output& output, const std::vector<std::filesystem::path>& inputs) {
  const std::string old = first_bytes(output.path);
  if (old.empty()) return;
  const auto refuse = [&](std::string_view advice) {
    throw UsageError(fmt::format("{} is {} that would be overwritten: {}", output.path.string(),
                                 looks_like_image(old) ? "an image" : "a file like the input", advice));
  };
  const bool draws = lists(output.extensions, ".png") || lists(output.extensions, ".pgm");
  if (looks_like_image(old) && !draws) refuse("name another output");
  const std::optional<std::filesystem::path> next = next_in_wildcard(output.path, old, inputs);
  if (next && !may_be_earlier_result(old, first_bytes(*next))) refuse("if you mean that, name it after the inputs");
}

}  // namespace

void check_files(const std::vector<Output>& outputs, const std::vector<std::filesystem::path>& inputs) {
  std::vector<std::filesystem::path> paths;
  paths.reserve(outputs.size());
  for (const Output& output : outputs) paths.push_back(output.path);
  check_outputs(paths, inputs);
  for (const Output& output : outputs) {
    check_extension(output);
    protect_old_file(output, inputs);
  }
}

}  // namespace twistor::cli
