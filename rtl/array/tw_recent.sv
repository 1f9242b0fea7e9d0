// Tells which of the latest instructions are still too close to depend on. Bit k of `recent_o` is
// set while the instruction k + 1 places before the next one issued less than `Distance` cycles ago.
module tw_recent #(
    parameter int Distance = 6
) (
    input  logic                clk_i,
    input  logic                clear_i,
    input  logic                issue_i,
    output logic [Distance-2:0] recent_o
);

  localparam int Width = Distance - 1;

  logic [Width-1:0] issued_q;  // Bit k: an instruction issued k + 1 cycles ago
  logic expires;

  assign expires = issued_q[Width-1];

  // Instructions expire in order, so recent_o is their count as a thermometer code.
  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      issued_q <= '0;
      recent_o <= '0;
    end else begin
      issued_q <= Width'({issued_q, issue_i});
      if (issue_i && !expires) recent_o <= Width'({recent_o, 1'b1});
      else if (!issue_i && expires) recent_o <= Width'({1'b0, recent_o} >> 1);
    end
  end

endmodule
