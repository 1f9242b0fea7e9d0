// What the host sees of the video input.
#pragma once

#include "isa/host_registers.hpp"

namespace twistor {

inline constexpr std::uint32_t kVideoId = 0x54575649;

inline constexpr auto kVideoRegisters = std::to_array<HostRegister>({
    {0x00, "ID", "r", "0x54575649"},
    {0x04, "ENABLE", "rw", "Bit 0: capture. Clearing it frees both buffers, and setting it clears the counts"},
    {0x08, "STATUS", "r",
     "Bit 0: a frame is ready, and the interrupt is high. Bit 1: its buffer. Bit 2: enabled, or still writing"},
    {0x0c, "RELEASE", "w", "Frees the ready frame's buffer"},
    {0x10, "WIDTH", "rw", "Pixels in a line, 1..65535"},
    {0x14, "HEIGHT", "rw", "Lines in a frame, 1..65535"},
    {0x18, "FIRST_BUFFER", "rw", "Bus address, a multiple of 128"},
    {0x1c, "SECOND_BUFFER", "rw", "Likewise"},
    {0x20, "FRAME_NUMBER", "r", "Starts of frame before that of the ready one"},
    {0x24, "SHORT_FRAMES", "r", "A line or the frame ended early. Not delivered"},
    {0x28, "LONG_FRAMES", "r", "A line went on: not delivered. Or lines followed the last: delivered without them"},
    {0x2c, "DROPPED_FRAMES", "r", "No buffer was free, or the bus was too slow. Not delivered"},
    {0x30, "FAILED_FRAMES", "r", "The bus answered a write with an error. Not delivered"},
});

}  // namespace twistor
