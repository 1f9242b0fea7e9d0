#include "board/simulated_board.hpp"

#include <Vboard.h>
#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <cstdlib>
#include <deque>

#include "board/sdram.hpp"

namespace twistor::test {
namespace {

constexpr int kClocksPerBit = 4;

// The serial converter: the line's level for each cycle from bytes, and bytes from the levels.
class Converter {
 public:
  void send(std::string_view bytes) {
    for (const char byte : bytes) {
      const int bits = 0x200 | static_cast<std::uint8_t>(byte) << 1;
      for (int clock = 0; clock < 10 * kClocksPerBit; ++clock)
        levels_.push_back((bits >> clock / kClocksPerBit & 1) != 0);
    }
  }

  bool next_level() {
    if (levels_.empty()) return true;
    const bool level = levels_.front();
    levels_.pop_front();
    return level;
  }

  std::optional<char> sample(bool level) {
    if (clocks_ == 0 && level) return std::nullopt;
    if (++clocks_ == 9 * kClocksPerBit + kClocksPerBit / 2) {
      clocks_ = 0;
      return static_cast<char>(received_);
    }
    if (clocks_ % kClocksPerBit == kClocksPerBit / 2) received_ = received_ >> 1 | (level ? 0x80 : 0);
    return std::nullopt;
  }

 private:
  std::deque<bool> levels_;
  int clocks_ = 0;
  int received_ = 0;
};

// The SDRAM's clock rises as the board's falls.
void clock_board(Vboard& board, Sdram& sdram) {
  board.clk_i = 1;
  board.eval();
  const SdramPins pins{static_cast<SdramCommand>(std::min<int>(board.sdram_command_no, 7)), board.sdram_ba_o,
                       board.sdram_a_o, board.sdram_dqm_o,
                       board.board_drives_o != 0 ? std::optional(board.sdram_dq_o) : std::nullopt};
  board.clk_i = 0;
  board.eval();
  if (board.sdram_clk_o == 0 || board.sdram_cke_o == 0) throw std::runtime_error("SDRAM: no clock");
  board.sdram_dq_i = sdram.clock(pins).value_or(0xdead);
}

}  // namespace

SimulatedBoard::SimulatedBoard(Line to_board, Line to_host)
    : terminal_(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
  if (terminal_ < 0 || unlockpt(terminal_) != 0) throw std::runtime_error("no pseudo-terminal");
  port_ = ptsname(terminal_);
  simulation_ =
      std::async(std::launch::async, &SimulatedBoard::simulate, this, std::move(to_board), std::move(to_host));
}

SimulatedBoard::~SimulatedBoard() {
  is_on_ = false;
  if (simulation_.valid()) simulation_.wait();
  close(terminal_);
}

void SimulatedBoard::switch_off() {
  is_on_ = false;
  simulation_.get();
}

void SimulatedBoard::simulate(const Line& to_board, const Line& to_host) const {
  VerilatedContext context;
  context.threads(1);
  Vboard board(&context);
  Sdram sdram;
  Converter converter;
  board.button_ni = 1;
  board.serial_i = 1;
  for (int cycle = 0; cycle < 100; ++cycle) clock_board(board, sdram);

  std::size_t sent = 0;
  std::size_t received = 0;
  while (is_on_) {
    for (char byte = 0; read(terminal_, &byte, 1) == 1;) converter.send(to_board(sent++, byte));
    std::string answer;
    for (int cycle = 0; cycle < 100; ++cycle) {
      board.serial_i = converter.next_level() ? 1 : 0;
      clock_board(board, sdram);
      if (const auto byte = converter.sample(board.serial_o != 0)) answer += to_host(received++, *byte);
    }
    if (!answer.empty() && write(terminal_, answer.data(), answer.size()) < 0) continue;  // nobody listens
  }
}

}  // namespace twistor::test
