// What `twistor mpeg2` writes has the shape and the running time that a player shows.

#include <fmt/format.h>

#include "mpeg2/stream_writer.hpp"
#include "mpeg2/studio.hpp"
#include "support/catch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

class Player : public Studio {
 public:
  void check_pixel_aspect(std::string_view name, const std::string& aspect) const {
    for (const char* command : {"twistor mpeg2 {} -o - --engine golden", "ffmpeg -v error -i {} -f yuv4mpegpipe -"}) {
      const std::string video = output(fmt::format(fmt::runtime(command), name));
      CHECK_THAT(video.substr(0, video.find('\n')), ContainsSubstring(" A" + aspect + " "));
    }
  }
};

TEST_CASE_METHOD(Player, "a display window changes the pixels' shape only where players let it") {
  constexpr int kSquare = 1;
  constexpr int kNarrow = 2;
  constexpr int kWide = 3;
  const auto [code, width, height, aspect] = GENERATE_COPY(table<int, int, int, std::string>({
      {kWide, 60, 64, "64:45"},    // pan-scan, as DVDs have it
      {kNarrow, 60, 64, "64:45"},  // and as the standard does
      {kWide, 80, 48, "16:15"},    // letterbox
      {kNarrow, 78, 64, "16:15"},  // margins for overscan
      {kNarrow, 160, 128, "16:15"},
      {kNarrow, 60, 0, "16:15"},
      {kSquare, 60, 64, "1:1"},
  }));
  CAPTURE(code, width, height);
  write("in.m2v", write_stream({.frames = "I P", .rows = 4, .aspect_code = code, .window = {width, height}}));
  check_pixel_aspect("in.m2v", aspect);
}

TEST_CASE_METHOD(Player, "a container's word on the shape comes first") {
  film("80:64", 2, "-aspect 4:3");
  output("ffmpeg -v error -fflags +genpts -i in.m2v -c copy -aspect 16:9 a.mkv -c copy -aspect 16:9 a.mov");
  check_pixel_aspect("in.m2v", "16:15");
  check_pixel_aspect("a.mkv", "64:45");
  check_pixel_aspect("a.mov", "64:45");
}

TEST_CASE_METHOD(Player, "a change of format goes on in another file") {
  const auto [second, change, header] = GENERATE(table<Recipe, std::string, std::string>({
      {{.frames = "I P B", .columns = 3}, "size changes to 48x96", "W48 H96 F25:1 It A1:1 C420mpeg2"},
      {{.frames = "I P B", .aspect_code = 3}, "pixel aspect changes to 32:15", "W80 H96 F25:1 It A32:15 C420mpeg2"},
      {{.frames = "I P B", .rate_code = 6}, "rate changes to 50:1", "W80 H96 F50:1 It A1:1 C420mpeg2"},
      {{.frames = "I P B", .is_422 = true}, "chroma changes to 4:2:2", "W80 H96 F25:1 It A1:1 C422"},
  }));
  write("in.m2v", write_stream({.frames = "I P"}) + write_stream(second));
  CHECK_THAT(run("twistor mpeg2 in.m2v -o out.y4m --engine iss").err, ContainsSubstring(change + " at frame 3"));
  CHECK(split_y4m(read("out.y4m")).size() == 2);
  CHECK(read("out-0003.y4m").starts_with("YUV4MPEG2 " + header + "\n"));
  CHECK((split_y4m(read("out-0003.y4m")) == raw_frames(golden_video({write_stream(second)}))));
  check_fails("twistor mpeg2 in.m2v -o - --engine golden", 1, "write NAME.y4m or NAME.png");
}

TEST_CASE_METHOD(Player, "a change of field order is announced") {
  write("in.m2v", write_stream({.frames = "I P"}) + write_stream({.frames = "I PP B", .top_field_first = false}));
  CHECK_THAT(run("twistor mpeg2 in.m2v -o - --engine golden").err, ContainsSubstring("header's in 3 of the frames"));
}

TEST_CASE_METHOD(Player, "a frame is written for as long as its flags say that it is shown") {
  // The frames are coded as 0 3 1 2 4 5 6 7.
  const auto [is_progressive, fields, shown] = GENERATE(table<bool, std::string, std::string>({
      {false, "32233232", "0012344567"},  // film with 3:2 pull-down
      {false, "22222223", "012345677"},
      {true, "64424262", "000112334456667"},
  }));
  CAPTURE(fields);
  const std::string bytes =
      write_stream({.frames = "I P B B P P P P", .is_progressive = is_progressive, .shown_fields = fields});
  write("in.m2v", bytes);
  const RawFrames frames = raw_frames(golden_video({bytes}));
  RawFrames expected;
  for (const char number : shown) expected.push_back(frames.at(static_cast<std::size_t>(number - '0')));
  CHECK((split_y4m(output("twistor mpeg2 in.m2v -o - --engine iss")) == expected));

  // ffmpeg counts the fields beyond the first two.
  std::string theirs;
  for (const char extra : output("ffprobe -v error -show_entries frame=repeat_pict -of default=nk=1:nw=1 in.m2v")) {
    if (extra != '\n') theirs += static_cast<char>(extra + 2);
  }
  std::string ours;
  for (const mpeg2::Frame& frame : golden_video({bytes}).frames) ours += std::to_string(frame.shown_fields);
  CHECK(ours == theirs);
}

}  // namespace
}  // namespace twistor::test
