// Control memory, in two halves with a read port each. The CU reads the array half only when a word
// is about to retire, so its 117 bits pass through one pipeline register and not six.
//
// The five parts of a word are written in order, at most one a cycle. The last part stores the word,
// for reads from three cycles later on. Read data follow their address by a cycle, and must go straight
// to a register.
module tw_control_memory
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
#(
    parameter  int ControlWords = 4096,
    localparam int AddressBits  = $clog2(ControlWords)
) (
    input logic clk_i,

    // From the host or the window
    input logic                   write_i,
    input logic [AddressBits-1:0] write_address_i,
    input logic [            2:0] write_part_i,
    input logic [           31:0] write_data_i,

    // For the fetch unit
    input  logic                          front_read_i,
    input  logic        [AddressBits-1:0] front_address_i,
    output front_word_t                   front_o,          // holds until the next read

    // For the last stages
    input  logic      [AddressBits-1:0] op_address_i,
    output array_op_t                   op_o
);

  localparam logic [2:0] LastPart = 3'd4;

  logic [31:0] scalar_q;
  logic [ArrayOpBits-1:0] op_q;
  logic [AddressBits-1:0] address_q;
  logic complete_q, store_q;
  front_word_t front;

  always_ff @(posedge clk_i) begin
    if (write_i) begin
      if (write_part_i == LastPart) address_q <= write_address_i;
      case (write_part_i)
        3'd0: scalar_q <= write_data_i;
        3'd1: op_q[31:0] <= write_data_i;
        3'd2: op_q[63:32] <= write_data_i;
        3'd3: op_q[95:64] <= write_data_i;
        default: op_q[ArrayOpBits-1:96] <= write_data_i[ArrayOpBits-97:0];
      endcase
    end
    complete_q <= write_i && write_part_i == LastPart;
    store_q <= complete_q;
  end

  tw_cu_predecoder u_predecoder (
      .clk_i,
      .enable_i(complete_q),
      .scalar_i(scalar_q),
      .op_i    (op_q),
      .front_o (front)
  );

  tw_banked_ram #(
      .Words(ControlWords),
      .Width($bits(front_word_t))
  ) u_front (
      .clk_i,
      .write_i        (store_q),
      .write_address_i(address_q),
      .write_data_i   (front),
      .read_i         (front_read_i),
      .read_address_i (front_address_i),
      .read_data_o    (front_o)
  );

  tw_banked_ram #(
      .Words(ControlWords),
      .Width(ArrayOpBits)
  ) u_ops (
      .clk_i,
      .write_i        (store_q),
      .write_address_i(address_q),
      .write_data_i   (op_q),
      .read_i         (1'b1),
      .read_address_i (op_address_i),
      .read_data_o    (op_o)
  );

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) write_i && complete_q |-> write_part_i == '0)
  else $error("a write came before the last word was stored");
`endif

endmodule
