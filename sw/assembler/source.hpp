// Source text, places in it, and what goes wrong there.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace twistor::assembly {

// The syntax tree points into the text, so a file never moves.
class SourceFile {
 public:
  SourceFile(std::string name, std::string text);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int line_count() const { return static_cast<int>(lines_.size()); }
  [[nodiscard]] std::string_view line(int number) const { return lines_.at(static_cast<std::size_t>(number - 1)); }

 private:
  std::string name_;
  std::string text_;
  std::vector<std::string_view> lines_;
};

// Lines and columns count from 1.
struct Location {
  const SourceFile* file = nullptr;
  int line = 0;
  int column = 0;
};

enum class Cause : std::uint8_t {
  kMistake,
  kUndefinedName,
  kFailedName,  // a name whose own definition has an error
  kFatal,       // no later pass can cure it
};

struct SourceError : std::runtime_error {
  SourceError(Location at, const std::string& message, Cause why) : runtime_error(message), where(at), cause(why) {}

  Location where;
  Cause cause;
};

[[noreturn]] void fail(Location where, const std::string& message, Cause cause = Cause::kMistake);

// "file:line:column"
std::string to_text(Location where);

// With a question mark for each control character but the tab.
std::string printable(std::string_view text);

}  // namespace twistor::assembly
