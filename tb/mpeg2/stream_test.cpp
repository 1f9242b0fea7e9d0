// Streams that the system's ffmpeg makes from a sample picture, against its own decoding of them.

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "programs/mpeg2/mpeg2.hpp"
#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

constexpr std::string_view kInterlaced = "-flags +ildct+ilme -top 1";

class Studio : public Scratch {
 public:
  // A scene that turns, pans and has grain. Interlaced, its fields are from different moments.
  mpeg2::Job film(std::string_view size, int frames, std::string_view options) const {
    const bool interlaced = options.find("ilme") != std::string_view::npos;
    output(
        fmt::format("ffmpeg -v error -y -loop 1 -framerate {} -i '{}/samples/scene.jpg' -frames:v {} "
                    "-vf 'rotate=t/3,crop=360:240:90+60*sin(9*t):80,scale={},format=yuv420p,noise=alls=6:allf=t{}' "
                    "-c:v mpeg2video {} in.m2v",
                    interlaced ? 50 : 25, TWISTOR_SOURCE_DIR, frames, size, interlaced ? ",interlace" : "", options));
    return {read("in.m2v")};
  }
};

double psnr(std::string_view one, std::string_view other) {
  REQUIRE(one.size() == other.size());
  double squares = 1e-9;
  for (std::size_t n = 0; n < one.size(); ++n)
    squares += std::pow(static_cast<std::uint8_t>(one[n]) - static_cast<std::uint8_t>(other[n]), 2);
  return 10 * std::log10(255.0 * 255 * static_cast<double>(one.size()) / squares);
}

TEST_CASE_METHOD(Studio, "every frame is within 50 dB of ffmpeg's") {
  constexpr int kFrames = 16;
  std::string matrix = "8";
  for (int n = 1; n < 64; ++n) matrix += fmt::format(",{}", 9 + n * 37 % 60);
  const std::string options =
      GENERATE_COPY(std::string("-q:v 4"), "-q:v 1 -qmin 1 -dc 11 -bf 2", "-q:v 31 -bf 3 -g 30",
                    fmt::format("-q:v 3 -bf 2 {}", kInterlaced),
                    fmt::format("-b:v 400k -bf 2 -lumi_mask 0.3 -scplx_mask 0.5 -non_linear_quant 1 -qmax 28 "
                                "-intra_vlc 1 -alternate_scan 1 -dc 9 {}",
                                kInterlaced),
                    fmt::format("-q:v 2 -bf 1 -ps 90 -intra_vlc 1 -intra_matrix {0} -inter_matrix {0}", matrix));
  CAPTURE(options);
  film("202:150", kFrames, options);
  output(
      "twistor mpeg2 in.m2v -o ours.y4m --engine iss; twistor mpeg2 - -o - --engine golden <in.m2v | cmp - ours.y4m");
  const std::string ours = output("ffmpeg -v error -i ours.y4m -f rawvideo -");
  const std::string theirs = output("ffmpeg -v error -i in.m2v -vsync passthrough -f rawvideo -");
  constexpr std::size_t kFrameBytes = 202 * 150 * 3 / 2;
  REQUIRE(ours.size() == kFrames * kFrameBytes);
  for (std::size_t start = 0; start < ours.size(); start += kFrameBytes) {
    CHECK(psnr(ours.substr(start, kFrameBytes), theirs.substr(start, kFrameBytes)) > 50);
  }
  CHECK(read("ours.y4m")
            .starts_with(
                fmt::format("YUV4MPEG2 W202 H150 F25:1 I{} ", options.find("ilme") == std::string::npos ? 'p' : 't')));
}

TEST_CASE_METHOD(Studio, "the engines agree on interlaced I, P and B pictures, and on their colours") {
  mpeg2::Job job = film("144:128", 4, fmt::format("-q:v 3 -bf 2 {}", kInterlaced));
  job.makes_rgb = GENERATE(false, true);
  CHECK(agreed_result("mpeg2", mpeg2::golden_frames, mpeg2::device_frames, job).size() == 4);
}

TEST_CASE_METHOD(Studio, "pictures have the colours that the stream's matrix gives") {
  const std::string matrix = GENERATE("bt709", "smpte170m");
  film("96:64", 2, "-q:v 2 -colorspace " + matrix);
  output("twistor mpeg2 in.m2v -o ours.png --engine iss");
  CHECK(list() == "in.m2v ours-0001.png ours-0002.png");
  CHECK(psnr(output("ffmpeg -v error -i ours-%04d.png -f rawvideo -"),
             output("ffmpeg -v error -i in.m2v -sws_flags neighbor+accurate_rnd+full_chroma_int -pix_fmt rgb24 -f "
                    "rawvideo -")) > 48);
}

#if TWISTOR_SIDE == 8
TEST_CASE_METHOD(Studio, "720x480 at 5 Mbit/s takes at most a million cycles a frame") {
  const mpeg2::Job job = film("720:480", 4, fmt::format("-b:v 5M -bf 2 {}", kInterlaced));
  const auto [frames, stats] = on_rtl("mpeg2", mpeg2::device_frames, job);
  CHECK((frames == mpeg2::golden_frames(job)));
  CHECK(stats.cycles < 4'000'000);
}
#endif

TEST_CASE_METHOD(Studio, "a damaged stream is refused, or decodes alike in both models") {
  const mpeg2::Job whole = film("48:64", 4, fmt::format("-q:v 12 -bf 2 {}", kInterlaced));
  std::mt19937 random(1);
  int decoded = 0;
  for (int trial = 0; trial < 300; ++trial) {
    mpeg2::Job job = whole;
    job.bytes[random() % job.bytes.size()] ^= static_cast<char>(1 << random() % 8);
    try {
      survey(job);
    } catch (const std::runtime_error&) {
      continue;
    }
    ++decoded;
    REQUIRE((on_model("mpeg2", mpeg2::device_frames, job, 4).result == mpeg2::golden_frames(job)));
  }
  CHECK(decoded > 30);
  CHECK(decoded < 270);
}

TEST_CASE_METHOD(Studio, "what is not supported is refused by name, and the old output stays") {
  write("out.y4m", "old");
  const auto check_refused = [&](const std::string& bytes, const std::string& message) {
    write("bad.m2v", bytes);
    check_fails("twistor mpeg2 bad.m2v -o out.y4m", 1, message);
  };
  const std::string good = film("48:48", 3, "-q:v 5").bytes;
  std::string fields = good;
  fields[fields.find(std::string("\0\0\1\xb5\x8f", 5)) + 6] ^= 2;
  check_refused(fields, "bad.m2v: field pictures");
  check_refused(good.substr(0, good.size() - 9), "after picture 2: ");
  check_refused(good + film("64:48", 1, "").bytes, "a change of size");
  check_refused(film("48:48", 1, "-pix_fmt yuv422p").bytes, "4:2:2");
  check_refused(film("48:48", 1, "-c:v mpeg1video -f mpeg1video").bytes, "MPEG-1");
  check_refused(film("48:48", 1, "-f vob").bytes, "program or transport stream");
  check_refused(film("2048:48", 1, "").bytes, "over the limit");
  check_refused("", "empty");
  check_refused("GIF89a", "not an MPEG-2 video");
  CHECK(read("out.y4m") == "old");
}

}  // namespace
}  // namespace twistor::test
