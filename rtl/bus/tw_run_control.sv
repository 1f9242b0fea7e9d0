// Takes the core through a run, and records why it ended.
//
//   idle -> starting -> running -> draining -> idle
//                          `----------+-> clearing -> leaving -> idle
//
// After a `break` or a fault of the CU, all that the CU has queued still finishes. So that fault is
// precise, and a fault of an earlier transfer takes its place. A fault of a transfer or a page, the
// watchdog and an abort cut the run short. `done_o` rises only once the bus is quiet.
module tw_run_control
  import tw_isa_pkg::*;
  import tw_host_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // From the registers: three pulses, and the limit with what it counts
    input logic        start_i,       // ignored while busy
    input logic        abort_i,       // ignored while idle
    input logic        clear_done_i,
    input logic [31:0] watchdog_i,
    input logic [31:0] cycles_i,

    // For the registers and the counters
    output phase_e        phase_o,
    output logic   [ 3:0] age_o,      // cycles in this phase, up to 15
    output logic          busy_o,
    output logic          done_o,
    output fault_e        fault_o,
    output logic   [31:0] fault_pc_o,

    // The CU: see tw_cu
    output logic          run_o,
    input  logic          stopped_i,
    input  fault_e        cu_fault_i,
    input  logic   [31:0] position_i,

    // The array and the I/O controller
    output logic clear_o,
    input  logic array_idle_i,
    input  logic dma_idle_i,
    input  logic range_fault_i,
    input  logic text_fault_i,
    input  logic bus_fault_i
);

  phase_e phase_d;
  fault_e interruption_q;
  logic interrupted_q, abort_q, expired_q, idle_q, settled, starts, active;

  // The idle signals lag behind the last word or a clear, by less than this.
  assign settled = age_o[3];
  assign starts = phase_o == PHASE_IDLE && start_i;
  assign active = phase_o == PHASE_RUNNING || phase_o == PHASE_DRAINING;

  always_ff @(posedge clk_i) begin
    idle_q <= array_idle_i && dma_idle_i;
    abort_q <= phase_d != PHASE_IDLE && (abort_q || abort_i);
    expired_q <= watchdog_i != '0 && cycles_i >= watchdog_i;

    interrupted_q <= range_fault_i || bus_fault_i || text_fault_i || expired_q || abort_q;
    if (range_fault_i) interruption_q <= FAULT_TRANSFER_RANGE;
    else if (bus_fault_i) interruption_q <= FAULT_BUS_ERROR;
    else if (text_fault_i) interruption_q <= FAULT_TEXT_RANGE;
    else if (expired_q) interruption_q <= FAULT_WATCHDOG;
    else interruption_q <= FAULT_ABORTED;
  end

  always_comb begin
    phase_d = phase_o;
    case (phase_o)
      PHASE_IDLE: if (start_i) phase_d = PHASE_STARTING;
      PHASE_STARTING: if (age_o == '1) phase_d = PHASE_RUNNING;
      PHASE_RUNNING: if (stopped_i) phase_d = PHASE_DRAINING;
      PHASE_DRAINING: if (settled && idle_q) phase_d = PHASE_IDLE;
      PHASE_CLEARING: if (settled) phase_d = PHASE_LEAVING;
      default: if (settled && idle_q) phase_d = PHASE_IDLE;
    endcase
    if (active && interrupted_q) phase_d = PHASE_CLEARING;
    if (!rst_ni) phase_d = PHASE_IDLE;
  end

  always_ff @(posedge clk_i) begin
    phase_o <= phase_d;
    if (phase_d != phase_o) age_o <= '0;
    else if (age_o != '1) age_o <= age_o + 1'b1;

    busy_o <= phase_d != PHASE_IDLE;
    run_o <= phase_d == PHASE_RUNNING;
    clear_o <= phase_o == PHASE_STARTING || phase_o == PHASE_CLEARING;

    if (!rst_ni || starts) begin
      done_o <= 1'b0;
      fault_o <= FAULT_NONE;
      fault_pc_o <= '0;
    end else begin
      done_o <= (busy_o && phase_d == PHASE_IDLE) || (done_o && !clear_done_i);
      if (active && interrupted_q) fault_o <= interruption_q;
      else if (run_o && stopped_i) fault_o <= cu_fault_i;
      if (run_o) fault_pc_o <= position_i;
    end
  end

endmodule
