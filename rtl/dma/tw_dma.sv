// The I/O controller: runs transfers (docs/instructions.md) between an AXI4 master port and either
// the PEs' local memories or the CU's data memory.
//
//   commands -> rows -+-> bursts ---> bus <--------------------- merger
//                     |                | read beats                ^ segments of stores
//                     +-> splitter <---+                           |
//                            +-- segments --> 4 lanes -------------+
//                                                ^--> local memory; lane 0 also data memory
//
// - Commands take effect in order. Those of one mode (load or store, local or data memory) overlap;
//   a change of mode waits for all earlier commands to finish.
// - A row that is misaligned, or leaves the window or data memory, is not started and raises
//   range_fault_o. An error response raises bus_fault_o. Both stay high until clear_i, and the
//   command at fault never finishes. Whole beats are read, so a load may fetch (and drop) the bytes
//   that share a beat with the window's last.
// - clear_i drops all commands. Bursts already offered to the bus complete, with their proper data,
//   before idle_o rises. New commands may be queued from the next cycle on.
// - Every output comes straight from a register.
module tw_dma
  import tw_dma_pkg::*;
#(
    parameter  int unsigned Side       = 8,
    parameter  int unsigned LocalWords = 2048,
    parameter  int unsigned DataBytes  = 16384,
    localparam int unsigned LanePeBits = $clog2(Side * Side / Lanes),
    localparam int unsigned LocalBits  = $clog2(LocalWords),
    localparam int unsigned DataBits   = $clog2(DataBytes / 2)
) (
    input logic clk_i,
    input logic rst_ni,

    // Control unit
    input  logic                command_valid_i,
    input  dma_command_t        command_i,
    output logic                room_o,           // at least 8 more commands fit
    input  logic                release_i,        // lets one more command start
    output logic                finished_o,       // a pulse for each command, in order
    input  logic         [31:0] window_base_i,    // a multiple of 4096
    input  logic         [31:0] window_size_i,    // both change only while idle_o
    input  logic                clear_i,
    output logic                idle_o,           // falls the cycle after a command or clear_i
    output logic                range_fault_o,
    output logic                bus_fault_o,
    output logic                read_beat_o,
    output logic                write_beat_o,

    // Data memory, in half words; data_rdata_i answers two cycles after data_en_o
    output logic                data_en_o,
    output logic                data_we_o,
    output logic [DataBits-1:0] data_addr_o,
    output logic [        15:0] data_wdata_o,
    input  logic [        15:0] data_rdata_i,

    // Local memories; reads are answered in order, after 1 to 8 cycles
    input  logic                             lane_free_i,    // the next cycle's requests are served
    output logic [Lanes-1:0]                 lane_valid_o,
    output logic [Lanes-1:0]                 lane_write_o,
    output logic [Lanes-1:0][LanePeBits-1:0] lane_pe_o,      // PE / Lanes
    output logic [Lanes-1:0][ LocalBits-1:0] lane_addr_o,
    output logic [Lanes-1:0][          15:0] lane_wdata_o,
    input  logic [Lanes-1:0]                 lane_rvalid_i,
    input  logic [Lanes-1:0][          15:0] lane_rdata_i,

    // AXI4 master with one ID
    output logic        m_axi_awvalid_o,
    input  logic        m_axi_awready_i,
    output logic [31:0] m_axi_awaddr_o,
    output logic [ 7:0] m_axi_awlen_o,
    output logic [ 2:0] m_axi_awsize_o,
    output logic [ 1:0] m_axi_awburst_o,
    output logic        m_axi_wvalid_o,
    input  logic        m_axi_wready_i,
    output logic [63:0] m_axi_wdata_o,
    output logic [ 7:0] m_axi_wstrb_o,
    output logic        m_axi_wlast_o,
    input  logic        m_axi_bvalid_i,
    output logic        m_axi_bready_o,
    input  logic [ 1:0] m_axi_bresp_i,
    output logic        m_axi_arvalid_o,
    input  logic        m_axi_arready_i,
    output logic [31:0] m_axi_araddr_o,
    output logic [ 7:0] m_axi_arlen_o,
    output logic [ 2:0] m_axi_arsize_o,
    output logic [ 1:0] m_axi_arburst_o,
    input  logic        m_axi_rvalid_i,
    output logic        m_axi_rready_o,
    input  logic [63:0] m_axi_rdata_i,
    input  logic [ 1:0] m_axi_rresp_i,
    input  logic        m_axi_rlast_i
);

endmodule
