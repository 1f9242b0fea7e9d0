// Sixteen counters in a LUT RAM, of which one can count in each cycle. They share an adder, which
// makes them far smaller than registers. `clear_i` zeroes the counter at `index_i`. Both take effect
// a cycle later.
module tw_counter_ram (
    input logic clk_i,

    // Counting
    input logic       count_i,
    input logic       clear_i,
    input logic [3:0] index_i,

    // Reading, within the cycle
    input  logic [ 3:0] read_index_i,
    output logic [31:0] read_value_o
);

  (* ram_style = "distributed" *) logic [31:0] counters[16];
  logic write_q, clear_q;
  logic [3:0] index_q;

  always_ff @(posedge clk_i) begin
    write_q <= count_i || clear_i;
    clear_q <= clear_i;
    index_q <= index_i;
    if (write_q) counters[index_q] <= clear_q ? '0 : counters[index_q] + 1'b1;
  end

  assign read_value_o = counters[read_index_i];

endmodule
