#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "isa/geometry.hpp"

namespace twistor {

// The scalar instruction, then the array instruction from its low bits up.
using Word = std::array<std::uint32_t, 5>;

struct SourceLine {
  std::string file;
  int line = 0;
  std::string routine;
};

struct Program {
  Geometry geometry;
  std::vector<Word> text;
  std::vector<std::uint8_t> data;
  std::map<std::string, std::uint32_t> text_labels;
  std::map<std::string, std::uint32_t> data_labels;
  std::vector<std::string> stages;  // names by stage number
  std::vector<SourceLine> lines;    // one for each word
};

}  // namespace twistor
