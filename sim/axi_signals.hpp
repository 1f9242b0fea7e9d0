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
      .aw = {top.m_axi_awvalid != 0, top.m_axi_awaddr, top.m_axi_awlen, top.m_axi_awsize, top.m_axi_awburst},
      .w = {top.m_axi_wvalid != 0, top.m_axi_wdata, top.m_axi_wstrb, top.m_axi_wlast != 0},
      .bready = top.m_axi_bready != 0,
      .ar = {top.m_axi_arvalid != 0, top.m_axi_araddr, top.m_axi_arlen, top.m_axi_arsize, top.m_axi_arburst},
      .rready = top.m_axi_rready != 0,
  };
}

// Sets the m_axi_* inputs of a Verilated module.
template <typename Top>
void drive_axi_slave(Top& top, const AxiSlaveSignals& slave) {
  top.m_axi_awready = slave.awready;
  top.m_axi_wready = slave.wready;
  top.m_axi_bvalid = slave.b.valid;
  top.m_axi_bresp = slave.b.resp;
  top.m_axi_arready = slave.arready;
  top.m_axi_rvalid = slave.r.valid;
  top.m_axi_rdata = slave.r.data;
  top.m_axi_rresp = slave.r.resp;
  top.m_axi_rlast = slave.r.last;
}

}  // namespace twistor
