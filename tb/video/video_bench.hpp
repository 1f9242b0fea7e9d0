#pragma once

#include <deque>
#include <memory>
#include <random>

#include "axi_checker.hpp"
#include "axi_memory.hpp"
#include "driver/twistor_video.h"
#include "image/image.hpp"

class VerilatedContext;
class Vvideo;

namespace twistor::test {

// The video input between a camera, a memory and a host.
class VideoBench {
 public:
  struct Pixel {
    std::uint8_t grey = 0;
    bool starts_frame = false;
    bool ends_line = false;
    bool is_valid = true;
  };
  using Stream = std::deque<Pixel>;

  // `pixel_rate` is the pixel clock over the bus's.
  VideoBench(const AxiMemoryOptions& memory, double pixel_rate);
  VideoBench(const VideoBench&) = delete;
  VideoBench& operator=(const VideoBench&) = delete;
  ~VideoBench();

  static Stream frame_of(const Image& image);
  // With random gaps before about this share of the pixels, and `blanking` pixel clocks after them.
  void send(const Stream& pixels, double gaps, std::size_t blanking);

  // One cycle of the bus.
  void tick();
  void run_dry();

  [[nodiscard]] twistor_bus bus();
  [[nodiscard]] bool interrupts() const;
  [[nodiscard]] bool is_sending() const { return !stream_.empty(); }
  [[nodiscard]] int refusals() const { return refusals_; }
  AxiMemory& memory() { return memory_; }

 private:
  std::uint32_t access(std::uint32_t address, bool writes, std::uint32_t value);

  std::unique_ptr<VerilatedContext> context_;
  std::unique_ptr<Vvideo> video_;
  AxiMemory memory_;
  AxiChecker checker_;
  Stream stream_;
  std::mt19937 random_{1};
  double pixel_rate_;
  double pixel_phase_ = 0;
  int refusals_ = 0;
};

}  // namespace twistor::test
