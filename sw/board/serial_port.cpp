#include "board/serial_port.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/serial.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

namespace twistor::board {

SerialPort::SerialPort(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
  if (descriptor_ < 0) fail(std::strerror(errno));
  try {
    configure();
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

SerialPort::~SerialPort() { close(descriptor_); }

void SerialPort::configure() const {
  termios settings{};
  if (tcgetattr(descriptor_, &settings) != 0) fail("not a serial port");
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) fail("another program is using it");
  cfmakeraw(&settings);
  settings.c_cflag = CS8 | CREAD | CLOCAL;
  settings.c_iflag = 0;
  if (cfsetspeed(&settings, B3000000) != 0 || tcsetattr(descriptor_, TCSAFLUSH, &settings) != 0)
    fail(std::strerror(errno));
  answer_promptly();
}

// An FTDI chip holds a short answer back for 16 ms, and the link waits for one after each KiB. This flag makes Linux
// set that timer to 1 ms. A port without such settings, as a pseudo-terminal is, has no timer either.
void SerialPort::answer_promptly() const {
  serial_struct driver{};
  if (ioctl(descriptor_, TIOCGSERIAL, &driver) != 0) return;
  driver.flags |= static_cast<int>(ASYNC_LOW_LATENCY);
  ioctl(descriptor_, TIOCSSERIAL, &driver);
}

void SerialPort::fail(std::string_view cause) const {
  throw std::runtime_error(fmt::format("{}: {}", path_.string(), cause));
}

bool SerialPort::wait_for(short event, std::chrono::milliseconds patience) {
  pollfd request{descriptor_, event, 0};
  return poll(&request, 1, static_cast<int>(patience.count())) > 0;
}

void SerialPort::send(std::string_view bytes) {
  while (!bytes.empty()) {
    if (!wait_for(POLLOUT, std::chrono::seconds(5))) fail("the port takes no data");
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail(std::strerror(errno));
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::string SerialPort::receive(std::chrono::milliseconds patience) {
  if (!wait_for(POLLIN, patience)) return {};
  std::string bytes(4096, '\0');
  const ssize_t count = read(descriptor_, bytes.data(), bytes.size());
  if (count <= 0) fail("the port has gone");
  bytes.resize(static_cast<std::size_t>(count));
  return bytes;
}

}  // namespace twistor::board
