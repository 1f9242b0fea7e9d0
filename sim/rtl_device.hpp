#pragma once

#include <memory>

#include "device/device.hpp"
#include "device/rtl_options.hpp"

namespace twistor {

// The Verilated core, reached through its AXI ports only. A breach of the AXI protocol throws std::runtime_error.
// The waveform is complete when its window ends or the device is destroyed.
std::unique_ptr<Device> make_rtl_device(const RtlOptions& options = {});

}  // namespace twistor
