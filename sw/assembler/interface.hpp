// What a program declares for its host: parameters, records and constants.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/signature.hpp"

namespace twistor::assembly {

struct LayoutField {
  std::string name;
  const NumberType* type = nullptr;
  std::optional<int> count;  // of an array
  std::string comment;
};

struct Layout {
  std::string name;
  std::string comment;
  std::vector<LayoutField> fields = {};
  int bytes = 0;
  int alignment = 1;
};

struct Exported {
  std::string name;
  double value = 0;
  std::string comment = {};
};

struct Interface {
  std::vector<Exported> constants;
  std::vector<Layout> layouts;
  Signature signature;
};

// How the host spells a name of a linked program: `sift.width` is `sift_width`.
std::string flat_name(std::string path);

// Its names begin with `prefix`, and its functions place and submit a job.
std::string c_header(const Interface& interface, std::string_view prefix, bool has_functions = true);

}  // namespace twistor::assembly
