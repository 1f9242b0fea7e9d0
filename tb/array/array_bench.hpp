// A small tw_array, driven as the CU and the I/O controller drive it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "isa/array_op.hpp"

class VerilatedContext;
class Vtw_array;

namespace twistor {

class ArrayBench {
 public:
  static constexpr int kSide = 4;
  static constexpr int kPes = kSide * kSide;
  static constexpr int kLocalWords = 64;
  static constexpr int kTableWords = 16;
  using Plane = std::array<std::uint16_t, kPes>;  // the words at one address

  // What the array's outputs showed. Times are in cycles.
  struct Seen {
    std::vector<int> issues;
    std::vector<int> releases;
    std::vector<std::int32_t> results;
    int multiplies = 0;
    int register_stalls = 0;
    int memory_stalls = 0;
    int table_stalls = 0;
    int cycles_without_room = 0;
  };

  ArrayBench();  // Starts from random state, and resets.
  ~ArrayBench();

  static std::vector<ArrayOp> assemble(const std::string& source);

  // One word a cycle, while there is room. The words wait here until the clock runs.
  void send(const ArrayOp& op, bool transfer = false);
  void send(const std::string& source);
  void send_scalar(int number, int value, const ArrayOp& beside = {});

  void tick();
  void finish();  // Runs the clock until the array is idle.
  void clear();
  const Seen& run(const std::string& source);  // What this source alone caused

  // Through the lanes, beside any instructions that were sent.
  void write(int address, const Plane& words);
  Plane read(int address);

  [[nodiscard]] const Seen& seen() const { return seen_; }
  [[nodiscard]] int cycle() const { return cycle_; }

 private:
  struct Retired {
    ArrayOp op;
    bool transfer = false;
    int scalar = 0;
    int value = 0;
  };

  void drive_word();
  void observe();
  void request(int address, const Plane* words);

  std::unique_ptr<VerilatedContext> context_;
  std::unique_ptr<Vtw_array> array_;
  std::vector<Retired> words_;
  std::size_t sent_ = 0;
  std::vector<std::uint16_t> read_words_;
  Seen seen_;
  int cycle_ = 0;
  int credit_ = 0;
  bool lanes_granted_ = false;
};

}  // namespace twistor
