// The one rule for outputs, through the subcommands.

#include <fmt/format.h>

#include <csignal>

#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

class Pictures : public Scratch {
 public:
  Pictures() {
    const Image image = textured_image(67, 45);
    write("a.pgm", encode_pgm(image));
    write("photo.png", png_file({67, 45}, {image.pixels.begin(), image.pixels.end()}));
    write("clip.y4m", "YUV4MPEG2 W1 H1 F25:1 Cmono\nFRAME\naFRAME\nb");
  }

  static std::string golden(std::string_view command) { return fmt::format("twistor {} --engine golden", command); }

  void check_keeps(const std::string& file, std::string_view command, int status, const std::string& message) const {
    const std::string before = read(file);
    check_fails(golden(command), status, message);
    CHECK(read(file) == before);
  }
};

TEST_CASE_METHOD(Pictures, "a picture is replaced only by the subcommand that wrote it") {
  const std::string foreign = "holds a picture that twistor";
  check_keeps("photo.png", "sift --draw photo.png a.pgm", 2, foreign + " sift did not write");
  check_keeps("photo.png", "find a.pgm a.pgm --draw photo.png", 2, foreign);
  check_keeps("a.pgm", "crop-resize photo.png --box 0,0,9,9 --size 4x4 -o a.pgm", 2, foreign);
  for (const char* file : {"crop.png", "crop.pgm"}) {
    for (const int side : {4, 5}) {
      output(golden(fmt::format("crop-resize a.pgm --box 0,0,9,9 --size {0}x{0} -o {1}", side, file)));
      CHECK(read_image(path(file)).width == side);
    }
  }
  check_keeps("crop.png", "sift --draw crop.png a.pgm", 2, foreign);

  write("levels/octave0-level1.png", read("photo.png"));
  check_keeps("levels/octave0-level1.png", "sift a.pgm --pyramid levels", 2, foreign);
  write("each/000001.found.png", read("photo.png"));
  check_keeps("each/000001.found.png", "find a.pgm clip.y4m --draw each", 1, foreign);
}

TEST_CASE_METHOD(Pictures, "a file is replaced only by one of its kind") {
  for (const char* name : {"notes.png", "notes.txt", "notes.npz"}) write(name, "a letter\n");
  check_keeps("notes.png", "sift a.pgm --draw notes.png", 2, "holds text, and would be replaced by a picture");
  check_keeps("notes.txt", "sift a.pgm -o notes.txt", 2, "holds text, and would be replaced by features");
  check_keeps("notes.npz", "sift a.pgm -o notes.npz", 2, "holds text");
  write("empty.png", "");
  for (int run = 0; run < 2; ++run) {
    output(golden("sift a.pgm -o a.txt --format colmap --draw empty.png --stats s.json"));
    output(golden("match a.txt a.txt -o pairs.txt"));
  }
  check_keeps("a.txt", "find a.pgm a.pgm -o a.txt", 2, "holds features");
}

TEST_CASE_METHOD(Pictures, "a numbered output replaces no input, and no other output") {
  output(golden("find a.pgm a.pgm a.pgm --draw d"));
  check_keeps("d/000000.found.png", "find a.pgm d/000000.found.png --draw d", 1, "also an input");
  check_keeps("d/000001.found.png", "find d/000001.found.png clip.y4m --draw d", 1, "also an input");

  write("clip.avi", read("clip.y4m"));
  check_fails(golden("sift clip.y4m clip.avi -d videos --format colmap"), 1, "two outputs have this name");
  CHECK(list("videos").empty());
  write("clip.pgm", read("a.pgm") + read("a.pgm"));
  check_fails(golden("sift clip.y4m clip.pgm -d mixed --format colmap"), 1, "two outputs have this name");
}

TEST_CASE_METHOD(Pictures, "results that come line by line do not cost the files when their reader leaves") {
  const std::string closed = "exec > >(true); wait $!; ";
  output(golden("find a.pgm a.pgm a.pgm --draw whole.png"));
  CHECK(run(closed + golden("find a.pgm a.pgm a.pgm --draw s.png")).status == 128 + SIGPIPE);
  CHECK(read("s.png") == read("whole.png"));
}

}  // namespace
}  // namespace twistor::test
