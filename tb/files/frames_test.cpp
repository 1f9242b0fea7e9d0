// Orientation, inputs of several images, and video.

#include "image/frames.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <tiff.h>
#include <unistd.h>

#include <algorithm>

#include "image/container.hpp"
#include "image/image.hpp"
#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Bytes = std::vector<std::uint8_t>;

std::vector<Image> all_frames(FrameReader& reader) {
  std::vector<Image> frames;
  while (std::optional<Image> frame = reader.next()) frames.push_back(std::move(*frame));
  return frames;
}

Bytes first_pixels(const std::string& file, const ReadOptions& options = {}) {
  FrameReader reader(InputStream::of_bytes(file), "", options);
  Bytes pixels;
  for (const Image& frame : all_frames(reader)) pixels.push_back(frame.pixels.front());
  return pixels;
}

std::string with_segment(std::string jpeg, char marker, const std::string& data) {
  return jpeg.insert(2, std::string{'\xff', marker, 0, static_cast<char>(data.size() + 2)} + data);
}

std::string with_exif(const std::string& jpeg, int orientation) {
  return with_segment(jpeg, '\xe1', std::string("Exif\0\0", 6) + exif_block(orientation));
}

TEST_CASE("every format's orientation is followed when the picture is wanted as shown") {
  const std::vector<Bytes> shown{{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3},
                                 {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3}, {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  const int orientation = GENERATE(range(1, 9));
  const std::vector<int> samples{40, 80, 120, 160, 200, 240};
  const std::string chunk = png_chunk("eXIf", exif_block(orientation));
  std::string late_png = png_file({3, 2}, samples);
  late_png.insert(late_png.size() - 12, chunk);
  std::vector<double> inks;
  for (const int sample : samples) inks.insert(inks.end(), {0, 0, 0, 255.0 - sample});
  const auto ranks = [](Image image) {
    for (std::uint8_t& pixel : image.pixels) pixel = static_cast<std::uint8_t>((pixel + 20) / 40);
    return image.pixels;
  };
  for (const std::string& file :
       {with_exif(jpeg_file(3, 2, 1, samples), orientation),
        png_file({3, 2, 8, PngColour::kGrey, false, chunk}, samples), late_png,
        webp_file({3, 2, {samples.begin(), samples.end()}}, exif_block(orientation)),
        tiff_file({{3, 2, {samples.begin(), samples.end()}, 8, {{TIFFTAG_ORIENTATION, orientation}}}}),
        tiff_file(
            {{3, 2, inks, 8, {{TIFFTAG_ORIENTATION, orientation}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED}}}})}) {
    INFO(file.substr(1, 3) << ' ' << orientation);
    const Image turned = decode_image(file, {.as_shown = true});
    CHECK(turned.width == (orientation > 4 ? 2 : 3));
    CHECK(ranks(turned) == shown.begin()[orientation - 1]);
    CHECK(ranks(decode_image(file)) == shown.front());
  }
}

TEST_CASE("files that follow one another give all their images, and are refused as one") {
  const auto first = forms_of({2, 1, {10, 200}});
  const auto second = forms_of({2, 1, {20, 200}});
  for (std::size_t n = 0; n < first.size(); ++n) {
    INFO(first[n].first);
    CHECK(first_pixels(first[n].second + second[n].second) == Bytes{10, 20});
    CHECK(first_pixels(first[0].second + second[n].second) == Bytes{10, 20});
    CHECK(first_pixels(first[n].second + second[0].second) == Bytes{10, 20});
    CHECK_THROWS_WITH(decode_image(first[n].second + second[n].second), ContainsSubstring("several images"));
  }
  CHECK(first_pixels(jpeg_file(1, 1, 1, {10}) + jpeg_file(1, 1, 1, {20})) == Bytes{10, 20});
  CHECK_THROWS_WITH(first_pixels(first[0].second + "P5 9 9 255\nab"), ContainsSubstring("truncated"));
}

TEST_CASE("a TIFF's pages are images, and its thumbnail is none") {
  const TiffPage thumbnail{1, 1, {99}, 8, {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}}};
  CHECK(first_pixels(tiff_file({{1, 1, {1}}, thumbnail, {2, 1, {2, 0}}, {1, 1, {3}}})) == Bytes{1, 2, 3});
  CHECK(decode_image(tiff_file({thumbnail, {1, 1, {7}}})).pixels == Bytes{7});
  CHECK_THROWS_WITH(decode_image(tiff_file({thumbnail})), ContainsSubstring("only a preview"));
  CHECK_THROWS_WITH(decode_image(tiff_file({{1, 1, {7}, 8, {{TIFFTAG_IMAGEDEPTH, 2}}}})), ContainsSubstring("stack"));
  const std::string pages = tiff_file({{1, 1, {1}}, {1, 1, {2}}});
  CHECK_THROWS_WITH(first_pixels(pages.substr(0, pages.size() - 60)), ContainsSubstring("truncated"));
}

