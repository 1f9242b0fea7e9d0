#include "assembler/lexer.hpp"

#include <fmt/format.h>

#include <charconv>

#include "assembler/limits.hpp"
#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

// The longer ones come first.
constexpr std::string_view kSigns[] = {"||", "<<", ">>", "<=", ">=", "==", "!=", "//", "->", "+", "-", "*", "/", "%",
                                       "&",  "|",  "^",  "~",  "<",  ">",  "=",  "?",  ":",  ",", "(", ")", "[", "]"};

std::size_t word_length(std::string_view text, std::size_t length = 1) {
  while (length < text.size() && (is_name_character(text[length]) || text[length] == '.')) ++length;
  return length;
}

int radix_of(std::string_view number) {
  if (number.starts_with("0x") || number.starts_with("0X")) return 16;
  return number.starts_with("0b") ? 2 : 10;
}

Token number_token(std::string_view rest, Location where) {
  const int radix = radix_of(rest);
  std::size_t length = word_length(rest);
  const std::string_view joint = rest.substr(length - 1, 2);
  if (radix == 10 && (joint == "e-" || joint == "e+" || joint == "E-" || joint == "E+")) {
    length = word_length(rest, length + 1);
  }
  Token token{TokenType::kNumber, rest.substr(0, length), where};
  const char* const end = rest.data() + length;
  std::from_chars_result result{};
  if (radix == 10) {
    result = std::from_chars(rest.data(), end, token.number);
  } else {
    std::uint64_t bits = 0;
    result = std::from_chars(rest.data() + 2, end, bits, radix);
    token.number = static_cast<double>(bits);
  }
  if (result.ec == std::errc::result_out_of_range) fail(where, fmt::format("`{}` is out of range", token.text));
  if (result.ec != std::errc{} || result.ptr != end) fail(where, fmt::format("`{}` is not a number", token.text));
  return token;
}

Token next_token(std::string_view rest, Location where) {
  const char first = rest.front();
  if (is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1]))) return number_token(rest, where);
  if (is_name_character(first) || first == '.' || first == '$') {
    return {TokenType::kWord, rest.substr(0, word_length(rest)), where};
  }
  if (first == '"') {
    const std::size_t closing = rest.find('"', 1);
    if (closing == std::string_view::npos) fail(where, "this string has no closing quote");
    return {TokenType::kString, rest.substr(0, closing + 1), where};
  }
  for (const std::string_view sign : kSigns) {
    if (rest.starts_with(sign)) return {TokenType::kSign, sign, where};
  }
  fail(where, first > ' ' && first <= '~' ? fmt::format("unexpected `{}`", first)
                                          : fmt::format("unexpected byte {:#04x}", static_cast<unsigned char>(first)));
}

}  // namespace

std::vector<Token> tokenize(const SourceFile& file, int line) {
  const std::string_view text = file.line(line);
  const auto place = [&](std::size_t offset) { return Location{&file, line, static_cast<int>(offset) + 1}; };
  if (text.size() > kMaxLineBytes) fail(place(0), fmt::format("the line is longer than {} bytes", kMaxLineBytes));

  std::vector<Token> tokens;
  std::size_t end = 0;
  for (auto at = text.find_first_not_of(" \t"); at < text.size() && text[at] != '#';
       at = text.find_first_not_of(" \t", end)) {
    tokens.push_back(next_token(text.substr(at), place(at)));
    end = at + tokens.back().text.size();
  }
  tokens.push_back({TokenType::kEnd, "", place(end)});
  return tokens;
}

}  // namespace twistor::assembly
