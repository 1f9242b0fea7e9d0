#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "isa/geometry.hpp"
#include "isa/signature.hpp"

namespace twistor {

// The scalar instruction, then the array instruction from its low bits up.
using Word = std::array<std::uint32_t, 5>;

struct SourceLine {
  std::string file;
  int line = 0;
  std::string routine;
};

// The register that a name stands for as the words from `first` up to `end` begin.
struct NamedValue {
  std::string name;
  bool is_vector = false;
  int reg = 0;
  std::size_t first = 0;
  std::size_t end = 0;
};

// A further line that a word stands for: that of its other half, or the use of a macro.
struct OtherLine {
  SourceLine line;
  std::size_t word = 0;
};

struct SourceInfo;

struct Program {
  Geometry geometry;
  std::vector<Word> text;
  std::vector<std::uint8_t> data;
  std::map<std::string, std::uint32_t> text_labels;
  std::map<std::string, std::uint32_t> data_labels;
  std::vector<std::string> stages;  // names by stage number
  std::vector<SourceLine> lines;    // one for each word
  Signature signature;

  // For debugging from source. A program image has none of these.
  std::vector<NamedValue> values;
  std::multimap<std::string, std::uint32_t> local_labels;  // as routine.label
  std::vector<OtherLine> other_lines;
  std::shared_ptr<const SourceInfo> source;
};

}  // namespace twistor
