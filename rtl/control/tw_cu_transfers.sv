// The transfer registers, and the commands that carry them to the I/O controller. The inputs belong
// to the memory stage, and a command leaves in the next cycle.
module tw_cu_transfers
  import tw_isa_pkg::*;
  import tw_dma_pkg::*;
(
    input logic clk_i,

    // A `dmaset`, or a `dmaload` or `dmastore`, with its operands
    input logic        set_i,
    input logic        transfer_i,
    input logic [15:0] instruction_i,  // its low half
    input logic [31:0] rs_i,
    input logic [31:0] rt_i,

    // To the I/O controller: a pulse for each transfer
    output logic         command_valid_o,
    output dma_command_t command_o
);

  always_ff @(posedge clk_i) begin
    command_valid_o <= transfer_i;
    command_o.store <= instruction_i[5:0] == EXTENSION_DMASTORE;
    command_o.element <= dma_element_e'(instruction_i[7:6]);
    command_o.external <= rs_i;
    command_o.internal <= rt_i;

    if (set_i) begin
      case (instruction_i[15:11])
        TRANSFER_REG_LENGTH: command_o.length <= rt_i[15:0];
        TRANSFER_REG_ROWS: command_o.rows <= rt_i[15:0];
        TRANSFER_REG_STRIDE: command_o.stride <= rt_i;
        TRANSFER_REG_RUN: command_o.run <= rt_i[15:0];
        TRANSFER_REG_ROW_STEP: command_o.row_step <= rt_i[15:0];
        TRANSFER_REG_ROW_PE: command_o.row_pe <= rt_i[15:0];
        default: ;
      endcase
    end
  end

  logic unused_mode_bits;
  assign unused_mode_bits = ^instruction_i[10:8];

endmodule
