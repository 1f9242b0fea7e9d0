#include "engine/engine.hpp"

#include <fmt/format.h>

#include <utility>

#include "board/board_device.hpp"
#include "board/network_link.hpp"
#include "board/serial_link.hpp"
#include "engine/checked_run.hpp"
#include "engine/places.hpp"
#include "engine/request.hpp"
#include "iss/iss_device.hpp"
#include "rtl_lock_step.hpp"

namespace twistor::engine {
namespace {

std::unique_ptr<board::Link> open_link(const std::filesystem::path& port) {
  std::error_code absent;
  const bool is_serial = port.has_parent_path() || (exists(port, absent) && !is_directory(port, absent));
  if (is_serial) return std::make_unique<board::SerialLink>(port);
  return std::make_unique<board::NetworkLink>(port.string());
}

}  // namespace

Engine::Engine(Settings settings) : settings_(std::move(settings)) {
  if (!is("rtl") && !is("iss") && !is("golden") && !is("board")) {
    throw UsageError(fmt::format("there is no engine \"{}\": choose rtl, iss, golden or board", settings_.name));
  }
  if (is("board") && settings_.port.empty())
    throw UsageError("the engine `board` needs a port: a serial device, or a host");
}

void Engine::require_device() const {
  if (is("golden")) throw UsageError("the engine `golden` runs no microcode: choose rtl, iss or board");
}

RtlOptions Engine::rtl_options(const Program& program) const {
  RtlOptions options = settings_.rtl;
  if (!settings_.wave_label.empty()) options.trace.address = *addresses_of(program, settings_.wave_label).begin();
  if (!settings_.wave_stage.empty()) options.trace.stage = stage_number(program, settings_.wave_stage);
  return options;
}

std::unique_ptr<Device> Engine::make_device(const Program& program) const {
  require_device();
  if (is("iss")) return std::make_unique<IssDevice>(program.geometry);
  if (is("board")) return std::make_unique<board::BoardDevice>(open_link(settings_.port));
  if (settings_.lock_step) return std::make_unique<LockStep>(program.geometry, rtl_options(program));
  return make_rtl_device(rtl_options(program));
}

RunStats Engine::run(const Program& program, const Work& work) const {
  const std::unique_ptr<Device> device = make_device(program);
  Processor processor(*device);
  return work(processor, settings_.run);
}

Measured<Reply> Engine::call(const Program& program, const Request& request, Debugger* debugger) const {
  require_device();
  check_request(program, request);
  if (is("iss")) return run_checked(program, request, settings_.run, debugger);
  if (debugger != nullptr) throw UsageError("debugging needs the engine `iss`");

  const auto check = [&] {
    try {
      run_checked(program, request, settings_.run);
    } catch (const FaultError&) {
      return;  // the engine that was asked for has the last word on faults, and on the cycle limit
    }
  };
  // The model is quicker, so it goes first. But a waveform is wanted most of a program that goes wrong.
  const bool checks_first = settings_.rtl.trace.file.empty();
  if (checks_first) check();
  Measured<Reply> measured;
  run(program, [&](Processor& processor, const RunOptions& options) {
    measured = perform(processor, program, request, options);
    return measured.stats;
  });
  if (!checks_first) check();
  return measured;
}

}  // namespace twistor::engine
