// The host's side of the core: its AXI4-Lite port, its registers and counters, and the course of a
// run. docs/integrate/host-interface.md is the contract. Every output comes straight from a register.
module tw_host
  import tw_isa_pkg::*;
  import tw_axi_pkg::*;
  import tw_cu_pkg::*;
  import tw_host_pkg::*;
#(
    parameter  int Side         = 8,
    parameter  int LocalWords   = 2048,
    parameter  int ControlWords = 4096,
    parameter  int DataBytes    = 16384,
    parameter  int TableWords   = 1024,
    localparam int ControlBits  = $clog2(ControlWords),
    localparam int DataBits     = $clog2(DataBytes / 4)
) (
    input logic clk_i,
    input logic rst_ni,

    // The host
    input  axil_req_t axil_i,
    output axil_rsp_t axil_o,
    output logic      irq_o,

    // The CU's memories. Read data follow the address by two cycles.
    output logic                   busy_o,
    output logic [ControlBits-1:0] control_address_o,
    output logic [            2:0] control_part_o,
    output logic [   DataBits-1:0] data_address_o,
    output logic [           31:0] wdata_o,
    output logic                   control_write_o,
    output logic                   data_write_o,
    input  logic [           31:0] data_i,

    // CU
    output logic            run_o,
    input  logic            stopped_i,
    input  fault_e          cu_fault_i,
    input  logic     [31:0] position_i,
    input  cu_wait_t        wait_i,
    output pc_t             text_words_o,
    output logic            new_text_o,

    // Array and I/O controller
    output logic             clear_o,
    output logic      [31:0] window_base_o,
    output logic      [31:0] window_size_o,
    output logic      [31:0] text_address_o,
    input  logic             array_idle_i,
    input  logic             dma_idle_i,
    input  logic             range_fault_i,
    input  logic             text_fault_i,
    input  logic             bus_fault_i,
    input  activity_t        activity_i
);

  logic request, write, partial, error, start, abort, clear_done, done, read_stage;
  logic [31:0] rdata, watchdog, cycles, counter, fault_pc;
  logic [3:0] age;
  fault_e fault;
  phase_e phase;
  logic [HostAddrBits-1:0] address;

  assign {control_address_o, control_part_o} = address[2+:ControlBits+3];
  assign data_address_o = address[2+:DataBits];

  tw_axil_port #(.Latency(4)) u_port (
      .clk_i,
      .rst_ni,
      .axil_i,
      .axil_o,
      .request_o(request),
      .write_o  (write),
      .partial_o(partial),
      .address_o(address),
      .wdata_o,
      .rdata_i  (rdata),
      .error_i  (error)
  );

  tw_host_registers #(
      .Side        (Side),
      .LocalWords  (LocalWords),
      .ControlWords(ControlWords),
      .DataBytes   (DataBytes),
      .TableWords  (TableWords)
  ) u_registers (
      .clk_i,
      .rst_ni,
      .request_i   (request),
      .write_i     (write),
      .partial_i   (partial),
      .address_i   (address),
      .wdata_i     (wdata_o),
      .rdata_o     (rdata),
      .error_o     (error),
      .busy_i      (busy_o),
      .done_i      (done),
      .fault_i     (fault),
      .fault_pc_i  (fault_pc),
      .counter_i   (counter),
      .data_i,
      .start_o     (start),
      .abort_o     (abort),
      .clear_done_o(clear_done),
      .irq_o,
      .window_base_o,
      .window_size_o,
      .watchdog_o  (watchdog),
      .text_address_o,
      .text_words_o,
      .new_text_o,
      .read_stage_o(read_stage),
      .data_write_o,
      .control_write_o
  );

  tw_run_control u_run_control (
      .clk_i,
      .rst_ni,
      .start_i     (start),
      .abort_i     (abort),
      .clear_done_i(clear_done),
      .watchdog_i  (watchdog),
      .cycles_i    (cycles),
      .phase_o     (phase),
      .age_o       (age),
      .busy_o,
      .done_o      (done),
      .fault_o     (fault),
      .fault_pc_o  (fault_pc),
      .run_o,
      .stopped_i,
      .cu_fault_i,
      .position_i,
      .clear_o,
      .array_idle_i,
      .dma_idle_i,
      .range_fault_i,
      .text_fault_i,
      .bus_fault_i
  );

  tw_counters u_counters (
      .clk_i,
      .rst_ni,
      .phase_i     (phase),
      .age_i       (age),
      .activity_i,
      .wait_i,
      .dma_idle_i,
      .cycles_o    (cycles),
      .read_stage_i(read_stage),
      .read_index_i(address[5:2]),
      .read_value_o(counter)
  );

endmodule
