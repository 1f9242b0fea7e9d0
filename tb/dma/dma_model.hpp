#pragma once

#include <memory>
#include <optional>

#include "axi_signals.hpp"
#include "dma_reference.hpp"

namespace twistor::dma_test {

// A dmaset of the transfer register `sets`, or with 0 there a transfer.
struct Instruction {
  uint32_t sets = 0;
  bool store = false;
  Element element = Element::kWords;
  uint32_t rs = 0;
  uint32_t rt = 0;
};

struct DmaInputs {
  bool reset = false;
  bool clear = false;
  std::optional<Instruction> command{};
  bool release = false;
  uint32_t window_base = 0;
  uint32_t window_size = 0;
  bool lane_free = false;
  std::array<std::optional<uint16_t>, kLanes + 1> answers{};  // by port
  uint64_t noise = 0;                                         // drives the inputs that should be ignored
  AxiSlaveSignals axi{};
};

struct Request {
  bool write;
  uint32_t index;  // in its vector of Memories
  uint16_t value;
};

struct DmaOutputs {
  bool room = false;
  bool finished = false;
  bool idle = false;
  bool range_fault = false;
  bool bus_fault = false;
  bool read_beat = false;
  bool write_beat = false;
  std::array<std::optional<Request>, kLanes + 1> requests{};  // by port
  AxiMasterSignals axi{};
};

// tw_dma at any side, behind one set of pins. Its registers and memories start at random.
class DmaModel {
 public:
  virtual ~DmaModel() = default;
  [[nodiscard]] virtual Sizes sizes() const = 0;
  // Takes one cycle's inputs, and returns the next cycle's outputs.
  virtual DmaOutputs tick(const DmaInputs& inputs) = 0;
};

std::unique_ptr<DmaModel> make_dma_model(int side, uint32_t seed);

}  // namespace twistor::dma_test
