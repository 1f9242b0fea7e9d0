#include <fmt/format.h>

#include <cstdlib>
#include <numeric>

#include "board/board_device.hpp"
#include "board/sdram.hpp"
#include "board/serial_link.hpp"
#include "board/simulated_board.hpp"
#include "image/image_file.hpp"
#include "support/devices.hpp"
#include "support/image_forms.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

// Corrupts one byte, loses one, and turns one into the end of a frame.
SimulatedBoard::Line bad_line(std::size_t first, std::size_t spacing) {
  return [=](std::size_t number, char byte) -> std::string {
    if (number == first) return {static_cast<char>(byte ^ 4)};
    if (number == first + spacing) return {};
    return {number == first + 2 * spacing ? '\xc0' : byte};
  };
}

TEST_CASE_METHOD(Scratch, "the command gets the golden features from the board, over a line that loses bytes") {
  write("a.pgm", encode_pgm(textured_image(67, 45)));
  SimulatedBoard board(bad_line(3000, 24000), bad_line(30, 2000));
  const Outcome outcome = run("twistor sift a.pgm --engine board --port " + board.port());
  board.switch_off();
  CHECK(outcome.err.empty());
  CHECK(outcome.out == output("twistor sift a.pgm --engine golden"));
}

TEST_CASE("a start whose answer is lost is not done twice") {
  std::atomic<int> to_lose = 0;
  SimulatedBoard board(SimulatedBoard::good_line,
                       [&](std::size_t, char byte) { return to_lose-- > 0 ? std::string() : std::string{byte}; });
  board::BoardDevice device(std::make_unique<board::SerialLink>(board.port()));
  Processor processor(device);
  processor.load(assemble_with_library("lw $t0, runs\naddiu $t0, $t0, 1\nsw $t0, runs\nhalt\n.data\nruns: .word 0"));
  REQUIRE(twistor_start(&processor.core(), 0) == TWISTOR_OK);
  to_lose = 5;
  device.advance(1000);
  CHECK(processor.read_data("runs") == 1);
  board.switch_off();
}

TEST_CASE("the link reaches any bytes of the SDRAM, and nothing beyond it") {
  SimulatedBoard board;
  board::BoardDevice device(std::make_unique<board::SerialLink>(board.port()));
  std::vector<std::uint8_t> bytes(1100);
  for (const std::uint32_t address : {0U, 4095U, (1U << 24) - 1, (32U << 20) - 1100}) {
    std::iota(bytes.begin(), bytes.end(), address >> 12);
    device.write_memory(address, bytes);
    bytes[2] = 0xc0;
    device.write_memory(address + 2, std::span(bytes).subspan(2, 1));
    std::vector<std::uint8_t> again(bytes.size());
    device.read_memory(address, again);
    CHECK((again == bytes));
  }
  CHECK_THROWS_WITH(device.write_memory(32 << 20, bytes), ContainsSubstring("refused a write"));
  CHECK_THROWS_WITH(device.read_register(0x48), ContainsSubstring("refused a read"));
  CHECK_THROWS_WITH(device.allocate(33 << 20), ContainsSubstring("the board has 32"));
  device.read_memory(1, std::span(bytes).first(1));
  CHECK(bytes[0] == 1);

  Processor processor(device);
  processor.load(
      assemble_with_library(".include \"lib/scalar.inc\"\none_record_per_pe $at, 4, 8\ndmaset ROWS, $at\n"
                            "lui $t0, 0x200\ndmaload $t0, $zero\nhalt"));
  REQUIRE(twistor_set_window(&processor.core(), 0, 64 << 20) == TWISTOR_OK);
  CHECK_THROWS_WITH(processor.run(), ContainsSubstring("bus"));
  board.switch_off();
}

TEST_CASE_METHOD(Scratch, "a dead line, a wrong port and a missing option are reported") {
  write("a.pgm", encode_pgm(textured_image(20, 20)));
  const SimulatedBoard board([](std::size_t, char) { return std::string(); });
  check_fails("twistor sift a.pgm --engine board --port " + board.port(), 1, "no good answer in 5 tries");
  check_fails("twistor sift - --engine board --port a.pgm <a.pgm", 1, "a.pgm: not a serial port");
  check_fails("twistor sift a.pgm --engine board", 2, "--port");
  CHECK(read_image(path("a.pgm")).width == 20);
}

TEST_CASE("the SDRAM model names each breach") {
  using enum SdramCommand;
  Sdram sdram;
  const auto give = [&](SdramPins pins, int pause) {
    sdram.clock(pins);
    for (int cycle = 0; cycle < pause; ++cycle) sdram.clock({});
  };
  CHECK_THROWS_WITH(give({kPrecharge}, 0), ContainsSubstring("power-up"));
  give({}, 12000);
  CHECK_THROWS_WITH(give({kRefresh}, 0), ContainsSubstring("a row is open"));
  give({kPrecharge, 0, 1 << 10}, 0);
  CHECK_THROWS_WITH(give({kRefresh}, 0), ContainsSubstring("tRP"));
  give({kRefresh}, 2);
  CHECK_THROWS_WITH(give({kRefresh}, 0), ContainsSubstring("tRFC"));
  give({kRefresh}, 4);
  give({kSetMode, 0, 0x022}, 1);
  give({kActivate, 1, 5}, 0);
  CHECK_THROWS_WITH(give({kRead, 1}, 0), ContainsSubstring("tRCD"));
  CHECK_THROWS_WITH(give({kRead, 2}, 0), ContainsSubstring("no row is open"));
  give({kRead, 1}, 3);
  CHECK_THROWS_WITH(give({kWrite, 1, 0, 0, 7}, 0), ContainsSubstring("both sides"));
  Sdram other;
  for (const auto& [command, pause] :
       {std::pair{kNothing, 12000}, {kPrecharge, 1}, {kRefresh, 4}, {kRefresh, 4}, {kSetMode, 900}}) {
    other.clock({command, 0, command == kSetMode ? 0x022U : 1U << 10});
    for (int cycle = 0; cycle < pause; ++cycle) other.clock({});
  }
  sdram = other;
  CHECK_THROWS_WITH(give({}, 100), ContainsSubstring("refresh has fallen behind"));
}

TEST_CASE_METHOD(Scratch, "the board's cycles for $IMAGE", "[.bench]") {
  SimulatedBoard board;
  const std::string command = "twistor sift \"$IMAGE\" --first-octave 0 --engine ";
  const Outcome outcome = run(command + "board -v --port " + board.port());
  board.switch_off();
  fmt::print("{}", outcome.err);
  CHECK((outcome.out == output(command + "golden")));
}

}  // namespace
}  // namespace twistor::test
