// The two buses, each as a request that the master drives and a response that the slave drives.
//
// twistor.v and twistor_video.v are plain Verilog, and join their ports in the order of these fields.
package tw_axi_pkg;

  typedef enum logic [1:0] {
    AXI_OKAY           = 2'd0,
    AXI_EXCLUSIVE_OKAY = 2'd1,
    AXI_SLAVE_ERROR    = 2'd2,
    AXI_DECODE_ERROR   = 2'd3
  } axi_resp_e;

  typedef struct packed {
    logic      valid;
    axi_resp_e resp;
  } axi_answer_t;

  // AXI4 with 64 bits of data and one ID

  typedef struct packed {
    logic        valid;
    logic [31:0] addr;
    logic [7:0]  len;
    logic [2:0]  size;
    logic [1:0]  burst;
  } axi_address_t;

  typedef struct packed {
    logic        valid;
    logic [63:0] data;
    logic [7:0]  strb;
    logic        last;
  } axi_write_t;

  typedef struct packed {
    logic        valid;
    logic [63:0] data;
    axi_resp_e   resp;
    logic        last;
  } axi_read_t;

  typedef struct packed {
    axi_address_t aw;
    axi_write_t   w;
    logic         bready;
    axi_address_t ar;
    logic         rready;
  } axi_req_t;

  typedef struct packed {
    logic        awready;
    logic        wready;
    axi_answer_t b;
    logic        arready;
    axi_read_t   r;
  } axi_rsp_t;

  // The only kind of burst that a master here makes: incrementing, and of whole beats.
  function automatic axi_address_t axi_burst(logic valid, logic [31:3] beat, logic [7:0] len);
    return '{valid: valid, addr: {beat, 3'd0}, len: len, size: 3'd3, burst: 2'd1};
  endfunction

  // AXI4-Lite with 32 bits of data

  typedef struct packed {
    logic                                valid;
    logic [tw_isa_pkg::HostAddrBits-1:0] addr;
  } axil_address_t;

  typedef struct packed {
    logic        valid;
    logic [31:0] data;
    logic [3:0]  strb;
  } axil_write_t;

  typedef struct packed {
    logic        valid;
    logic [31:0] data;
    axi_resp_e   resp;
  } axil_read_t;

  typedef struct packed {
    axil_address_t aw;
    axil_write_t   w;
    logic          bready;
    axil_address_t ar;
    logic          rready;
  } axil_req_t;

  typedef struct packed {
    logic        awready;
    logic        wready;
    axi_answer_t b;
    logic        arready;
    axil_read_t  r;
  } axil_rsp_t;

endpackage
