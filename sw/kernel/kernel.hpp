// Kernels: functions of arrays that are traced into expressions and compiled. docs/program/kernels.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/geometry.hpp"
#include "isa/signature.hpp"
#include "kernel/arrays.hpp"

namespace twistor::kernel {

Range range_of(const NumberType& type);

// None for a scalar; then {length}, {height, width} or {height, width, channels}.
using Axes = std::vector<int>;
Shape shape_of(const Axes& axes);
int channels_of(const Axes& axes);

struct Input {
  NumberType type;
  Axes axes = {};
  Range range = range_of(type);  // which may promise less than the type holds
  std::string help = {};
};

struct Result {
  std::vector<Expr> channels;
  Axes axes = {};

  // The smallest that holds an array's range. Throws KernelError if none does. A scalar always has 64 bits.
  [[nodiscard]] NumberType type() const;
};

struct Kernel {
  std::vector<Input> inputs = {};
  std::vector<Result> results = {};
  std::string name = "kernel";
  std::string line = "kernel";  // where it is defined, for errors

  // A promise that all arrays are images of one size, on which nothing depends. The program then takes any size.
  bool serves_any_size = false;

  // Returns its channels.
  std::vector<Expr> add_input(const Input& input);

  // The names in the signature: image, image2... for arrays, value, value2... for scalars, and result, result2...
  [[nodiscard]] std::string input_name(std::size_t number) const;
  [[nodiscard]] static std::string result_name(std::size_t number);
};

// Source with a signature, which includes asm/lib. Throws KernelError for what does not fit the core.
std::string assembly_of(const Kernel& kernel, const Geometry& geometry);

// An array's numbers in numpy's order, or a scalar's one.
using Values = std::vector<std::int64_t>;
std::vector<Values> golden_results(const Kernel& kernel, const std::vector<Values>& inputs);

}  // namespace twistor::kernel
