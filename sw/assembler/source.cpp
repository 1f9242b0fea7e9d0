#include "assembler/source.hpp"

#include <fmt/format.h>

#include <utility>

namespace twistor::assembly {

SourceFile::SourceFile(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string_view rest = text_;
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  do {
    std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    if (rest.starts_with('\r')) rest.remove_prefix(1);
    if (rest.starts_with('\n')) rest.remove_prefix(1);
    lines_.push_back(line);
  } while (!rest.empty());
}

void fail(Location where, const std::string& message, Cause cause) { throw SourceError(where, message, cause); }

std::string to_text(Location where) { return fmt::format("{}:{}:{}", where.file->name(), where.line, where.column); }

std::string printable(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if ((static_cast<unsigned char>(c) < ' ' && c != '\t') || c == '\x7f') c = '?';
  }
  return result;
}

}  // namespace twistor::assembly
