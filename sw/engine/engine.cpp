#include "engine/engine.hpp"

#include <fmt/format.h>

#include <utility>

#include "board/board_device.hpp"
#include "engine/places.hpp"
#include "iss/iss_device.hpp"
#include "rtl_lock_step.hpp"

namespace twistor::engine {

Engine::Engine(Settings settings) : settings_(std::move(settings)) {
  if (!is("rtl") && !is("iss") && !is("golden") && !is("board")) {
    throw UsageError(fmt::format("there is no engine \"{}\": choose rtl, iss, golden or board", settings_.name));
  }
  if (is("board") && settings_.port.empty())
    throw UsageError("the engine `board` needs a port: a serial device, or a host");
}

std::shared_ptr<Device> Engine::open_device(const Program& program) const {
  RtlOptions rtl = settings_.rtl;
  if (!settings_.wave_label.empty()) rtl.trace.address = *addresses_of(program, settings_.wave_label).begin();
  if (!settings_.wave_stage.empty()) rtl.trace.stage = stage_number(program, settings_.wave_stage);
  if (is("iss")) return std::make_shared<IssDevice>(program.geometry);
  if (is("rtl") && settings_.lock_step) return std::make_shared<LockStep>(program.geometry, rtl);
  if (is("rtl")) return make_rtl_device(rtl);
  if (is("golden")) return nullptr;
  auto board = std::make_shared<board::BoardDevice>(settings_.port);
  board->require(program.geometry);
  return board;
}

Session Engine::open(const Program& program) const {
  return Session(open_device(program), builtin_program, settings_.run);
}

Session Engine::open(std::string_view builtin) const {
  const bool is_traced = !settings_.wave_label.empty() || !settings_.wave_stage.empty();
  Program program = is_traced ? builtin_program(builtin) : Program{};
  program.geometry = built_geometry();
  return open(program);
}

}  // namespace twistor::engine
