#include "image/ffmpeg.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <libavutil/ffversion.h>

#include <array>
#include <stdexcept>

namespace twistor {
namespace {

using Libraries = std::array<void*, 2>;

void* load_library(const char* name) {
  void* library = dlopen(name, RTLD_LAZY);
  if (library != nullptr) return library;
  throw std::runtime_error(
      fmt::format("this kind of file needs the libraries of FFmpeg {}, or another release of that major version ({}). "
                  "Install those, or build Twistor on this system, or convert the file to PNG or TIFF",
                  FFMPEG_VERSION, dlerror()));
}

// libavformat brings libavcodec and libavutil. The versions are those of the headers.
Libraries load_libraries() {
  const Libraries libraries{load_library("libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR)),
                            load_library("libswscale.so." AV_STRINGIFY(LIBSWSCALE_VERSION_MAJOR))};
  reinterpret_cast<decltype(&av_log_set_level)>(dlsym(libraries[0], "av_log_set_level"))(AV_LOG_QUIET);
  return libraries;
}

}  // namespace

void* ffmpeg_function(const char* name) {
  static const Libraries libraries = load_libraries();
  for (void* library : libraries) {
    if (void* function = dlsym(library, name)) return function;
  }
  throw std::runtime_error(fmt::format("FFmpeg has no {}", name));
}

std::string ffmpeg_error(int result) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  FFMPEG(av_strerror)(result, text.data(), text.size());
  return text.data();
}

}  // namespace twistor
