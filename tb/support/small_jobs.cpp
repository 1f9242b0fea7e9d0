#include "support/small_jobs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "image/image_file.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/paths.hpp"

namespace twistor::test {

SmallJobs::SmallJobs() {
  const Image scene = textured_image(72, 50);
  for (int n = 0; n < 3; ++n) {
    Image view{66, 50, {}};
    for (int at = 0; at < 66 * 50; ++at) view.pixels.push_back(scene.pixels.begin()[at / 66 * 72 + at % 66 + 2 * n]);
    write(fmt::format("in/{:c}.pgm", 'a' + n), encode_pgm(view));

    Image fringes{40, 36, {}};
    for (int at = 0; at < 40 * 36; ++at) {
      fringes.pixels.push_back(static_cast<std::uint8_t>(128 + 100 * std::cos(0.5 * (at % 40) + 2 * n)));
    }
    write(fmt::format("in/f{}.pgm", n), encode_pgm(fringes));
  }
}

Outcome SmallJobs::check_on_board(const std::string& arguments, const std::string& port, int status) const {
  INFO(arguments);
  const bool is_own_program = arguments.starts_with("run");
  if (is_own_program) output("cp '" + source_dir() + "'/examples/sobel.s in");
  if (arguments.starts_with("match")) output("twistor sift in/[ab].pgm -d in --first-octave 0 --engine golden");
  if (arguments.starts_with("mpeg2"))
    output("ffmpeg -v error -f lavfi -i testsrc=s=32x32 -frames 3 -bf 1 -y in/clip.m2v");

  const auto run_in = [&](const std::string& folder, const std::string& engine) {
    return run(fmt::format("rm -rf {0}; cp -r in {0}; cd {0}; twistor {1} --engine {2}", folder, arguments, engine));
  };
  const Outcome expected = run_in("expected", is_own_program ? "iss" : "golden");
  Outcome outcome = run_in("board", "board --port " + port);
  CHECK(outcome.err == expected.err);
  CHECK(outcome.status == status);
  CHECK((outcome.out == expected.out));
  CHECK(run("diff -rq expected board").out.empty());
  CHECK((!outcome.out.empty() || list("board") != list("in")));
  return outcome;
}

}  // namespace twistor::test
