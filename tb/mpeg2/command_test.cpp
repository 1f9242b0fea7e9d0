// `twistor mpeg2`, as a user runs it.

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/socket.h>
#include <unistd.h>

#include "mpeg2/stream_writer.hpp"
#include "mpeg2/studio.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kSound = "-f lavfi -i sine=d=0.3";

TEST_CASE_METHOD(Studio, "containers give the frames of the bare stream, from a file or a pipe") {
  film("64:48", 7, "-q:v 4 -bf 2");
  const std::string expected = output("twistor mpeg2 in.m2v -o - --engine iss");
  check_alike(split_y4m(expected), decoded_by_ffmpeg());
  const std::array names{"a.ts", "a.mpg", "a.vob", "a.mkv", "a.mp4"};
  output(fmt::format("ffmpeg -v error -fflags +genpts -i in.m2v {} -c:v copy {}", kSound,
                     fmt::join(names, " -c:v copy ")));
  for (const std::string name : names) {
    CAPTURE(name);
    const Outcome outcome = run("twistor mpeg2 --engine golden -o - " + name);
    CHECK(outcome.err.empty());
    CHECK((outcome.out == expected));
  }
  CHECK((output("cat a.ts | twistor mpeg2 - -o - --engine golden") == expected));
  CHECK((output("mv a.vob http:a; twistor mpeg2 http:a -o - --engine golden") == expected));
}

TEST_CASE_METHOD(Studio, "neither a name nor a playlist reaches the network") {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  REQUIRE(bind(listener, reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size) == 0);
  REQUIRE(listen(listener, 4) == 0);

  const std::string url = fmt::format("http://127.0.0.1:{}/a.ts", ntohs(address.sin_port));
  write("list.m3u8", fmt::format("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n", url));
  check_fails("timeout 10 twistor mpeg2 -o - " + url, 1, "No such file");
  check_fails("timeout 10 twistor mpeg2 -o - list.m3u8", 1, "list.m3u8: ");
  CHECK(accept(listener, nullptr, nullptr) < 0);
  close(listener);
}

TEST_CASE_METHOD(Studio, "a second video is announced, and can be chosen") {
  write("a.m2v", write_stream({.frames = "I P P", .columns = 2, .rows = 2}));
  write("b.m2v", write_stream({.frames = "I P P", .columns = 3, .rows = 2}));
  output("ffmpeg -v error -fflags +genpts -i a.m2v -fflags +genpts -i b.m2v -map 0 -map 1 -c copy both.ts");
  const Outcome second = run("twistor mpeg2 both.ts --video 2 -o - --engine golden");
  CHECK(second.out.starts_with("YUV4MPEG2 W48 "));
  CHECK(second.err == "twistor: both.ts: decoded video 2 of 2; --video chooses another\n");
  check_fails("twistor mpeg2 both.ts --video 3 -o - --engine golden", 1, "no video 3, only 2");
}

TEST_CASE_METHOD(Studio,
                 "a recording that is cut at both ends and has lost a packet plays, and its losses are counted") {
  film("96:64", 19, "-q:v 2 -bf 2 -g 6 -sc_threshold 1000000000 -f mpegts");
  std::string bytes = read("in.m2v");
  const std::vector<std::size_t> headers = start_codes(bytes, 0xb3);
  bytes.resize(headers.at(3) + 1000);
  bytes.erase((headers.at(2) / 188 + 3) * 188, 188);
  write("cut.ts", bytes.substr(headers.at(1) - 1500));
  const Outcome outcome = run("twistor mpeg2 cut.ts -o - --engine golden");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, ContainsSubstring(" leading pictures whose reference") &&
                              ContainsSubstring("concealed 1 damaged slice\n") &&
                              ContainsSubstring("1 picture is cut short"));
  const RawFrames ours = split_y4m(outcome.out);
  const RawFrames theirs = decoded_by_ffmpeg("cut.ts");
  REQUIRE(ours.size() == theirs.size());
  check_alike({ours.begin(), ours.begin() + 4}, {theirs.begin(), theirs.begin() + 4});
}

TEST_CASE_METHOD(Studio, "a program stream plays though damage hides its format") {
  std::string bytes = film("64:48", 3, "-q:v 4 -f vob");
  bytes.replace(start_codes(bytes, 2).at(0) + 8, 4, std::string_view("\0\0\1\xb6", 4));
  write("in.vob", bytes);
  const Outcome outcome = run("twistor mpeg2 in.vob -o - --engine golden");
  CHECK(outcome.err == "twistor: in.vob: concealed 1 damaged slice\n");
  CHECK(split_y4m(outcome.out).size() == 3);
}

TEST_CASE_METHOD(Studio, "frames come out while the input is still open") {
  write("in.m2v", write_stream({.frames = "I P P P P P P P P P P P P P P P P P P P", .columns = 20, .rows = 10}));
  CHECK(output("mkfifo in out; twistor mpeg2 in -o out --engine golden 2>/dev/null & exec 3>in; cat in.m2v >&3 &"
               "timeout 20 head -c 300000 out | wc -c") == "300000\n");
}

TEST_CASE_METHOD(Studio, "pictures have the colours that the stream's matrix gives") {
  const std::string colours = GENERATE("bt709", "smpte170m", "bt709 -pix_fmt yuv422p -flags +ildct+ilme");
  film("96:64", 2, "-q:v 2 -colorspace " + colours);
  output("twistor mpeg2 in.m2v -o ours.png --engine iss");
  CHECK(list() == "in.m2v ours-0001.png ours-0002.png");
  CHECK(psnr(output("ffmpeg -v error -i ours-%04d.png -f rawvideo -"),
             output("ffmpeg -v error -i in.m2v -sws_flags neighbor+accurate_rnd+full_chroma_int -pix_fmt rgb24 -f "
                    "rawvideo -")) > 48);
}

TEST_CASE_METHOD(Studio, "what cannot be decoded is refused by name, and the old output stays") {
  write("out.y4m", "YUV4MPEG2 old");
  const auto check_refused = [&](const std::string& bytes, const std::string& message) {
    write("bad.m2v", bytes);
    check_fails("twistor mpeg2 bad.m2v -o out.y4m --engine golden", 1, "bad.m2v: " + message);
  };
  check_refused(film("48:48", 2, "").replace(17, 1, "\x8e"), "4:4:4");
  check_refused(film("4112:16", 2, ""), "the pictures are 4112x16, over the limit");
  check_refused(film("48:48", 2, "-c:v mpeg4 -f avi"), "it holds mpeg4, not");
  check_refused(write_stream({.frames = "P P B"}), "the video has no I picture");
  check_refused("", "not MPEG video");
  check_refused("Dear reader,\n", "not MPEG video");
  CHECK(read("out.y4m") == "YUV4MPEG2 old");
  check_fails("twistor mpeg2 bad.m2v -o in.m2v", 2, ".y4m");
  CHECK(list() == "bad.m2v in.m2v out.y4m");
}

}  // namespace
}  // namespace twistor::test
