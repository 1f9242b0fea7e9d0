#pragma once

#include <cstdint>

namespace twistor {

inline constexpr uint32_t kAxiBeatBytes = 8;
inline constexpr uint8_t kAxiOkay = 0;
inline constexpr uint8_t kAxiSlaveError = 2;

// The read or the write address channel.
struct AxiAddress {
  bool valid = false;
  uint32_t addr = 0;
  uint8_t len = 0;
  uint8_t size = 0;
  uint8_t burst = 0;
  bool operator==(const AxiAddress&) const = default;
};

struct AxiWriteData {
  bool valid = false;
  uint64_t data = 0;
  uint8_t strb = 0;
  bool last = false;
  bool operator==(const AxiWriteData&) const = default;
};

struct AxiWriteResponse {
  bool valid = false;
  uint8_t resp = kAxiOkay;
  bool operator==(const AxiWriteResponse&) const = default;
};

struct AxiReadData {
  bool valid = false;
  uint64_t data = 0;
  uint8_t resp = kAxiOkay;
  bool last = false;
  bool operator==(const AxiReadData&) const = default;
};

// What each side of a 64-bit AXI4 port with one ID drives in one cycle.
struct AxiMasterSignals {
  AxiAddress aw{};
  AxiWriteData w{};
  bool bready = false;
  AxiAddress ar{};
  bool rready = false;
};

struct AxiSlaveSignals {
  bool awready = false;
  bool wready = false;
  AxiWriteResponse b{};
  bool arready = false;
  AxiReadData r{};
};

// Reads the m_axi_* outputs of a Verilated module.
template <typename Top>
AxiMasterSignals sample_axi_master(const Top& top) {
  return {
      .aw = {top.m_axi_awvalid_o != 0, top.m_axi_awaddr_o, top.m_axi_awlen_o, top.m_axi_awsize_o, top.m_axi_awburst_o},
      .w = {top.m_axi_wvalid_o != 0, top.m_axi_wdata_o, top.m_axi_wstrb_o, top.m_axi_wlast_o != 0},
      .bready = top.m_axi_bready_o != 0,
      .ar = {top.m_axi_arvalid_o != 0, top.m_axi_araddr_o, top.m_axi_arlen_o, top.m_axi_arsize_o, top.m_axi_arburst_o},
      .rready = top.m_axi_rready_o != 0,
  };
}

// Sets the m_axi_* inputs of a Verilated module.
template <typename Top>
void drive_axi_slave(Top& top, const AxiSlaveSignals& slave) {
  top.m_axi_awready_i = slave.awready;
  top.m_axi_wready_i = slave.wready;
  top.m_axi_bvalid_i = slave.b.valid;
  top.m_axi_bresp_i = slave.b.resp;
  top.m_axi_arready_i = slave.arready;
  top.m_axi_rvalid_i = slave.r.valid;
  top.m_axi_rdata_i = slave.r.data;
  top.m_axi_rresp_i = slave.r.resp;
  top.m_axi_rlast_i = slave.r.last;
}

}  // namespace twistor
