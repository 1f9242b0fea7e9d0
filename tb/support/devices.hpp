// Runs the programs of asm/ on the model at any side, and on the RTL. A test folder that uses the RTL links it.
#pragma once

#include <string>

#include "device/session.hpp"
#include "iss/iss_device.hpp"
#include "rtl_device.hpp"
#include "support/catch.hpp"

namespace twistor::test {

template <typename Result>
struct Measured {
  Result result;
  RunStats stats;
};

// asm/NAME/main.s, assembled once for each side.
const Program& library_program(const std::string& name, int side = TWISTOR_SIDE);

// Text that may include the files of asm/.
Program assemble_with_library(const std::string& text, int side = TWISTOR_SIDE);

// With those programs at this side.
Session session_on(Device& device, int side = TWISTOR_SIDE);

// `host` is a program's host code, which takes a session and a job.
template <typename Host, typename Job>
auto on_device(Device& device, Host host, const Job& job, int side = TWISTOR_SIDE) {
  Session session = session_on(device, side);
  auto result = host(session, job);
  return Measured<decltype(result)>{std::move(result), session.spent.value_or(RunStats{})};
}

template <typename Host, typename Job>
auto on_model(Host host, const Job& job, int side = TWISTOR_SIDE) {
  IssDevice device({.side = side});
  return on_device(device, host, job, side);
}

template <typename Host, typename Job>
auto on_rtl(Host host, const Job& job) {
  RtlOptions options;
  options.seed = 1;
  return on_device(*make_rtl_device(options), host, job);
}

// Returns the golden model's result, after checking that the RTL, and the model at each side, give the same.
template <typename Golden, typename Host, typename Job>
auto agreed_result(Golden golden, Host host, const Job& job) {
  auto expected = golden(job);
  for (const int side : {4, 8, 16}) {
    INFO("on the model, with SIDE " << side);
    CHECK((on_model(host, job, side).result == expected));
  }
  CHECK((on_rtl(host, job).result == expected));
  return expected;
}

}  // namespace twistor::test
