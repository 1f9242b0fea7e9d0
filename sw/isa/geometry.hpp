#pragma once

namespace twistor {

// The sizes that a core is built with and a program is assembled for.
struct Geometry {
  int side = 8;
  int local_words = 2048;
  int control_words = 4096;
  int data_bytes = 16384;
  int table_words = 1024;

  [[nodiscard]] constexpr int pes() const { return side * side; }
  bool operator==(const Geometry&) const = default;
};

}  // namespace twistor
