#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

namespace twistor::board {

// A raw line at 3 Mbaud, for this process alone. Every failure throws std::runtime_error with the port's name.
class SerialPort {
 public:
  explicit SerialPort(std::filesystem::path path);
  SerialPort(const SerialPort&) = delete;
  SerialPort& operator=(const SerialPort&) = delete;
  ~SerialPort();

  void send(std::string_view bytes);
  // Whatever comes next, or nothing after the time has passed.
  std::string receive(std::chrono::milliseconds patience);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void configure() const;
  void answer_promptly() const;
  bool wait_for(short event, std::chrono::milliseconds patience);

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace twistor::board
