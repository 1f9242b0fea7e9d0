// A serial port: 8 bits, no parity, one stop bit.
module tw_uart #(
    parameter int ClocksPerBit = 20  // at least 4
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic       line_i,
    output logic       received_o,  // a pulse
    output logic [7:0] byte_o,

    output logic       line_o,
    input  logic       send_i,   // taken with ready_o
    input  logic [7:0] byte_i,
    output logic       ready_o
);

  typedef logic [$clog2(2*ClocksPerBit)-1:0] clocks_t;

  logic [1:0] line_q;
  logic [3:0] bits_to_receive_q, bits_to_send_q;
  clocks_t receive_wait_q, send_wait_q;
  logic [8:0] sending_q;

  // Each bit is sampled in its middle.
  always_ff @(posedge clk_i) begin
    line_q <= {line_q[0], line_i};
    received_o <= 1'b0;
    if (!rst_ni) begin
      bits_to_receive_q <= '0;
    end else if (bits_to_receive_q == '0) begin
      receive_wait_q <= clocks_t'(ClocksPerBit * 3 / 2 - 1);
      if (!line_q[1]) bits_to_receive_q <= 4'd9;
    end else if (receive_wait_q != '0) begin
      receive_wait_q <= receive_wait_q - 1'b1;
    end else begin
      receive_wait_q <= clocks_t'(ClocksPerBit - 1);
      bits_to_receive_q <= bits_to_receive_q - 1'b1;
      if (bits_to_receive_q == 4'd1) received_o <= line_q[1];
      else byte_o <= {line_q[1], byte_o[7:1]};
    end
  end

  assign ready_o = bits_to_send_q == '0;
  assign line_o = sending_q[0];

  always_ff @(posedge clk_i) begin
    send_wait_q <= ready_o || send_wait_q == '0 ? clocks_t'(ClocksPerBit - 1) : send_wait_q - 1'b1;
    if (!rst_ni) begin
      {bits_to_send_q, sending_q} <= {4'd0, 9'h1ff};
    end else if (ready_o) begin
      if (send_i) {bits_to_send_q, sending_q} <= {4'd10, byte_i, 1'b0};
    end else if (send_wait_q == '0) begin
      {bits_to_send_q, sending_q} <= {bits_to_send_q - 1'b1, 1'b1, sending_q[8:1]};
    end
  end

endmodule
