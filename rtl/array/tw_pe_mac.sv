// Stages t5 to t7 of a PE: multiply, accumulate, take a window and saturate. `result_o` is a
// register, and zero where the PE is not enabled, so that it can feed the adder trees as it is.
module tw_pe_mac
  import tw_array_pkg::*;
(
    input logic clk_i,

    input  logic [17:0]     x_i,        // t5
    input  logic [17:0]     c_i,        // t5
    input  acc_control_t    acc_i,      // t6
    input  window_control_t window_i,   // t7
    input  logic            enabled_i,  // t7
    output word_t           result_o    // t8
);

  logic signed [35:0] product;
  logic [39:0] acc_q, start;
  logic negative;

  assign negative = acc_q[39];
  assign start = (acc_q & {40{acc_i.from_acc}}) |
      ({{16{negative}}, acc_q[39:16]} & {40{acc_i.from_carry}}) |
      (40'(acc_i.round_middle) << 7) | (40'(acc_i.round_high) << 15);

  tw_multiplier u_multiplier (
      .clk_i,
      .x_i,
      .c_i,
      .product_o(product)
  );

  always_ff @(posedge clk_i) if (acc_i.enable) acc_q <= start + 40'(product);

  word_t windowed;
  logic [38:16] excess;  // Bits that differ from the sign
  logic too_wide, overflows, to_lowest, to_highest;

  assign windowed = (acc_q[15:0] & {16{window_i.low}}) | (acc_q[23:8] & {16{window_i.middle}}) |
      (acc_q[31:16] & {16{window_i.high}});
  assign excess = acc_q[38:16] ^ {23{negative}};
  assign too_wide = excess[38:32] != '0 || (!window_i.high && excess[31:24] != '0) ||
      (window_i.low && excess[23:16] != '0);
  assign overflows = window_i.saturate_signed && (too_wide || windowed[15] != negative);
  assign to_lowest = negative && (overflows || window_i.saturate_unsigned);
  assign to_highest = overflows || (window_i.saturate_unsigned && too_wide);

  always_ff @(posedge clk_i) begin
    if (!enabled_i || to_lowest) result_o[14:0] <= '0;
    else result_o[14:0] <= windowed[14:0] | {15{to_highest}};

    if (!enabled_i) result_o[15] <= 1'b0;
    else if (window_i.saturate_signed) result_o[15] <= negative;
    else result_o[15] <= !to_lowest && (windowed[15] || to_highest);
  end

endmodule
