// A register that is one of several copies, each placed near its own loads. Its boundary is kept,
// as synthesis would otherwise merge the copies into one that drives the whole die.
(* keep_hierarchy *)
module tw_repeater #(
    parameter int Width = 1
) (
    input  logic             clk_i,
    input  logic [Width-1:0] value_i,
    output logic [Width-1:0] value_o
);

  always_ff @(posedge clk_i) value_o <= value_i;

endmodule