TEST_CASE("what a camera appends to a photo is no second photo") {
  const std::string photo = with_exif(jpeg_file(2, 1, 1, {10, 10}), 1);
  const std::string preview = jpeg_file(1, 1, 1, {99});
  const std::string index =
      std::string("MPF\0", 4) + std::string(22, '\0') + std::string("\xb0\1\0\4\0\0\0\1\0\0\0\2", 12);
  const std::string announcing = with_segment(photo, '\xe2', index);
  int notes = 0;
  const ReadOptions options{.note = [&](const std::string&) { ++notes; }};
  CHECK(first_pixels(photo + "a camera's own data", options) == Bytes{10});
  CHECK(first_pixels(photo + photo, options) == Bytes{10, 10});
  CHECK(first_pixels(announcing + with_exif(preview, 1) + announcing + preview, options) == Bytes{10, 10});
  CHECK(first_pixels(announcing + jpeg_file(2, 1, 1, {20, 20}), options) == Bytes{10, 20});
  CHECK(notes == 0);
  CHECK(first_pixels(photo + preview, options) == Bytes{10});
  CHECK(notes == 1);
}

TEST_CASE("video's luma is brought to full range") {
  const std::string frames =
      "FRAME\n\x10...\x80\x80"
      "FRAME\n\xeb...\x80\x80"
      "FRAME\n\x59...\x80\x80";
  CHECK(first_pixels("YUV4MPEG2 W2 H2 F25:1 C420\n" + frames) == Bytes{0, 255, 85});
  CHECK(first_pixels("YUV4MPEG2 W2 H2 F25:1 C420 XCOLORRANGE=FULL\n" + frames) == Bytes{16, 235, 89});
}

TEST_CASE_METHOD(Scratch, "a video gives every frame in order, and says if it is cut") {
  std::vector<Image> pictures;
  for (unsigned n = 0; n < 5; ++n) {
    pictures.push_back(textured_image(48, 32, n + 1));
    write(fmt::format("{}.pgm", n), encode_pgm(pictures.back()));
  }
  output(
      "ffmpeg -v error -framerate 5 -i %d.pgm -c:v ffv1 a.mkv -c:v mpeg4 -q 1 -bf 2 -movflags faststart b.mp4 -c:v "
      "mpeg2video -q 1 -strict -1 "
      "c.ts"
      " d.apng -c:v libwebp_anim -lossless 1 -pix_fmt bgra e.webp");
  const auto is_near = [](const Image& frame, const Image& picture) {
    return std::ranges::equal(frame.pixels, picture.pixels, [](int a, int b) { return std::abs(a - b) < 24; });
  };
  for (const char* name : {"a.mkv", "b.mp4", "c.ts", "d.apng", "e.webp"}) {
    INFO(name);
    FrameReader reader(path(name));
    CHECK(std::ranges::equal(all_frames(reader), pictures, is_near));
  }

  // The track's matrix, for a quarter turn clockwise.
  std::string phone = read("b.mp4");
  phone.replace(phone.find("tkhd") + 44, 20, std::string("\0\0\0\0\0\1\0\0\0\0\0\0\xff\xff\0\0\0\0\0\0", 20));
  const Image shown = FrameReader(InputStream::of_bytes(phone), "", {.as_shown = true}).next().value_or(Image{});
  REQUIRE(shown.width == 32);
  CHECK(shown.pixels[31] == first_pixels(phone).front());

  CHECK_THROWS_WITH(first_pixels(phone.substr(0, phone.size() - 600)), ContainsSubstring("truncated"));
  CHECK_THROWS_WITH(first_pixels(phone.substr(0, phone.find("moov") - 4)), ContainsSubstring("truncated"));
  std::string notes;
  const ReadOptions noting{.note = [&](const std::string& line) { notes += line; }};
  const std::string matroska = read("a.mkv");
  CHECK(first_pixels(matroska, noting).size() == 5);
  CHECK(notes.empty());
  CHECK(first_pixels(matroska.substr(0, matroska.size() / 2), noting).size() < 5);
  CHECK_THAT(notes, ContainsSubstring("may be truncated"));
}

// Three frames in several containers, and a reader that keeps its notes.
class Clips : public Scratch {
 public:
  Clips() {
    for (unsigned n = 0; n < 3; ++n) write(fmt::format("{}.pgm", n), encode_pgm(textured_image(80, 64, n + 1)));
    output(
        "ffmpeg -v error -i %d.pgm a.gif a.apng a.y4m -c:v ffv1 a.mkv -c:v mpeg4 a.mp4 -c:v mjpeg -q 1 a.avi -g 1 -q 1 "
        "a.m2v -g 1 -q 1 a.ts -g 1 -q 1 -mpegts_start_pid 512 b.ts");
  }

