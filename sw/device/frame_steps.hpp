// Takes a series of frames through a program, in their order. docs/library.md has a timeline.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "device/processor.hpp"
#include "device/read_ahead.hpp"

namespace twistor {

template <typename Frame>
struct FrameSteps {
  typename ReadAhead<Frame>::Reader read;
  // Sends the frame that runs next, unless that is done already. Returns whether it is in place, so that its run will
  // leave the results of the one before alone.
  std::function<bool(Frame&)> send_ahead;
  std::function<void(Frame&, const Meanwhile&)> run;
  std::function<void(Frame&)> conclude;  // fetches the results, and passes them on

  // For a simulated core, whose time is the host's.
  void take_in_turn() const {
    read([this](Frame frame) {
      run(frame, {});
      conclude(frame);
    });
  }

  // While the core works on a frame, this concludes the one before and sends the next, and another thread reads.
  // No result waits for a frame that has yet to arrive, or is lost to the failure of a later one.
  void overlap() const {
    ReadAhead<Frame> source(read);
    std::optional<Frame> last;
    std::optional<Frame> next;
    const auto conclude_last = [&] {
      if (std::optional<Frame> frame = std::exchange(last, std::nullopt)) conclude(*frame);
    };
    const auto send_next = [&] {
      if (!next) next = source.poll();
      return next && send_ahead(*next);
    };
    try {
      while (std::optional<Frame> frame = next ? std::exchange(next, std::nullopt) : source.wait()) {
        run(*frame, [&] {
          conclude_last();
          send_next();
        });
        conclude_last();
        last = std::move(frame);
        if (!send_next()) conclude_last();
      }
    } catch (...) {
      conclude_last();
      throw;
    }
  }
};

}  // namespace twistor
