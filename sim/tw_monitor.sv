// A summary of the core for waveforms and the lock step. It only watches. The harness reads it to open a window, and
// fills in the two lines of text while the window is open.
module tw_monitor (
    input logic        counting_i,
    input logic [31:0] cycle_i,
    input logic [31:0] position_i,
    input logic        queued_i,
    input logic        retired_i,
    input logic [ 4:0] written_register_i,
    input logic [31:0] written_value_i,
    input logic        issued_i,
    input logic [ 3:0] stage_i,

    /* verilator lint_off UNUSEDSIGNAL */  // They are here to be seen.
    input logic [15:0] pe0_registers_i[32],
    input logic [39:0] pe0_acc_i,
    input logic        pe0_less_i,
    input logic        pe0_greater_i
    /* verilator lint_on UNUSEDSIGNAL */
);

  localparam int TextBytes = 80;

  /* verilator lint_off UNUSEDSIGNAL */  // The harness reads them,
  /* verilator lint_off UNDRIVEN */  // and writes the texts.
  logic counting  /* verilator public_flat_rd */;
  logic [31:0] cycle  /* verilator public_flat_rd */;
  logic [3:0] stage  /* verilator public_flat_rd */;

  // The word in the CU's align stage
  logic [31:0] address  /* verilator public_flat_rd */;
  logic retired  /* verilator public_flat_rd */;
  logic [4:0] written_register  /* verilator public_flat_rd */;  // 0 for none
  logic [31:0] written_value  /* verilator public_flat_rd */;
  logic queued  /* verilator public_flat_rd */;
  logic [8*TextBytes-1:0] scalar_instruction  /* verilator public_flat_rw */;

  // The instruction that the array has just issued
  logic issued  /* verilator public_flat_rd */;
  logic [8*TextBytes-1:0] array_instruction  /* verilator public_flat_rw */;
  /* verilator lint_on UNDRIVEN */
  /* verilator lint_on UNUSEDSIGNAL */

  assign counting = counting_i;
  assign cycle = cycle_i;
  assign stage = stage_i;
  assign address = position_i;
  assign retired = retired_i;
  assign written_register = written_register_i;
  assign written_value = written_value_i;
  assign queued = queued_i;
  assign issued = issued_i;

endmodule

bind tw_core tw_monitor u_monitor (
    .counting_i(u_host.u_counters.count_q),
    .cycle_i   (u_host.cycles),
    .position_i(position),
    .queued_i  (u_cu.u_retire.queues_q),
    .retired_i (activity.retired),
    .issued_i  (activity.issued),
    .stage_i   (activity.stage),

    .written_register_i(u_cu.u_retire.write_o ? u_cu.u_retire.write_register_o : 5'd0),
    .written_value_i   (u_cu.u_retire.write_value_o),

    .pe0_registers_i(u_array.u_grid.g_row[0].g_column[0].u_pe.registers),
    .pe0_acc_i      (u_array.u_grid.g_row[0].g_column[0].u_pe.u_mac.acc_q),
    .pe0_less_i     (u_array.u_grid.g_row[0].g_column[0].u_pe.u_alu.less_q),
    .pe0_greater_i  (u_array.u_grid.g_row[0].g_column[0].u_pe.u_alu.greater_q)
);
