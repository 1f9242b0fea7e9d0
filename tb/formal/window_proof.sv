// Whatever the jobs and the window are, every row that tw_dma_rows hands on lies wholly inside the window.
module window_proof
  import tw_dma_pkg::*;
(
    input logic clk_i,
    input logic flush_i, job_valid_i, finished_i, ready_i,
    input dma_job_t job_i,
    output logic [3:0] fails_o,
    output logic [1:0] covers_o
);

  logic started, holds_q, valid, done, fault;
  logic [31:12] base_q;
  logic [31:0] size_q;
  dma_job_t job_q;
  dma_row_t row;

  proof_start u_start (.clk_i, .started_o(started));

  // A job holds still while its rows are walked, as a queue's output does.
  always_ff @(posedge clk_i) begin
    {base_q, size_q} <= {base_q, size_q};
    if (done || flush_i || (!holds_q && !job_valid_i)) job_q <= job_i;
    holds_q <= started && !done && !flush_i && (holds_q || job_valid_i);
  end

  tw_dma_rows #(.TallyBits(2)) u_rows (
      .clk_i, .flush_i(flush_i || !started), .window_base_i({base_q, 12'd0}), .window_size_i(size_q), .job_valid_i,
      .job_i(job_q), .started_o(), .done_o(done), .finished_i, .skipped_o(), .fault_o(fault), .mode_o(),
      .valid_o(valid),
      .row_o(row), .ready_i
  );

  function automatic logic [32:0] end_of(logic [31:0] offset, logic [15:0] length, logic bytes);
    return 33'(offset) + (bytes ? 33'(length) : 33'(length) << 1);
  endfunction

  // The row as the splitter will read it
  logic [31:0] offset;
  logic [15:0] length;
  logic [32:0] job_end;

  assign offset =
      {row.bus_address[31:12] - base_q, row.bus_address[11:2], row.bytes ? row.first : {row.first[0], 1'b0}};
  assign length = 16'(row.to_last - dma_countdown_t'(row.first) + dma_countdown_t'(GroupSize + 1));
  assign job_end = end_of(u_rows.external_q, job_q.length, job_q.bytes);

  // The first is the claim. The others are true too, and make it inductive.
  assign fails_o = {4{started}} & {
    valid && end_of(offset, length, row.bytes) > 33'(size_q),
    $countones({u_rows.waiting_q, u_rows.adding_q, u_rows.comparing_q, u_rows.offering_q}) != 1 ||
        (!u_rows.waiting_q && (!holds_q || done)),
    (u_rows.comparing_q || u_rows.offering_q) && (u_rows.external_end_q != job_end ||
        u_rows.first_to_last_q != dma_countdown_t'(job_q.length) - dma_countdown_t'(GroupSize + 1)),
    u_rows.offering_q && u_rows.in_window_q && job_end > 33'(size_q)
  };
  assign covers_o = {2{started}} & {valid && length > 16'd9 && end_of(offset, length, row.bytes) == 33'(size_q), fault};

endmodule
