// Runs the programs of asm/ on the model at any side, and on the RTL. A test folder that uses the RTL links it.
#pragma once

#include <string>

#include "device/processor.hpp"
#include "iss/iss_device.hpp"
#include "rtl_device.hpp"
#include "support/catch.hpp"

namespace twistor::test {

// asm/NAME/main.s, assembled once for each side.
const Program& library_program(const std::string& name, int side = TWISTOR_SIDE);

// Text that may include the files of asm/.
Program assemble_with_library(const std::string& text, int side = TWISTOR_SIDE);

// `host` is a program's host code, which takes a processor, the program, a job and run options.
template <typename Host, typename Job>
auto on_model(const std::string& name, Host host, const Job& job, int side = TWISTOR_SIDE) {
  IssDevice device({.side = side});
  Processor processor(device);
  return host(processor, library_program(name, side), job, RunOptions{});
}

template <typename Host, typename Job>
auto on_rtl(const std::string& name, Host host, const Job& job) {
  RtlOptions options;
  options.seed = 1;
  const auto device = make_rtl_device(options);
  Processor processor(*device);
  return host(processor, library_program(name), job, RunOptions{});
}

// Returns the golden model's result, after checking that the RTL, and the model at each side, give the same.
template <typename Golden, typename Host, typename Job>
auto agreed_result(const std::string& name, Golden golden, Host host, const Job& job) {
  auto expected = golden(job);
  for (const int side : {4, 8, 16}) {
    INFO("on the model, with SIDE " << side);
    CHECK((on_model(name, host, job, side).result == expected));
  }
  CHECK((on_rtl(name, host, job).result == expected));
  return expected;
}

}  // namespace twistor::test
