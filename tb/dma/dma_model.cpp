#include "dma_model.hpp"

#include <bit>
#include <utility>

#include "Vtw_dma16.h"
#include "Vtw_dma4.h"
#include "Vtw_dma8.h"

namespace twistor::dma_test {
namespace {

// dma_command_t, whose first field is the highest.
void pack_command(const Instruction& command, VlWide<3>& bits) {
  bits[0] = command.rt;
  bits[1] = command.rs;
  bits[2] = (command.sets != 0 ? 1U : 0U) << 6 | command.sets << 3 | (command.store ? 1U : 0U) << 2 |
            static_cast<uint32_t>(command.element);
}

// One lane's part of a packed port, where each part holds a number below `range`.
uint32_t lane_part(uint64_t port, uint32_t lane, uint32_t range) {
  return static_cast<uint32_t>(port >> (lane * static_cast<uint32_t>(std::countr_zero(range)))) % range;
}

// axi_req_t, from its last field to its first.
AxiMasterSignals unpack_request(const VlWide<6>& bits) {
  std::size_t position = 0;
  const auto take = [&]<typename Field>(Field& field, int width) {
    uint64_t value = 0;
    for (int bit = 0; bit < width; ++bit, ++position)
      value |= uint64_t{bits[position / 32] >> position % 32 & 1} << bit;
    field = static_cast<Field>(value);
  };
  const auto take_address = [&](AxiAddress& address) {
    take(address.burst, 2);
    take(address.size, 3);
    take(address.len, 8);
    take(address.addr, 32);
    take(address.valid, 1);
  };
  AxiMasterSignals master;
  take(master.rready, 1);
  take_address(master.ar);
  take(master.bready, 1);
  take(master.w.last, 1);
  take(master.w.strb, 8);
  take(master.w.data, 64);
  take(master.w.valid, 1);
  take_address(master.aw);
  return master;
}

// axi_rsp_t, likewise.
void pack_response(const AxiSlaveSignals& slave, VlWide<3>& bits) {
  std::size_t position = 0;
  const auto put = [&]<typename Field>(Field field, int width) {
    for (int bit = 0; bit < width; ++bit, ++position) {
      bits[position / 32] |= static_cast<uint32_t>(static_cast<uint64_t>(field) >> bit & 1) << position % 32;
    }
  };
  bits[0] = bits[1] = bits[2] = 0;
  put(slave.r.last, 1);
  put(slave.r.resp, 2);
  put(slave.r.data, 64);
  put(slave.r.valid, 1);
  put(slave.arready, 1);
  put(slave.b.resp, 2);
  put(slave.b.valid, 1);
  put(slave.wready, 1);
  put(slave.awready, 1);
}

VerilatedContext* randomise(VerilatedContext& context, uint32_t seed) {
  context.threads(1);
  context.randReset(2);
  context.randSeed(static_cast<int>(seed + 1));
  return &context;
}

template <typename Top>
class VerilatedDma final : public DmaModel {
 public:
  VerilatedDma(Sizes sizes, uint32_t seed) : sizes_(sizes), top_(randomise(context_, seed)) {}

  [[nodiscard]] Sizes sizes() const override { return sizes_; }

  DmaOutputs tick(const DmaInputs& inputs) override {
    drive(inputs);
    context_.assertOn(!inputs.reset);
    top_.clk_i = 0;
    top_.eval();
    top_.clk_i = 1;
    top_.eval();
    return sample();
  }

 private:
  void drive(const DmaInputs& inputs) {
    const auto noise = static_cast<uint16_t>(inputs.noise);
    top_.rst_ni = !inputs.reset;
    top_.clear_i = inputs.clear;
    top_.command_valid_i = inputs.command.has_value();
    pack_command(inputs.command.value_or(Instruction{.sets = noise % 8U, .rs = noise, .rt = noise}), top_.command_i);
    top_.page_wanted_i = 0;
    top_.release_i = inputs.release;
    top_.window_base_i = inputs.window_base;
    top_.window_size_i = inputs.window_size;
    top_.lane_free_i = inputs.lane_free;
    top_.data_rdata_i = inputs.answers[kDataPort].value_or(noise);
    top_.lane_rvalid_i = 0;
    top_.lane_rdata_i = 0;
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      if (inputs.answers[lane]) top_.lane_rvalid_i |= static_cast<uint8_t>(1U << lane);
      top_.lane_rdata_i |= uint64_t{inputs.answers[lane].value_or(noise)} << (16 * lane);
    }
    AxiSlaveSignals slave = inputs.axi;
    if (!slave.r.valid) slave.r.data = inputs.noise;
    pack_response(slave, top_.axi_i);
  }

  [[nodiscard]] DmaOutputs sample() const {
    DmaOutputs outputs{.room = top_.room_o != 0,
                       .finished = top_.finished_o != 0,
                       .idle = top_.idle_o != 0,
                       .range_fault = top_.range_fault_o != 0,
                       .bus_fault = top_.bus_fault_o != 0,
                       .read_beat = top_.read_beat_o != 0,
                       .write_beat = top_.write_beat_o != 0,
                       .axi = unpack_request(top_.axi_o)};
    if (top_.data_en_o) outputs.requests[kDataPort] = {top_.data_we_o != 0, top_.data_addr_o, top_.data_wdata_o};
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      if (lane_part(top_.lane_valid_o, lane, 2) == 0) continue;
      const uint32_t pe = lane_part(top_.lane_pe_o, lane, sizes_.pes / kLanes) * kLanes + lane;
      outputs.requests[lane] = {lane_part(top_.lane_write_o, lane, 2) != 0,
                                pe * sizes_.local_words + lane_part(top_.lane_addr_o, lane, sizes_.local_words),
                                static_cast<uint16_t>(top_.lane_wdata_o >> (16 * lane))};
    }
    return outputs;
  }

  Sizes sizes_;
  VerilatedContext context_;
  Top top_;
};

}  // namespace

// The sizes are those of test.mk.
std::unique_ptr<DmaModel> make_dma_model(int side, uint32_t seed) {
  if (side == 4) return std::make_unique<VerilatedDma<Vtw_dma4>>(Sizes{16, 8192, 3000}, seed);
  if (side == 8) return std::make_unique<VerilatedDma<Vtw_dma8>>(Sizes{64, 2048, 16384}, seed);
  return std::make_unique<VerilatedDma<Vtw_dma16>>(Sizes{256, 256, 65536}, seed);
}

}  // namespace twistor::dma_test
