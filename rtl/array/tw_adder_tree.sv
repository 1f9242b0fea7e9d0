// Adds `Terms` signed numbers, a power of two of them, in log2(Terms) cycles. It takes a new set in
// every cycle and cannot overflow.
module tw_adder_tree #(
    parameter  int Terms  = 8,
    parameter  int Width  = 17,
    localparam int Levels = $clog2(Terms)
) (
    input  logic                    clk_i,
    input  logic [       Width-1:0] terms_i[Terms],
    output logic [Width+Levels-1:0] sum_o
);

  for (genvar level = 1; level <= Levels; level++) begin : g_level
    for (genvar k = 0; k < Terms >> level; k++) begin : g_node
      logic signed [Width+level-2:0] even, odd;
      logic signed [Width+level-1:0] sum_q;

      if (level == 1) begin : g_leaves
        assign even = terms_i[2*k];
        assign odd  = terms_i[2*k+1];
      end else begin : g_sums
        assign even = g_level[level-1].g_node[2*k].sum_q;
        assign odd  = g_level[level-1].g_node[2*k+1].sum_q;
      end

      always_ff @(posedge clk_i) sum_q <= (Width + level)'(even) + (Width + level)'(odd);
    end
  end

  assign sum_o = g_level[Levels].g_node[0].sum_q;

endmodule
