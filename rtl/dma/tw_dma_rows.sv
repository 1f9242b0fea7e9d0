// Walks the rows of each job, one every three cycles, and lets through only those that are aligned
// and lie wholly inside the window and data memory. This is the only guard of the window.
//
// Three things wait until all earlier jobs have finished, which keeps them in order: a change of
// mode_o, skipped_o for an empty job, and fault_o, which lasts until flush_i.
module tw_dma_rows
  import tw_dma_pkg::*;
#(
    parameter int unsigned DataBytes = 16384,
    parameter int unsigned TallyBits = 11      // counts the jobs between done_o and finished_i
) (
    input logic clk_i,
    input logic flush_i,

    // The host's window
    input logic [31:0] window_base_i,
    input logic [31:0] window_size_i,

    // The oldest job, and pulses that say how far it is
    input  logic     job_valid_i,
    input  dma_job_t job_i,        // holds still from started_o to done_o
    output logic     started_o,
    output logic     done_o,
    input  logic     finished_i,
    output logic     skipped_o,
    output logic     fault_o,

    // To the splitter. A row stays until ready_i takes it.
    output dma_mode_t mode_o,
    output logic      valid_o,
    output dma_row_t  row_o,
    input  logic      ready_i
);

  // One-hot states: wait for a job, add up the row's ends, compare them, hand the row on.
  logic waiting_q, adding_q, comparing_q, offering_q;

  logic [31:0] external_q;
  logic [15:0] rows_left_q;
  dma_pe_t pe_q;
  dma_address_t address_q;

  logic [32:0] external_end_q;
  logic [16:0] address_end_q;
  logic in_window_q, well_formed_q, last_q, same_mode_q;
  logic earlier_jobs, start, emit, skip;

  assign start = waiting_q && job_valid_i && !done_o;
  assign emit  = offering_q && in_window_q && well_formed_q && same_mode_q && !valid_o;
  assign skip  = offering_q && job_i.empty && !earlier_jobs;

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      {waiting_q, adding_q, comparing_q, offering_q} <= 4'b1000;
      {started_o, done_o, skipped_o, fault_o, valid_o} <= '0;
      mode_o <= '0;
    end else begin
      waiting_q <= (waiting_q && !start) || (emit && last_q) || skip;
      adding_q <= start || (emit && !last_q);
      comparing_q <= adding_q;
      offering_q <= comparing_q || (offering_q && !emit && !skip);
      started_o <= start;
      done_o <= (emit && last_q) || skip;
      skipped_o <= skip;
      valid_o <= emit || (valid_o && !ready_i);
      if (offering_q && !earlier_jobs) begin
        mode_o  <= job_i.mode;
        fault_o <= !job_i.empty && !(in_window_q && well_formed_q);
      end
    end
  end

  tw_tally #(
      .Bits(TallyBits)
  ) u_earlier_jobs (
      .clk_i,
      .clear_i(flush_i),
      .up_i   (done_o),
      .down_i (finished_i),
      .any_o  (earlier_jobs)
  );

  always_ff @(posedge clk_i) begin
    if (waiting_q) begin
      external_q <= job_i.external;
      rows_left_q <= job_i.rows;
      pe_q <= job_i.pe;
      address_q <= job_i.address;
    end else if (emit) begin
      external_q <= external_q + job_i.stride;
      rows_left_q <= rows_left_q - 1'b1;
      pe_q <= pe_q + job_i.row_pe;
      address_q <= address_q + job_i.row_step;
    end
  end

  // These follow the registers above by one and two cycles, so they have settled when offering.
  dma_position_t first;
  dma_countdown_t first_to_last_q;
  logic aligned_q;

  assign first = job_i.bytes ? external_q[1:0] : external_q[2:1];

  always_ff @(posedge clk_i) begin
    external_end_q <= 33'(external_q) + (job_i.bytes ? 33'(job_i.length) : 33'(job_i.length) << 1);
    address_end_q <= 17'(address_q) + 17'(job_i.length);
    aligned_q <= (job_i.bytes || !external_q[0]) && !job_i.bad_address;
    first_to_last_q <= dma_countdown_t'(job_i.length) - dma_countdown_t'(GroupSize + 1);
    last_q <= rows_left_q == 16'd1;
    same_mode_q <= job_i.mode == mode_o;

    in_window_q <= external_end_q <= 33'(window_size_i);
    well_formed_q <= aligned_q && !job_i.empty &&
        (!job_i.mode.data || address_end_q <= 17'(DataBytes / 2));
  end

  always_ff @(posedge clk_i) begin
    if (!valid_o) begin
      row_o <= '{
          bus_address: {window_base_i[31:12] + external_q[31:12], external_q[11:2]},
          bytes: job_i.bytes,
          first: first,
          to_last: first_to_last_q + dma_countdown_t'(first),
          run_step: dma_countdown_t'(job_i.run) - dma_countdown_t'(GroupSize),
          pe: pe_q,
          address: address_q,
          ends_transfer: last_q
      };
    end
  end

  logic unused_base;
  assign unused_base = ^window_base_i[11:0];

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) !flush_i && !waiting_q |-> $stable(job_i))
  else $error("the job changed before its last row");
`endif

endmodule
