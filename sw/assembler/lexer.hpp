#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "assembler/source.hpp"

namespace twistor::assembly {

enum class TokenType : std::uint8_t {
  kWord,  // a name, register, directive, or mnemonic with its suffixes
  kNumber,
  kString,
  kSign,
  kEnd,
};

struct Token {
  TokenType type = TokenType::kEnd;
  std::string_view text;  // as written, so a string has its quotes
  Location where;
  double number = 0;
};

// The tokens of one line, the last of which is kEnd.
std::vector<Token> tokenize(const SourceFile& file, int line);

}  // namespace twistor::assembly
