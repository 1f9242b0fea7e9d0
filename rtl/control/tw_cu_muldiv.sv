// The CU's `hi` and `lo`. A product is there 4 cycles after `multiply_i`, from four multiplier
// blocks. A quotient is there 35 cycles after `divide_i`, at one bit a cycle.
//
// The cycle after `multiply_i` or `divide_i`, and the second cycle after one with `busy_o`, may neither
// bring a command nor read `hi_o` and `lo_o`.
module tw_cu_muldiv (
    input logic clk_i,
    input logic run_i,

    // A command and its operands, in the execute stage
    input logic        multiply_i,
    input logic        divide_i,
    input logic        set_hi_i,    // to a
    input logic        set_lo_i,
    input logic        signed_i,
    input logic [31:0] a_i,
    input logic [31:0] b_i,

    // To the issue and execute stages
    output logic        busy_o,
    output logic [31:0] hi_o,
    output logic [31:0] lo_o
);

  logic a_negative, b_negative;
  assign a_negative = signed_i && a_i[31];
  assign b_negative = signed_i && b_i[31];

  // Multiplication, by halves of 16 bits and a sign

  logic [2:0] multiplying_q;
  logic signed [16:0] a_high_q, b_high_q, a_low_q, b_low_q;
  logic signed [33:0] high_low_q, low_high_q, middle_q;
  logic [31:0] high_high_q, low_low_q;
  logic [63:0] product;

  always_ff @(posedge clk_i) begin
    multiplying_q <= {multiplying_q[1:0], multiply_i};
    if (multiply_i) begin
      {a_high_q, a_low_q} <= {a_negative, a_i[31:16], 1'b0, a_i[15:0]};
      {b_high_q, b_low_q} <= {b_negative, b_i[31:16], 1'b0, b_i[15:0]};
    end
    high_high_q <= a_high_q * b_high_q;
    high_low_q <= a_high_q * b_low_q;
    low_high_q <= a_low_q * b_high_q;
    low_low_q <= a_low_q * b_low_q;
    middle_q <= high_low_q + low_high_q;
  end

  assign product = {{high_high_q, low_low_q[31:16]} + 48'(middle_q), low_low_q[15:0]};

  // Division, of magnitudes: `lo` holds the rest of the dividend and then the quotient's bits.

  logic preparing_q, stepping_q, finishing_q;
  logic [4:0] step_q;
  logic b_negative_q, negate_hi_q, negate_lo_q, fits;
  logic [31:0] minus_b_q;  // less 1 if b is positive
  logic [32:0] remainder;
  logic [33:0] difference;

  assign remainder = {hi_o, lo_o[31]};
  assign difference = {1'b0, remainder} + {2'b11, minus_b_q} + {33'd0, !b_negative_q};
  assign fits = !difference[33];

  always_ff @(posedge clk_i) begin
    if (divide_i) begin
      minus_b_q <= b_negative ? b_i : ~b_i;
      b_negative_q <= b_negative;
      negate_hi_q <= a_negative;
    end
    negate_lo_q <= divide_i ? a_negative : step_q == '1 && negate_hi_q != b_negative_q;

    step_q <= stepping_q ? step_q + 1'b1 : '0;
    preparing_q <= divide_i;
    stepping_q <= run_i && (preparing_q || (stepping_q && step_q != '1));
    finishing_q <= step_q == '1;
  end

  always_ff @(posedge clk_i) begin
    if (stepping_q) lo_o <= {lo_o[30:0], fits};
    else if (multiplying_q[2]) lo_o <= product[31:0];
    else if (negate_lo_q) lo_o <= -lo_o;
    else if (divide_i || set_lo_i) lo_o <= a_i;

    if (preparing_q) hi_o <= '0;
    else if (stepping_q) hi_o <= fits ? difference[31:0] : remainder[31:0];
    else if (multiplying_q[2]) hi_o <= product[63:32];
    else if (finishing_q && negate_hi_q) hi_o <= -hi_o;
    else if (set_hi_i) hi_o <= a_i;
  end

  assign busy_o = multiply_i || multiplying_q[0] || divide_i || preparing_q ||
      (stepping_q && step_q != '1);

  logic unused_difference;
  assign unused_difference = difference[32];

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) run_i && (multiply_i || divide_i || set_hi_i || set_lo_i) |->
                   multiplying_q == '0 && !preparing_q && !stepping_q && !finishing_q)
  else $error("a command while hi and lo are busy");
`endif

endmodule
