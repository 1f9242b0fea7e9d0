#include "cli/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "cli/subcommand.hpp"
#include "files/output.hpp"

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

void check_extension(const Output& output) {
  std::string extension = output.path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (output.extensions == kRawBytes || lists(output.extensions, extension)) return;
  if (!lists(kBinaryFormats, extension) && !lists(kTextFormats, extension)) return;
  throw UsageError(fmt::format("{} would not hold what its name says: name a {} file", output.path.string(),
                               fmt::join(split(output.extensions, ' '), " or ")));
}

}  // namespace

void check_files(const std::vector<Output>& outputs, const std::vector<std::filesystem::path>& inputs) {
  std::vector<std::filesystem::path> paths;
  paths.reserve(outputs.size());
  for (const Output& output : outputs) paths.push_back(output.path);
  check_outputs(paths, inputs);
  std::ranges::for_each(outputs, check_extension);
}

}  // namespace twistor::cli
