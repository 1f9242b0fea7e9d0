// Whole streams, against ffmpeg's decoding of them.

#include <fmt/format.h>

#include "iss/checked_device.hpp"
#include "mpeg2/stream_writer.hpp"
#include "mpeg2/studio.hpp"
#include "support/devices.hpp"

namespace twistor::test {
namespace {

Decoded decoded_by_both_models(const std::string& bytes) {
  Decoded decoded = golden_video({bytes});
  CHECK((on_model(device_video, Video{bytes}).result == decoded));
  CHECK(describe(decoded.losses).empty());
  return decoded;
}

TEST_CASE_METHOD(Studio, "every frame is within 50 dB of ffmpeg's") {
  std::string matrix = "8";
  for (int n = 1; n < 64; ++n) matrix += fmt::format(",{}", 9 + n * 37 % 60);
  const std::string options =
      GENERATE_COPY(std::string("-q:v 1 -qmin 1 -dc 11 -bf 2"), "-q:v 31 -bf 3 -g 30",
                    fmt::format("-b:v 400k -bf 2 -lumi_mask 0.3 -scplx_mask 0.5 -non_linear_quant 1 -qmax 28 "
                                "-intra_vlc 1 -alternate_scan 1 -dc 9 {}",
                                kInterlaced),
                    fmt::format("-q:v 2 -bf 1 -ps 90 -intra_vlc 1 -intra_matrix {0} -inter_matrix {0}", matrix),
                    fmt::format("-q:v 2 -bf 2 -pix_fmt yuv422p -dc 10 -inter_matrix {} {}", matrix, kInterlaced),
                    "-q:v 2 -bf 2 -c:v mpeg1video -f mpeg1video");
  CAPTURE(options);
  const Decoded decoded = decoded_by_both_models(film("202:150", 16, options));
  check_alike(raw_frames(decoded), decoded_by_ffmpeg());
  CHECK(y4m_header(decoded.frames.at(0))
            .starts_with(
                fmt::format("YUV4MPEG2 W202 H150 F25:1 I{} ", options.find("ilme") == std::string::npos ? 'p' : 't')));
}

TEST_CASE_METHOD(Studio,
                 "field pictures, 16x8, dual prime, concealment vectors, 4:2:2 and MPEG-1 decode as in ffmpeg") {
  constexpr std::string_view kMixed = "IP PP P BB B PP BB II B P PP IP BB";
  const Recipe recipe = GENERATE_COPY(
      Recipe{.frames = kMixed, .rows = 8}, Recipe{.frames = kMixed, .rows = 8, .seed = 2, .top_field_first = false},
      Recipe{.frames = kMixed, .columns = 40, .seed = 3, .has_concealment_vectors = true},
      Recipe{.frames = kMixed, .rows = 8, .seed = 4, .is_422 = true},
      Recipe{.frames = "I P B B P B I B P B", .rows = 5, .is_mpeg1 = true});
  CAPTURE(recipe.seed, recipe.is_mpeg1);
  write("in.m2v", write_stream(recipe));
  const Decoded decoded = decoded_by_both_models(read("in.m2v"));
  check_alike(raw_frames(decoded), decoded_by_ffmpeg());
  CHECK(decoded.frames.at(0).interlacing == (recipe.is_mpeg1 ? 'p' : recipe.top_field_first ? 't' : 'b'));
}

TEST_CASE_METHOD(Studio, "dual prime from mjpegtools decodes as in ffmpeg") {
  film("128:96", 6, fmt::format("-q:v 2 {}", kInterlaced));
  output(
      "ffmpeg -v error -i in.m2v -vf setsar=1 -f yuv4mpegpipe - | mpeg2enc -v 0 -f 3 -b 3000 -R 0 -I 1 -M 0 "
      "--dualprime-mpeg2 -o dual.m2v");
  const std::string bytes = read("dual.m2v");
  int dual_primes = 0;
  for (const mpeg2::Picture& picture : parsed_pictures(bytes)) {
    for (const auto& macroblock : picture.macroblocks) dual_primes += macroblock.uses_prediction[1];
  }
  CHECK(dual_primes > 10);
  check_alike(raw_frames(decoded_by_both_models(bytes)), decoded_by_ffmpeg("dual.m2v"));
}

TEST_CASE("the engines agree on every kind of picture, and on their colours") {
  const std::string bytes = write_stream({.frames = "IP P BB", .columns = 9, .rows = 8}) +
                            write_stream({.frames = "I P", .columns = 2, .rows = 1, .is_mpeg1 = true}) +
                            write_stream({.frames = "I PP B", .columns = 9, .rows = 8, .is_422 = true});
  const Video video{bytes, GENERATE(false, true)};
  const Decoded decoded = agreed_result(golden_video, device_video, video);
  CHECK(decoded.frames.size() == 8);

  CheckedDevice device({.side = TWISTOR_SIDE});  // which throws if a result depends on undefined state
  Session session = session_on(device);
  CHECK((device_video(session, video) == decoded));
}

#if TWISTOR_SIDE == 8
TEST_CASE_METHOD(Studio, "720x480 at 5 Mbit/s takes at most 640,000 cycles a frame") {
  const Video video{film("720:480", 3, fmt::format("-b:v 5M -bf 1 {}", kInterlaced))};
  const auto [decoded, stats] = on_rtl(device_video, video);
  CHECK((decoded == golden_video(video)));
  CHECK(stats.cycles < 3 * 640'000);
}
#endif

}  // namespace
}  // namespace twistor::test
