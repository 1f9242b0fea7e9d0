// Any bytes after a P are either refused with a message, or give an image that survives being written and read again.

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "image/image_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size != 0 && data[0] != 'P') return 0;
  twistor::Image image;
  try {
    image = twistor::decode_image({reinterpret_cast<const char*>(data), size});
  } catch (const std::runtime_error&) {
    return 0;
  }
  if (image.pixels.size() > size || std::ssize(image.pixels) != std::ptrdiff_t{image.width} * image.height)
    std::abort();
  if (twistor::decode_image(twistor::encode_pgm(image)).pixels != image.pixels) std::abort();
  return 0;
}