  // Through a pipe.
  std::size_t frames(const std::string& bytes) {
    write("input", bytes);
    notes.clear();
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(
        popen(fmt::format("cat '{}'", path("input").string()).c_str(), "r"), pclose);  // NOLINT(cert-env33-c)
    FrameReader reader(fmt::format("/dev/fd/{}", fileno(pipe.get())),
                       {.note = [&](const std::string& line) { notes += line; }});
    return all_frames(reader).size();
  }

  std::string notes;
};

TEST_CASE_METHOD(Clips, "every frame of joined or cut files is given, or there is a message") {
  const std::string still = encode_png(textured_image(48, 32));
  for (const char* name : {"a.gif", "a.apng", "a.y4m", "a.mkv", "a.mp4", "a.avi", "a.m2v", "a.ts"}) {
    INFO(name);
    CHECK(frames(read(name)) == 3);
    CHECK(frames(still + read(name)) == 4);
    CHECK(notes.empty());
  }
  for (const char* name : {"a.gif", "a.apng", "a.y4m"}) {
    INFO(name);
    CHECK_THROWS_WITH(frames(read(name) + still),
                      ContainsSubstring("another file follows") || ContainsSubstring("damaged"));
  }
  for (const std::string& joined :
       {read("a.mkv") + still, read("a.mp4") + read("a.mp4"), read("a.ts") + read("b.ts")}) {
    CHECK(frames(joined) == 3);
    CHECK_THAT(notes, ContainsSubstring("left out"));
  }
  for (const char* name : {"a.gif", "a.apng", "a.y4m", "a.mkv", "a.avi", "a.m2v"}) {
    INFO(name);
    CHECK(frames(read(name).substr(0, read(name).size() - 250)) == 2);
    CHECK_THAT(notes, ContainsSubstring("truncated") || ContainsSubstring("damaged"));
  }
  CHECK(frames(with_exif(jpeg_file(1, 1, 1, {10}), 1) + read("a.mp4")) == 1);
  CHECK_THAT(notes, ContainsSubstring("a video after the photo"));
  CHECK(frames(still + std::string(still.size(), '?')) == 1);
  CHECK_THAT(notes, ContainsSubstring("left out"));
}

TEST_CASE("a stack in one page of a TIFF is refused") {
  TiffPage page{32, 32, std::vector<double>(1024)};
  page.texts = {{TIFFTAG_IMAGEDESCRIPTION, GENERATE("ImageJ=1.54\nimages=2\n", R"({"truncated": true})")}};
  CHECK(first_pixels(tiff_file({page})).size() == 1);
  CHECK_THROWS_WITH(first_pixels(tiff_file({page}) + std::string(1024, 'x')), ContainsSubstring("stack"));
}

TEST_CASE("a playlist is refused by name, and its address is not called") {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  REQUIRE(bind(server, reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(listen(server, 4) == 0);
  REQUIRE(getsockname(server, reinterpret_cast<sockaddr*>(&address), &size) == 0);
  const std::string url = fmt::format("http://127.0.0.1:{}/a.mp4", ntohs(address.sin_port));
  for (const std::string& list : {"ffconcat version 1.0\nfile " + url + "\n",
                                  "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + url + "\n#EXT-X-ENDLIST\n",
                                  R"(<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>)"
                                  R"(<AdaptationSet contentType="video"><Representation id="0"><BaseURL>)" +
                                      url + "</BaseURL></Representation></AdaptationSet></Period></MPD>"}) {
    // Later versions of FFmpeg know no playlist that has no name.
    CHECK_THROWS_WITH(decode_image(list), ContainsSubstring("playlist") || ContainsSubstring("nor a video"));
    InputStream input = InputStream::of_bytes(list);
    CHECK_THROWS(Container(input, Container::Purpose::kUnpack));
    CHECK(first_pixels("P5 1 1 255\na" + list) == Bytes{'a'});
  }
  CHECK_THROWS_WITH(decode_image("ffconcat version 1.0\nfile a.y4m\n"), ContainsSubstring("playlist (concat)"));
  CHECK(accept(server, nullptr, nullptr) < 0);
  close(server);
}

TEST_CASE("shrinking takes the mean of each area") {
  CHECK(shrink({4, 2, {0, 10, 20, 30, 40, 50, 60, 72}}, 2).pixels == Bytes{25, 46});
  CHECK(shrink({3, 1, {30, 60, 120}}, 2).pixels == Bytes{40, 100});
  CHECK(shrink({1, 9, Bytes(9, 255)}, 2).pixels == Bytes{255, 255});
  CHECK(shrink({2, 1, {1, 2}}, 5).pixels == Bytes{1, 2});
}

}  // namespace
}  // namespace twistor::test
