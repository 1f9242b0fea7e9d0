#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/part.hpp"

namespace twistor::assembly {

bool is_scalar_mnemonic(std::string_view name);

bool is_load_immediate(std::string_view name);

struct Stages {
  std::vector<std::string>& names;   // by number
  std::optional<std::int64_t> only;  // that every name stands for, in a program that is linked under one stage
};

// The number of a stage, which is the next one if its name is new.
std::int64_t named_stage(const Expr& name, const Stages& stages);

// An instruction with its registers apart, as they may be named values.
struct ScalarFields {
  std::uint32_t bits = 0;
  int rd = 0;
  int rs = 0;
  int rt = 0;
};

// Not for `li`.
ScalarFields scalar_fields(const Part& part, std::uint32_t address, const Stages& stages);

struct ScalarCode {
  std::uint32_t first = 0;
  std::optional<std::uint32_t> second = {};  // of a long `li`
};

ScalarCode encode_scalar(const Part& part, std::uint32_t address, const Stages& stages);

}  // namespace twistor::assembly
