// The tutorial's code and commands, and the examples.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numeric>
#include <sstream>

#include "files/input.hpp"
#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

std::vector<std::uint8_t> sobel(const Image& image) {
  std::vector<std::uint8_t> edges(image.pixels.size());
  for (int y = 1; y + 1 < image.height; ++y) {
    for (int x = 1; x + 1 < image.width; ++x) {
      const auto at = [&](int i, int j) { return image.pixels.begin()[(y + j) * image.width + x + i]; };
      const int dx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
      const int dy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
      edges.begin()[y * image.width + x] = static_cast<std::uint8_t>(std::min(255, std::abs(dx) + std::abs(dy)));
    }
  }
  return edges;
}

#if TWISTOR_SIDE == 8
std::string rest_of_block(std::istream& page) {
  std::string block;
  for (std::string line; std::getline(page, line) && line != "```";) block += line + '\n';
  return block;
}

TEST_CASE_METHOD(Scratch, "the tutorial's commands print what it shows, and its code is the example") {
  write("object.png", read_file(source_dir() + "/samples/object.png"));
  std::istringstream page(read_file(source_dir() + "/docs/program/tutorial.md"));
  std::map<std::string, std::string> files;
  int commands = 0;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("<!-- append to ")) {
      const std::string name = line.substr(15, line.size() - 19);
      std::getline(page, line);
      files[name] += (files[name].empty() ? "" : "\n") + rest_of_block(page);
      write(name, files[name]);
    } else if (line == "```console") {
      std::getline(page, line);
      CAPTURE(line);
      CHECK(output("set +o pipefail; " + line.substr(2)) == rest_of_block(page));
      ++commands;
    }
  }
  CHECK(commands == 5);
  CHECK(files["sobel.s"] == read_file(source_dir() + "/examples/sobel.s"));
  CHECK((read_image(path("edges.png")).pixels == sobel(read_image(path("object.png")))));
}
#endif

TEST_CASE_METHOD(Scratch, "the generated header of a new program has the calls that its guide promises") {
  output(fmt::format("cp -r '{}'/{{docs,rtl,twistor.core}} . && mkdir -p sw/driver asm/invert", source_dir()));
  write("asm/invert/main.s",
        ".signature\nin pixel image[height, width]\nu32 height\nu32 width\nwork pixel row[width]\nwork note notes[1]\n"
        ".endsignature\n.record pixel\nu8 grey\n.endrecord\n.record note\nu8 seen\n.endrecord\nhalt\n");
  output(fmt::format("'{}' asm/invert/main.s", tool_path("generate")));
  const std::string header = read("sw/driver/twistor_invert_layout.h");
  CHECK_THAT(header, Catch::Matchers::ContainsSubstring("twistor_invert_parameters_submit("));
  CHECK_THAT(header, Catch::Matchers::ContainsSubstring("struct twistor_invert_pixel"));
  CHECK_THAT(header, !Catch::Matchers::ContainsSubstring("struct twistor_invert_note"));  // only work buffers hold it
}

TEST_CASE_METHOD(Scratch, "the examples are right at every size of image and array") {
  const auto [width, height] =
      GENERATE(std::pair{1, 1}, std::pair{3, 3}, std::pair{65, 1025}, std::pair{126, 2}, std::pair{300, 40});
  const Image image = textured_image(width, height);
  write("a.pgm", encode_pgm(image));
  std::vector<std::uint8_t> bright = image.pixels;
  for (std::uint8_t& grey : bright)
    grey = static_cast<std::uint8_t>(std::lround(255 * std::pow(grey / 255.0, 1 / 2.2)));

  for (const std::string_view engine : {"", "--engine iss --side 4", "--engine iss --side 16"}) {
    CAPTURE(width, engine);
    const auto run_example = [&](std::string_view words) {
      return output(fmt::format("twistor run {} --in image=a.pgm '{}/examples/'{}", engine, source_dir(), words));
    };
    CHECK((decode_image(run_example("sobel.s --out edges=-")).pixels == sobel(image)));
    CHECK((decode_image(run_example("gamma.s --out result=-")).pixels == bright));
    CHECK(run_example("mean.s --print mean") ==
          fmt::format("mean = {}\n", std::reduce(image.pixels.begin(), image.pixels.end(), 0) / (width * height)));
  }
}

}  // namespace
}  // namespace twistor::test
