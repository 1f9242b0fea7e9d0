// A controller for 32 MiB of 16-bit SDRAM at 60 MHz. It moves one 64-bit beat in four cycles, in
// order, and leaves each bank's row open. docs/integrate/board.md lists the timings.
//
// Its outputs and `data_i` pass through tw_ulx3s_sdram_pins.
module tw_sdram #(
    parameter int TagBits = 1
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic               valid_i,
    output logic               ready_o,
    input  logic               write_i,
    input  logic [       24:3] address_i,
    input  logic [       63:0] wdata_i,
    input  logic [        7:0] strobes_i,
    input  logic [TagBits-1:0] tag_i,

    output logic               read_valid_o,  // a pulse, with the read's tag
    output logic [       63:0] rdata_o,
    output logic [TagBits-1:0] tag_o,

    output logic [ 2:0] command_no,  // RAS, CAS, WE
    output logic [ 1:0] bank_o,
    output logic [12:0] address_o,
    output logic [ 1:0] mask_o,
    output logic [15:0] data_o,
    output logic        drive_o,
    input  logic [15:0] data_i
);

  localparam logic [2:0] SetMode = 3'b000, Refresh = 3'b001, Precharge = 3'b010, Activate = 3'b011;
  localparam logic [2:0] Write = 3'b100, Read = 3'b101, Nothing = 3'b111;
  localparam logic [12:0] AllBanks = 13'h400, LatencyTwoBurstFour = 13'h022;

  // Cycles of 16.7 ns
  localparam logic [13:0] PowerUpCycles = 12500, RefreshInterval = 450;
  localparam int PrechargeCycles = 2, ActivateCycles = 2, RefreshCycles = 5, BurstCycles = 4;
  localparam int RowOpenCycles = 3, AccessToPrecharge = 5, ReadToWrite = 7, ReadToData = 10;
  localparam logic [3:0] FirstRefreshes = 8;

  logic pending_q, write_q;
  logic [12:0] row_q, open_rows_q[4];
  logic [1:0] bank_q;
  logic [8:2] column_q;
  logic [63:0] wdata_q;
  logic [7:0] strobes_q;
  logic [TagBits-1:0] tag_q;

  logic [13:0] timer_q;
  logic [3:0] refreshes_owed_q, open_q;
  logic powered_q, mode_set_q;
  // Each holds back a kind of command while its lowest bit is set.
  logic [5:0] hold_all_q, hold_precharge_q, hold_write_q;
  logic [2:0] command;

  function automatic logic [5:0] hold(int cycles);
    return 6'((1 << (cycles - 1)) - 1);
  endfunction

  always_comb begin
    command = Nothing;
    if (powered_q && !hold_all_q[0]) begin
      if (refreshes_owed_q != '0) command = open_q == '0 ? Refresh : hold_precharge_q[0] ? Nothing : Precharge;
      else if (!mode_set_q) command = SetMode;
      else if (!pending_q) command = Nothing;
      else if (!open_q[bank_q]) command = Activate;
      else if (open_rows_q[bank_q] != row_q) command = hold_precharge_q[0] ? Nothing : Precharge;
      else command = !write_q ? Read : hold_write_q[0] ? Nothing : Write;
    end
  end

  assign ready_o = !pending_q;

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      {pending_q, write_q, row_q, bank_q, column_q} <= {valid_i, write_i, address_i};
      {wdata_q, strobes_q, tag_q} <= {wdata_i, strobes_i, tag_i};
    end

    timer_q <= timer_q == '0 ? RefreshInterval - 1'b1 : timer_q - 1'b1;
    if (timer_q == '0) powered_q <= 1'b1;
    refreshes_owed_q <= refreshes_owed_q + 4'(powered_q && timer_q == '0) - 4'(command == Refresh);
    {hold_all_q, hold_precharge_q, hold_write_q} <= {hold_all_q >> 1, hold_precharge_q >> 1, hold_write_q >> 1};

    command_no <= command;
    bank_o <= command == SetMode ? '0 : bank_q;
    case (command)
      SetMode: {address_o, mode_set_q, hold_all_q} <= {LatencyTwoBurstFour, 1'b1, hold(PrechargeCycles)};
      Refresh: hold_all_q <= hold(RefreshCycles);
      Precharge: begin
        address_o <= refreshes_owed_q != '0 ? AllBanks : '0;
        open_q <= refreshes_owed_q != '0 ? '0 : open_q & ~(4'd1 << bank_q);
        hold_all_q <= hold(PrechargeCycles);
      end
      Activate: begin
        {address_o, open_rows_q[bank_q], open_q[bank_q]} <= {row_q, row_q, 1'b1};
        hold_all_q <= hold(ActivateCycles);
        hold_precharge_q <= (hold_precharge_q >> 1) | hold(RowOpenCycles);
      end
      Read, Write: begin
        {address_o, pending_q} <= {4'd0, column_q, 2'd0, 1'b0};
        {hold_all_q, hold_precharge_q} <= {hold(BurstCycles), hold(AccessToPrecharge)};
        if (!write_q) hold_write_q <= hold(ReadToWrite);
      end
      default: ;
    endcase

    // All banks count as open, so that the first command closes them.
    if (!rst_ni) begin
      {pending_q, powered_q, mode_set_q, hold_all_q, hold_precharge_q, hold_write_q} <= '0;
      {timer_q, refreshes_owed_q, open_q, command_no} <= {PowerUpCycles, FirstRefreshes, 4'b1111, Nothing};
    end
  end

  // Data. A read's first word is taken from the pins two and a half cycles after the command is on them.
  logic [47:0] later_data_q;
  logic [5:0] later_masks_q;
  logic [2:0] later_drives_q;

  always_ff @(posedge clk_i) begin
    {later_data_q, data_o} <= command == Write ? wdata_q : 64'(later_data_q);
    {later_masks_q, mask_o} <= command == Write ? ~strobes_q : !mode_set_q ? '1 : 8'(later_masks_q);
    {later_drives_q, drive_o} <= command == Write ? '1 : rst_ni ? 4'(later_drives_q) : '0;
    rdata_o <= {data_i, rdata_o[63:16]};
  end

  tw_delay #(.Width(1 + TagBits), .Cycles(ReadToData)) u_reads (
      .clk_i,
      .value_i({command == Read, tag_q}),
      .value_o({read_valid_o, tag_o})
  );

endmodule
