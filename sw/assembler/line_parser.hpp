// Reads the tokens of one line: names, expressions and operands.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "assembler/lexer.hpp"
#include "assembler/syntax.hpp"

namespace twistor::assembly {

// True if a program may give this name a meaning.
bool is_free_name(std::string_view name);

class LineParser {
 public:
  explicit LineParser(std::vector<Token> tokens);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool at_end() const { return peek().type == TokenType::kEnd; }
  [[nodiscard]] bool at_end_of_part() const { return at_end() || peek().text == "||"; }
  const Token& take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  void expect_end() const;
  [[noreturn]] void reject(std::string_view expected) const;

  std::string_view new_name();
  std::string_view string();
  Expr expression();

  // An expression, or `register:memory`.
  Expr operand();

  // One or more, with commas between.
  std::vector<Expr> operands();

  // The last operand of a scalar load or store: `offset(base)` or an expression.
  Expr address();

 private:
  Expr binary(int loosest);
  Expr prefixed(int loosest);
  Expr primary();
  Expr word();
  [[nodiscard]] LineParser slice(std::size_t from, std::size_t to) const;
  void deepen();

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace twistor::assembly
