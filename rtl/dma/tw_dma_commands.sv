// The command queue, and behind it the transfer registers: queued with each transfer, they would take
// three more block RAMs. It makes a job of each transfer, and shows the oldest once it has been released.
module tw_dma_commands
  import tw_isa_pkg::*;
  import tw_dma_pkg::*;
(
    input logic clk_i,
    input logic clear_i,  // also drops the command and the release of the cycle before

    // From the CU, a pulse for each command; from the array and the lanes, one for each transfer
    input  logic         command_valid_i,
    input  dma_command_t command_i,
    output logic         room_o,           // at least 8 more commands fit
    input  logic         release_i,
    input  logic         finished_i,
    output logic         idle_o,           // every transfer, this cycle's too, has finished

    // To tw_dma_rows
    output logic     valid_o,    // job_o may start
    output dma_job_t job_o,
    input  logic     started_i,  // uses up its release
    input  logic     pop_i
);

  localparam int unsigned DepthBits = $clog2(TransferQueueDepth);

  logic push_q, new_transfer, new_transfer_q, release_q;
  dma_command_t command_q;

  assign new_transfer = command_valid_i && !command_i.sets;

  always_ff @(posedge clk_i) begin
    push_q <= command_valid_i;
    new_transfer_q <= new_transfer;
    command_q <= command_i;
    release_q <= release_i;
  end

  logic queued, has_job_q, takes_job;
  dma_command_t oldest;

  assign takes_job = !has_job_q || pop_i;

  tw_fifo #(
      .Width   ($bits(dma_command_t)),
      .Depth   (TransferQueueDepth),
      .Margin  (8 + 1),
      .BlockRam(1'b1)
  ) u_queue (
      .clk_i,
      .clear_i,
      .push_i (push_q),
      .data_i (command_q),
      .room_o,
      .valid_o(queued),
      .data_o (oldest),
      .pop_i  (oldest.sets || takes_job)
  );

  logic [15:0] length_q, rows_q, run_q, row_step_q;
  logic [31:0] stride_q;
  dma_pe_t row_pe_q;

  always_ff @(posedge clk_i) begin
    if (queued && oldest.sets) begin
      case (5'(oldest.number))
        TRANSFER_REG_LENGTH: length_q <= oldest.rt[15:0];
        TRANSFER_REG_ROWS: rows_q <= oldest.rt[15:0];
        TRANSFER_REG_STRIDE: stride_q <= oldest.rt;
        TRANSFER_REG_RUN: run_q <= oldest.rt[15:0];
        TRANSFER_REG_ROW_STEP: row_step_q <= oldest.rt[15:0];
        TRANSFER_REG_ROW_PE: row_pe_q <= dma_pe_t'(oldest.rt);
        default: ;
      endcase
    end
  end

  logic data;
  assign data = oldest.element == DMA_DATA;

  always_ff @(posedge clk_i) begin
    has_job_q <= !clear_i && (!takes_job || (queued && !oldest.sets));
    if (takes_job) begin
      job_o <= '{
          mode: '{store: oldest.store, data: data},
          bytes: oldest.element == DMA_BYTES,
          empty: length_q == '0 || rows_q == '0,
          bad_address: data && (oldest.rt[31:17] != '0 || oldest.rt[0]),
          external: oldest.rs,
          stride: stride_q,
          length: length_q,
          rows: rows_q,
          run: {data || run_q == '0, run_q},
          pe: data ? '0 : dma_pe_t'(oldest.rt[31:16]),
          row_pe: data ? '0 : row_pe_q,
          address: data ? oldest.rt[16:1] : oldest.rt[15:0],
          row_step: data ? length_q : row_step_q
      };
    end
  end

  logic released, unfinished;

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
      .up_i  (new_transfer_q),
      .down_i(finished_i),
      .any_o (unfinished)
  );

  assign valid_o = has_job_q && released;
  assign idle_o  = !new_transfer && !new_transfer_q && !unfinished;

endmodule
