// The CU's one-cycle operations. The result is 0 when `op_i` selects none of them. A shift moves b
// by the low bits of a.
module tw_cu_alu
  import tw_cu_pkg::*;
(
    input  scalar_alu_t        op_i,
    input  logic        [31:0] a_i,
    input  logic        [31:0] b_i,
    output logic        [31:0] result_o,
    output logic               overflow_o  // of a signed sum or difference
);

  logic [32:0] a, b, sum;
  logic [31:0] bitwise, rotated, kept, shifted;

  assign a = {op_i.is_signed && a_i[31], a_i};
  assign b = {op_i.is_signed && b_i[31], b_i};
  assign sum = a + (op_i.subtracts ? ~b : b) + 33'(op_i.subtracts);
  assign overflow_o = sum[32] != sum[31];

  always_comb begin
    unique case (op_i.bitwise)
      BITWISE_AND: bitwise = a_i & b_i;
      BITWISE_OR:  bitwise = a_i | b_i;
      BITWISE_XOR: bitwise = a_i ^ b_i;
      BITWISE_NOR: bitwise = ~(a_i | b_i);
    endcase
  end

  // One rotator serves both ways: left by n is right by -n, which is n with the bits above its
  // lowest 1 inverted.
  always_comb begin
    rotated = b_i;
    for (int step = 0; step < 5; step++) begin
      if (a_i[step] != (op_i.left && (a_i[4:0] & 5'(2 ** step - 1)) != '0)) begin
        rotated = (rotated >> 2 ** step) | (rotated << (32 - 2 ** step));
      end
    end
  end

  assign kept = op_i.left ? '1 << a_i[4:0] : '1 >> a_i[4:0];
  assign shifted = (rotated & kept) | ({32{b[32]}} & ~kept);

  assign result_o = (op_i.gives_sum ? sum[31:0] : '0) | (op_i.gives_bitwise ? bitwise : '0) |
      (op_i.gives_shift ? shifted : '0) | 32'(op_i.gives_less && sum[32]);

endmodule
