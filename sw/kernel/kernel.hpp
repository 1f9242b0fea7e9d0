// Kernels: functions of images that are traced into expressions and compiled. docs/kernels.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/processor.hpp"
#include "isa/geometry.hpp"
#include "kernel/expression.hpp"

namespace twistor::kernel {

struct Result {
  Expr value;
  bool is_summed = false;  // over the image
};

struct Kernel {
  std::vector<Type> inputs;  // by number
  std::vector<Result> results;
  std::string name = "kernel";
  std::string line = "kernel";  // where it is defined, for errors
};

// The smallest that holds the range. Throws KernelError if none does.
Type type_of(const Expr& result);

// Source that includes lib/stencil.s, and runs on images of any size. Throws KernelError for what does not fit the
// core.
std::string assembly_of(const Kernel& kernel, const Geometry& geometry);

// Rows without gaps, little-endian.
struct Raster {
  Type type = Type::kU8;
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> bytes = {};

  bool operator==(const Raster&) const = default;
};

// For each result, one of these is filled in.
struct Output {
  Raster image = {};
  std::int64_t sum = 0;

  bool operator==(const Output&) const = default;
};

struct Job {
  Kernel kernel;
  std::vector<Raster> images;
};

// Throws KernelError unless the images are of the kernel's types, and of one size.
void check(const Job& job);

std::vector<Output> golden_outputs(const Job& job);

// `program` is assembly_of() the kernel, assembled.
Measured<std::vector<Output>> device_outputs(Processor& processor, const Program& program, const Job& job,
                                             const RunOptions& options);

// The parameters are called image, image2, ... and result, result2, ...
std::string parameter_name(std::string_view first, std::size_t number);

}  // namespace twistor::kernel
