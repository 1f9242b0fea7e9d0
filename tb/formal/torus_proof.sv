// In any state, a shift gives PE i the routing register of PE i - 1, i + 1, i - Side or i + Side, modulo their number.
module torus_proof
  import tw_array_pkg::*;
#(
    localparam int Side = 4,
    localparam int Pes  = Side * Side
) (
    input logic clk_i,
    input logic [1:0] direction_i,
    output logic [Pes-1:0] fails_o,
    output logic [3:0] covers_o
);

  logic started;
  logic [2:0][1:0] directions_q;
  pe_control_t control;
  word_t before_q[Pes];

  proof_start #(.Cycles(4)) u_start (.clk_i, .started_o(started));

  always_comb begin
    control = '0;
    {control.operand.rr_write, control.operand.rr_routed} = '1;
    {control.operand.from.down, control.operand.from.up, control.operand.from.right, control.operand.from.left} =
        4'd1 << direction_i;
  end

  tw_grid #(.Side(Side), .LocalWords(2), .TableWords(2)) u_grid (
      .clk_i, .control_i(control), .port_address_i('{default: '0}), .port_wdata_i('{default: '0}), .port_write_i('0),
      .port_rdata_o(), .votes_o(), .terms_o()
  );

  always_ff @(posedge clk_i) begin
    directions_q <= {directions_q[1:0], direction_i};
    before_q <= u_grid.rr;
  end

  for (genvar pe = 0; pe < Pes; pe++) begin : g_pe
    word_t [3:0] neighbours;
    assign neighbours =
        {before_q[(pe+Side)%Pes], before_q[(pe+Pes-Side)%Pes], before_q[(pe+1)%Pes], before_q[(pe+Pes-1)%Pes]};
    assign fails_o[pe] = started && u_grid.rr[pe] != neighbours[directions_q[2]];
  end

  for (genvar direction = 0; direction < 4; direction++) begin : g_cover
    assign covers_o[direction] = started && directions_q[2] == direction && u_grid.rr[0] != before_q[0];
  end

endmodule
