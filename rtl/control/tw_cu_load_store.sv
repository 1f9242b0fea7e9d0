// The CU's way to data memory. A load's address goes out in the execute stage, and its value
// appears two cycles later, in the align stage; in all other cycles `value_o` is 0.
module tw_cu_load_store
  import tw_cu_pkg::*;
#(
    parameter  int DataBytes   = 16384,
    localparam int AddressBits = $clog2(DataBytes)
) (
    input logic clk_i,

    // Execute stage
    input logic         load_i,
    input logic         store_i,
    input logic         cancel_i,       // of the store
    input size_e        size_i,
    input logic         zero_extend_i,
    input logic  [31:0] base_i,
    input logic  [15:0] offset_i,
    input logic  [31:0] store_value_i,

    // Later stages
    output logic        fault_o,  // in the memory stage; nothing was stored
    output logic [31:0] value_o,

    // Data memory, which answers in the next cycle
    output logic [AddressBits-3:0] address_o,
    output logic [            3:0] write_o,
    output logic [           31:0] wdata_o,
    input  logic [           31:0] rdata_i
);

  // Execute stage

  logic [AddressBits-1:0] address;
  logic [3:0] bytes;
  logic [31:0] stored, loaded;

  tw_cu_access_check #(.AddressBits(AddressBits)) u_check (
      .size_i,
      .base_i,
      .offset_i,
      .address_o(address),
      .bytes_o  (bytes)
  );

  always_comb begin
    case (size_i)
      SIZE_BYTE: stored = {4{store_value_i[7:0]}};
      SIZE_HALF: stored = {2{store_value_i[15:0]}};
      default:   stored = store_value_i;
    endcase
  end

  tw_store_buffer #(.AddressBits(AddressBits - 2)) u_buffer (
      .clk_i,
      .load_i,
      .write_i  (store_i && !cancel_i ? bytes : '0),
      .address_i(address[AddressBits-1:2]),
      .wdata_i  (stored),
      .rdata_o  (loaded),
      .write_o,
      .address_o,
      .wdata_o,
      .rdata_i
  );

  // Memory stage

  logic load_q, extends_q;
  size_e size_q;
  logic [1:0] first_q, last;

  always_ff @(posedge clk_i) begin
    fault_o <= (load_i || store_i) && bytes == '0;
    load_q <= load_i;
    extends_q <= !zero_extend_i;
    size_q <= size_i;
    first_q <= address[1:0];
  end

  assign last = first_q | size_q;

  // Align stage. The selects are one-hot, so that little lies between memory and the bypass.

  logic [3:0] low_byte_q, sign_byte_q;
  logic [1:0] second_byte_q;
  logic whole_q, narrow_q, sign;
  logic [3:0][7:0] word;

  always_ff @(posedge clk_i) begin
    low_byte_q <= 4'(load_q) << first_q;
    second_byte_q <= 2'(load_q && size_q != SIZE_BYTE) << first_q[1];
    sign_byte_q <= 4'(load_q && extends_q && size_q != SIZE_WORD) << last;
    whole_q <= load_q && size_q == SIZE_WORD;
    narrow_q <= size_q == SIZE_BYTE;
  end

  assign word = loaded;
  assign sign = |(sign_byte_q &{word[3][7], word[2][7], word[1][7], word[0][7]});

  always_comb begin
    value_o = {{16{sign}} | (whole_q ? loaded[31:16] : '0), {8{sign && narrow_q}}, 8'd0};
    for (int i = 0; i < 4; i++) value_o[7:0] |= low_byte_q[i] ? word[i] : '0;
    for (int i = 0; i < 2; i++) value_o[15:8] |= second_byte_q[i] ? word[2*i+1] : '0;
  end

endmodule
