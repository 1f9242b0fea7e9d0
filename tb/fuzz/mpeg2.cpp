// Whatever the parser makes of a stream, the decoder must be able to follow without leaving its frames.

#include "programs/mpeg2/mpeg2.hpp"

#include <stdexcept>

#include "programs/mpeg2/bits.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace mpeg2 = twistor::mpeg2;
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  const auto read = [&] {
    const std::string_view piece = rest.substr(0, 61);
    rest.remove_prefix(piece.size());
    return piece;
  };
  // A few bytes can stand for a picture of any size, and large ones would only slow the search. So would decoding all.
  constexpr int kLargestSide = 96;
  try {
    if (size % 8 != 0) {
      mpeg2::Losses losses;
      for (const auto next = mpeg2::parse_stream(read, losses, kLargestSide); next();) continue;
    } else {
      const bool makes_rgb = size % 32 == 0;
      mpeg2::FrameReader frames(read, mpeg2::golden_decoder(makes_rgb), kLargestSide);
      while (const auto frame = frames.next()) makes_rgb ? void(to_canvas(*frame)) : void(y4m_frame(*frame));
    }
  } catch (const mpeg2::Damage&) {
    throw;  // none may leave the parser
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}
