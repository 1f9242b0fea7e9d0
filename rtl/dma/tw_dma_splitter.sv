// Cuts rows into groups, one a cycle with no gap between rows, and marks where each PE's run starts.
//
// A group comes out only in the cycle after room_i, and cannot be held back.
module tw_dma_splitter
  import tw_dma_pkg::*;
(
    input logic clk_i,
    input logic flush_i,

    // A row, which stays until row_ready_o takes it
    input  logic     row_valid_i,
    input  dma_row_t row_i,
    output logic     row_ready_o,

    // Its groups
    input  logic       room_i,
    output logic       valid_o,
    output dma_group_t group_o
);

  localparam int unsigned Sign = $bits(dma_countdown_t) - 1;
  localparam dma_countdown_t OneGroup = dma_countdown_t'(GroupSize);

  // Runs of 1 to 3 start more than once in a group. Bit n: one starts n places after the first.
  function automatic logic [2*GroupSize-1:0] short_starts(logic [1:0] run);
    return run == 2'd1 ? 8'b1111_1111 : run == 2'd2 ? 8'b0101_0101 : 8'b0100_1001;
  endfunction

  // What is left of the row: bus_address, first and to_last move on with each group.
  dma_row_t row_q;
  logic active_q, starts_row_q;
  dma_countdown_t to_run_q;  // to the next start of a run of GroupSize or more
  dma_position_t short_run_q;  // the first start of a shorter one

  logic last, upper, fills_beat;
  logic [2*GroupSize-1:0] short_pattern;
  dma_mask_t present, starts_run;

  assign last = row_q.to_last[Sign];
  assign upper = row_q.bus_address[2];
  assign fills_beat = !row_q.bytes || upper;
  assign row_ready_o = !active_q || (last && room_i);

  always_comb begin
    present = 4'b1111 << row_q.first;
    if (last) present &= 4'b1111 >> ~row_q.to_last[1:0];
    short_pattern = short_starts(row_q.run_step[1:0]) << short_run_q;
    starts_run = row_q.run_step[Sign] ? short_pattern[GroupSize-1:0]
                                      : dma_mask_t'(to_run_q[Sign]) << to_run_q[1:0];
  end

  always_ff @(posedge clk_i) begin
    if (!active_q || room_i) begin
      if (!active_q || last) begin
        row_q <= row_i;
        starts_row_q <= 1'b1;
        to_run_q <= dma_countdown_t'(row_i.first) - OneGroup;
        short_run_q <= row_i.first;
      end else begin
        row_q.bus_address <= {row_q.bus_address[31:3], fills_beat} + 1'b1;
        row_q.first <= '0;
        row_q.to_last <= row_q.to_last - OneGroup;
        starts_row_q <= 1'b0;
        to_run_q <= to_run_q + (to_run_q[Sign] ? row_q.run_step : -OneGroup);
        short_run_q <= short_pattern[GroupSize] ? 2'd0 : short_pattern[GroupSize+1] ? 2'd1 : 2'd2;
      end
    end
    active_q <= !flush_i && (row_valid_i || !row_ready_o);
  end

  always_ff @(posedge clk_i) begin
    valid_o <= !flush_i && active_q && room_i;
    group_o <= '{
        beat: row_q.bus_address[31:3],
        allows_burst: !last && row_q.bus_address[11:3] != '1,
        place: '{
            present: present,
            bytes: row_q.bytes,
            upper: upper,
            starts_beat: starts_row_q || !row_q.bytes || !upper,
            ends_beat: last || fills_beat
        },
        starts_run: starts_run,
        starts_row: starts_row_q,
        pe: row_q.pe,
        address: row_q.address,
        ends_transfer: last && row_q.ends_transfer
    };
  end

  logic unused_pattern;
  assign unused_pattern = ^short_pattern[2*GroupSize-1:GroupSize+2];

endmodule
