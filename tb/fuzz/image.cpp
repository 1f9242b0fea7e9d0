// Any bytes that start as a PNM or a TIFF are either refused with a message, or give an image that survives being
// written and read again.

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "image/image_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (!twistor::looks_like_image(bytes) || bytes.find_first_of("PIM") != 0) return 0;
  twistor::Image image;
  try {
    image = twistor::decode_image(bytes, {.for_features = true, .as_shown = true, .max_side = 200});
  } catch (const std::runtime_error&) {
    return 0;
  }
  if (std::ssize(image.pixels) != std::ptrdiff_t{image.width} * image.height) std::abort();
  if (twistor::decode_image(twistor::encode_pgm(image)).pixels != image.pixels) std::abort();
  return 0;
}
