// The command queue. It decodes commands into jobs, and shows the oldest once it has been released.
module tw_dma_commands
  import tw_dma_pkg::*;
#(
    parameter int unsigned Depth = 512
) (
    input logic clk_i,
    input logic clear_i,  // also drops the command and the release of the cycle before

    // From the CU and the array: a pulse for each command
    input  logic         command_valid_i,
    input  dma_command_t command_i,
    output logic         room_o,           // at least 8 more commands fit
    input  logic         release_i,
    input  logic         finished_i,
    output logic         idle_o,           // every command, this cycle's too, has finished

    // To tw_dma_rows
    output logic     valid_o,    // job_o may start
    output dma_job_t job_o,
    input  logic     started_i,  // uses up its release
    input  logic     pop_i
);

  localparam int unsigned DepthBits = $clog2(Depth);

  logic data, push_q, release_q;
  dma_job_t job_q;

  assign data = command_i.element == DMA_DATA;

  always_ff @(posedge clk_i) begin
    push_q <= command_valid_i;
    release_q <= release_i;
    job_q <= '{
        mode: '{store: command_i.store, data: data},
        bytes: command_i.element == DMA_BYTES,
        empty: command_i.length == '0 || command_i.rows == '0,
        bad_address: data && (command_i.internal[31:17] != '0 || command_i.internal[0]),
        external: command_i.external,
        stride: command_i.stride,
        length: command_i.length,
        rows: command_i.rows,
        run: {data || command_i.run == '0, command_i.run},
        pe: data ? '0 : dma_pe_t'(command_i.internal[31:16]),
        row_pe: data ? '0 : dma_pe_t'(command_i.row_pe),
        address: data ? command_i.internal[16:1] : command_i.internal[15:0],
        row_step: data ? command_i.length : command_i.row_step
    };
  end

  logic queued, released, unfinished;

  tw_fifo #(
      .Width   ($bits(dma_job_t)),
      .Depth   (Depth),
      .Margin  (8 + 1),
      .BlockRam(1'b1)
  ) u_jobs (
      .clk_i,
      .clear_i,
      .push_i (push_q),
      .data_i (job_q),
      .room_o,
      .valid_o(queued),
      .data_o (job_o),
      .pop_i
  );

  tw_tally #(
      .Bits(DepthBits + 1)
  ) u_released (
      .clk_i,
      .clear_i,
      .up_i  (release_q),
      .down_i(started_i),
      .any_o (released)
  );

  // As many again may have started.
  tw_tally #(
      .Bits(DepthBits + 2)
  ) u_unfinished (
      .clk_i,
      .clear_i,
      .up_i  (push_q),
      .down_i(finished_i),
      .any_o (unfinished)
  );

  assign valid_o = queued && released;
  assign idle_o  = !command_valid_i && !push_q && !unfinished;

endmodule
