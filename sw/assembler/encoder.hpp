// Turns the parts of a line into instructions, and fails if an operand cannot go where it stands. Plain code and
// procedures both get the compiler's Ops, whose registers may be named values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/part.hpp"
#include "compiler/ir.hpp"

namespace twistor::assembly {

// array_encoder.cpp

// The array half of a word, from its array instruction and its routing part.
compiler::Op encode_array(const std::optional<Part>& instruction, const std::optional<Part>& routing);

// `vmov vector, source`
compiler::Op encode_move(compiler::Reg vector, const Operand& source);

// scalar_encoder.cpp

bool is_scalar_mnemonic(std::string_view name);
bool is_load_immediate(std::string_view name);

struct Stages {
  std::vector<std::string>& names;   // by number
  std::optional<std::int64_t> only;  // that every name stands for, in a program that is linked under one stage
};

// The number of a stage, which is the next one if its name is new.
std::int64_t named_stage(const Expr& name, const Stages& stages);

// One instruction, or the two of a long `li`.
std::vector<compiler::Op> encode_scalar(const Part& part, std::uint32_t address, const Stages& stages);

// word_encoder.cpp

bool is_mnemonic(std::string_view name);

struct WordParts {
  explicit WordParts(const std::vector<Part>& parts);

  std::optional<Part> scalar;
  std::optional<Part> array;
  std::optional<Part> routing;
};

// The word that a line's parts make, or the two of a long `li`. Each part must be a mnemonic.
std::vector<Word> encode_line(const std::vector<Part>& parts, std::uint32_t address, const Stages& stages);

}  // namespace twistor::assembly
