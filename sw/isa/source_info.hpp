// What a program's source says beyond its words: for the model's checks, and for debugging. An image has none of it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace twistor {

struct Region {
  std::string name;
  int start = 0;
  int words = 0;  // 0 if it has no size
};

// The regions of the memory operands a, b and d, as indices into SourceInfo::regions. 0 is none.
using Regions = std::array<int, 3>;

// What a compiled word does with regions. Their promise holds from one separation to the next.
struct RegionUse {
  Regions regions = {};
  bool separates_before = false;
  bool separates_after = false;
};

// A constant, a record's field, or an address in local memory.
struct NamedNumber {
  std::string name;
  std::string routine;  // empty if it is outside all procedures
  double number = 0;
  bool is_address = false;
  std::string base = {};  // the named scalar that is added to such an address
  int words = 0;          // of a region that has a size
};

// A field of `.parameters`.
struct NamedDatum {
  std::string name;
  std::string record;
  std::uint32_t address = 0;
  int bytes = 0;  // of each element
  int count = 1;
  bool is_signed = false;
};

struct SourceInfo {
  std::vector<Region> regions = {{}};
  std::vector<RegionUse> region_uses = {};  // by word
  std::vector<NamedNumber> numbers = {};
  std::vector<NamedDatum> data = {};
};

}  // namespace twistor
