// The host's side of the link, against a mock. `make check-soc` has the real gateware.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "board/board_device.hpp"
#include "board/mock_board.hpp"
#include "image/image_file.hpp"
#include "isa/host_registers.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/small_jobs.hpp"

namespace twistor::test {
namespace {

struct Series : SmallJobs {
  Series() {
    Image dots{96, 76, {}};  // more features than the usual buffers hold
    for (int n = 0; n < 96 * 76; ++n) dots.pixels.push_back((n % 96 / 3 + n / 96 / 3) % 2 == 0 ? 40 : 215);
    write("in/dots.pgm", encode_pgm(dots));
    write("in/wide.pgm", encode_pgm(textured_image(96, 76)));
    write("in/tiny.pgm", encode_pgm(textured_image(30, 24)));
    write("in/cut.pgm", read("in/a.pgm").substr(0, 100));
  }

  // A video that stays open after these frames of 280x240, until `then` has run.
  std::string live(int frames, const std::string& command, const std::string& then) const {
    std::string clip = "YUV4MPEG2 W280 H240 F25:1 Cmono XCOLORRANGE=FULL\n";
    for (int n = 0; n < frames; ++n) clip.append("FRAME\n").append(280 * 240, 'x');
    write("clip.y4m", clip + "FRAME\n" + std::string(65'000, 'x'));  // FFmpeg reads a little ahead
    return output(
        fmt::format("mkfifo camera lines; timeout 60 twistor {} camera --max-image-size 40 >lines 2>&1 &\n"
                    "exec 4<lines 3>camera; cat clip.y4m >&3 || true; {}",
                    command, then));
  }
};

TEST_CASE_METHOD(SmallJobs, "every subcommand is right over UDP, though packets are lost, repeated and late") {
  const MockBoard board({.mishaps = 0.02});
  for (const char* arguments : kEverySubcommand) check_on_board(arguments, board.peer());
  CHECK(board.mishaps > 50);
}

TEST_CASE_METHOD(SmallJobs, "a series of frames is right over a serial line that damages bytes") {
  const MockBoard board({.mishaps = 0.02});
  check_on_board("sift a.pgm b.pgm -d keys --first-octave 0", board.serial_port());
  CHECK(board.mishaps > 3);
  CHECK(board.runs == 2);
}

TEST_CASE("a write is done once and in order, and a read gets the newest bytes, whatever the wire does") {
  const MockBoard board({.mishaps = 0.04});
  board::Link link(GENERATE(true, false) ? board.peer() : board.serial_port());
  std::mt19937 random(1);
  std::vector<std::uint8_t> wanted(40'000);
  link.write_memory(0, wanted);
  for (const std::size_t bytes : {1U, 15U, 17U, 1024U, 1025U, 39'000U, 9000U, 3U}) {
    const auto offset = static_cast<std::uint32_t>(random() % (wanted.size() - bytes));
    const auto part = std::span(wanted).subspan(offset, bytes);
    std::ranges::generate(part, [&] { return static_cast<std::uint8_t>(random()); });
    link.write_memory(offset, part);
    std::vector<std::uint8_t> read(wanted.size() - 3);
    link.read_memory(3, read);
    CHECK(std::ranges::equal(read, std::span(wanted).subspan(3)));
  }
  CHECK(board.mishaps > 20);
}

TEST_CASE("a host that has lost the board to another writes nothing more") {
  const MockBoard board({});
  board::BoardDevice first(board.peer());
  board::BoardDevice second(board.peer());
  for (int tries = 0; tries < 2; ++tries) {
    first.write_register(kRegWatchdog, 5);
    CHECK_THROWS_WITH(first.advance(0), Catch::Matchers::ContainsSubstring("another host"));
  }
  CHECK(second.read_register(kRegWatchdog) == 0);
}

TEST_CASE_METHOD(SmallJobs, "between frames the core waits for a few requests, and the program stays") {
  const std::string command = GENERATE("sift -d keys", "find --previous");
  const MockBoard board({});
  output("cd in; cat [abc].pgm [abc].pgm >frames.pgm");
  const std::string run = "cd in; twistor " + command + " frames.pgm --first-octave 0 --engine ";
  CHECK(output(run + "board --stats board.json --port " + board.peer()) == output(run + "iss --stats iss.json"));
  CHECK(board.programs_loaded == 1);
  CHECK(board.runs == 6);
  // One look of three requests with each block of results, and the next job with its start
  CHECK(board.fewest_requests_between_runs <= (command == "sift -d keys" ? 5 : 6));
  const auto stats = [&](const std::string& name) { return nlohmann::json::parse(read("in/" + name)); };
  for (const char* key : {"frame", "keypoints", "stages", "counters"}) {
    for (std::size_t frame = 0; frame < 6; ++frame)
      CHECK(stats("board.json").at(frame).at(key) == stats("iss.json").at(frame).at(key));
  }
}

TEST_CASE_METHOD(Series, "sift overlaps images of any size, retries, and passes over a bad one") {
  // The smaller memory has room for two of wide.pgm, but for only one of dots.pgm with its larger buffers.
  const MockBoard board({.mishaps = 0.005, .memory_bytes = GENERATE(16U << 20, 2U << 20)});
  output(
      "cd in; cat a.pgm b.pgm cut.pgm >short.pgm; cat a.pgm b.pgm c.pgm a.pgm >blocked.pgm; mkdir -p "
      "k/blocked.000001.key");
  const Outcome outcome = check_on_board(
      "sift wide.pgm dots.pgm tiny.pgm cut.pgm short.pgm blocked.pgm c.pgm -d k --draw drawn", board.peer(), 1);
  CHECK(outcome.err.ends_with("3 of 7 images failed\n"));
  CHECK(board.runs == 8);
}

TEST_CASE_METHOD(Series, "a fault costs sift one image") {
  const MockBoard board({});
  output("twistor sift in/wide.pgm -o wide.key --engine iss --stats wide.json");
  const int limit = nlohmann::json::parse(read("wide.json")).at("cycles").get<int>() * 9 / 10;
  const std::string command = fmt::format("cd in; twistor sift tiny.pgm wide.pgm f0.pgm --cycle-limit {} -d ", limit);
  check_fails(command + "board --engine board --port " + board.peer(), 1, "wide.pgm: ");
  check_fails(command + "iss --engine iss", 1, "1 of 3 images failed");
  CHECK(list("in/board") == "f0.key tiny.key");
  CHECK(output("diff -r in/board in/iss").empty());
}

TEST_CASE_METHOD(Series, "find overlaps frames through a retry and a change of size, up to a bad one") {
  const MockBoard board({.mishaps = 0.005});
  const std::string object = GENERATE("--previous", "wide.pgm");
  const Outcome outcome = check_on_board(
      "find " + object + " wide.pgm dots.pgm wide.pgm a.pgm b.pgm cut.pgm c.pgm --draw drawn", board.peer(), 1);
  CHECK(std::ranges::count(outcome.out, '\n') == 5);
  CHECK_THAT(outcome.out, Catch::Matchers::ContainsSubstring(R"("found":true)"));
}

TEST_CASE_METHOD(Series, "find names the frame that is at fault, not the one that it is reading") {
  const MockBoard board({});
  const Outcome outcome =
      check_on_board("find --previous a.pgm b.pgm tiny.pgm c.pgm --mask c.pgm --first-octave 0", board.peer(), 1);
  CHECK(outcome.err.starts_with("twistor: tiny.pgm: "));
}

TEST_CASE_METHOD(Series, "neither a result nor a failure waits for a live stream's next frame") {
  const MockBoard board({});
  const std::string command = "find --previous --engine board --port " + board.peer();
  SECTION("a result") {
    CHECK(live(3, command, "head -n 3 <&4 | cut -d, -f1; exec 3>&-; wait") ==
          "{\"frame\":0\n{\"frame\":1\n{\"frame\":2\n");
  }
  SECTION("a failure") {
    CHECK(live(1, command + " --cycle-limit 9000", "cat <&4; wait $! || echo $?").ends_with("limit was reached\n1\n"));
  }
}

}  // namespace
}  // namespace twistor::test
