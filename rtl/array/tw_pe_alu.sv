// Stage t4 of a PE: the ALU, the flags and the condition. Its outputs are registers.
//
// One adder without a carry input adds, subtracts and compares: for all but an addition `a_i`
// arrives inverted, and ~a + b = b - a - 1.
module tw_pe_alu
  import tw_isa_pkg::*;
  import tw_array_pkg::*;
(
    input logic         clk_i,
    input alu_control_t control_i,

    input  logic [16:0] a_i,
    input  logic [16:0] b_i,
    output logic [17:0] x_o,
    output logic        enabled_o  // The PE writes, adds to a sum or votes yes
);

  logic [17:0] a, b, sum;
  logic less, greater, less_q, greater_q, holds, test, term_a, term_b;

  assign sum = {a_i[16], a_i} + b;
  assign a = ~{a_i[16], a_i};
  assign b = {b_i[16], b_i};
  assign less = !sum[17];
  assign greater = sum[17] && sum[15:0] != '1;

  assign holds = less_q ? (greater_q ? control_i.condition[3] : control_i.condition[2])
                        : (greater_q ? control_i.condition[1] : control_i.condition[0]);
  assign test = control_i.select ? holds : less;
  assign term_a = test ? control_i.term_a[1] : control_i.term_a[0];
  assign term_b = test ? control_i.term_b[1] : control_i.term_b[0];

  always_ff @(posedge clk_i) begin
    x_o <= ((a & {18{term_a}}) ^ (b & {18{term_b}})) ^
        ((a & b & {18{control_i.term_and}}) ^ {18{control_i.term_ones}}) ^
        (sum & {18{control_i.term_sum}});
    enabled_o <= holds || control_i.select;

    case (control_i.flags)
      FLAGS_SET: {less_q, greater_q} <= {less, greater};
      FLAGS_AND: {less_q, greater_q} <= {less_q && less, greater_q && greater};
      FLAGS_OR: {less_q, greater_q} <= {less_q || less, greater_q || greater};
      default: ;
    endcase
  end

endmodule
