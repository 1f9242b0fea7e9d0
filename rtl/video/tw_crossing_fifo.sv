// A queue between two clocks, with Gray-coded counts. Both resets must overlap.
//
// `full_o` is cautious and `valid_o` is late, each by the time that a count takes to cross. Timing
// constraints should keep the paths into `*_crossing_q` under one period of the faster clock.
module tw_crossing_fifo #(
    parameter int Width     = 8,
    parameter int IndexBits = 10
) (
    // The writer's clock domain
    input  logic             write_clk_i,
    input  logic             write_rst_ni,
    input  logic             push_i,        // ignored when full
    input  logic [Width-1:0] data_i,
    output logic             full_o,

    // The reader's: pop_i takes the entry that valid_o shows
    input  logic             read_clk_i,
    input  logic             read_rst_ni,
    output logic             valid_o,
    output logic [Width-1:0] data_o,
    input  logic             pop_i
);

  typedef logic [IndexBits:0] count_t;

  function automatic count_t gray(count_t count);
    return count ^ (count >> 1);
  endfunction

  logic [Width-1:0] memory[2**IndexBits];
  count_t written_q, written_gray_q, read_q, read_gray_q;
  (* async_reg = "true" *) count_t written_crossing_q, written_seen_q, read_crossing_q, read_seen_q;
  logic fetch;

  assign full_o = written_gray_q == (read_seen_q ^ (count_t'(3) << (IndexBits - 1)));

  always_ff @(posedge write_clk_i) begin
    if (push_i && !full_o) memory[written_q[IndexBits-1:0]] <= data_i;
  end

  always_ff @(posedge write_clk_i) begin
    if (!write_rst_ni) begin
      {written_q, written_gray_q, read_crossing_q, read_seen_q} <= '0;
    end else begin
      {read_seen_q, read_crossing_q} <= {read_crossing_q, read_gray_q};
      if (push_i && !full_o) {written_q, written_gray_q} <= {written_q + 1'b1, gray(written_q + 1'b1)};
    end
  end

  assign fetch = read_gray_q != written_seen_q && (!valid_o || pop_i);

  always_ff @(posedge read_clk_i) begin
    if (fetch) data_o <= memory[read_q[IndexBits-1:0]];
`ifndef SYNTHESIS
    // An entry that is still being written may read as anything.
    if (fetch && push_i && !full_o && read_q[IndexBits-1:0] == written_q[IndexBits-1:0]) data_o <= ~data_i;
`endif
  end

  always_ff @(posedge read_clk_i) begin
    if (!read_rst_ni) begin
      {read_q, read_gray_q, written_crossing_q, written_seen_q, valid_o} <= '0;
    end else begin
      {written_seen_q, written_crossing_q} <= {written_crossing_q, written_gray_q};
      if (fetch) {read_q, read_gray_q} <= {read_q + 1'b1, gray(read_q + 1'b1)};
      valid_o <= fetch || (valid_o && !pop_i);
    end
  end

endmodule
