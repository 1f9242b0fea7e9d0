// One source operand of the CU: a copy of the register file, with its bypasses and interlock.
//
// The decode stage finds which of the words in flight write the register. The answer then follows
// those words down the pipeline for as long as the reader waits in the issue stage, so that stage
// compares nothing. `value_o` belongs to the execute stage, and is right if the word left the issue
// stage with `waiting_o` low.
module tw_cu_operand
  import tw_cu_pkg::*;
(
    input logic clk_i,

    // Decode stage
    input logic                   advance_i,
    input logic                   reads_i,
    input logic    [         4:0] register_i,
    input writer_t [Bypasses-1:0] writers_i,   // from 0: the words in issue, execute and memory

    // Issue stage
    input  logic [        31:0]       immediate_i,  // ORed with the register
    input  logic [Bypasses-1:0][31:0] results_i,    // from 0: of execute, memory and align
    output logic                      waiting_o,

    output logic [31:0] value_o,

    // The align stage's result goes to this register.
    input logic       write_i,
    input logic [4:0] write_register_i
);

  (* ram_style = "distributed" *) logic [31:0] file[32];
  logic [4:0] register_q;

  // Where the newest value is, one-hot. The top bit is the register file.
  logic [Bypasses:0] source_d, source_q;
  // A bit for each cycle that the reader must still wait.
  logic [Bypasses-2:0] delay_d, delay_q;
  logic [31:0] value_d;
  logic reads;

  assign reads = reads_i && register_i != '0;

  always_comb begin
    source_d = '0;
    source_d[Bypasses] = 1'b1;
    delay_d = '0;
    for (int stage = Bypasses - 1; stage >= 0; stage--) begin
      if (writers_i[stage].writes && writers_i[stage].destination == register_i) begin
        source_d = (Bypasses + 1)'(1) << stage;
        delay_d = {(Bypasses - 1) {writers_i[stage].late}} >> stage;
      end
    end
  end

  always_comb begin
    value_d = immediate_i | (source_q[Bypasses] ? file[register_q] : '0);
    for (int stage = 0; stage < Bypasses; stage++) begin
      value_d |= source_q[stage] ? results_i[stage] : '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (advance_i) begin
      register_q <= register_i;
      source_q <= reads ? source_d : '0;
      delay_q <= reads ? delay_d : '0;
    end else begin
      source_q <= {|source_q[Bypasses-:2], source_q[Bypasses-2:0], 1'b0};
      delay_q <= delay_q >> 1;
    end
    value_o <= value_d;
    if (write_i) file[write_register_i] <= results_i[Bypasses-1];
  end

  assign waiting_o = delay_q[0];

endmodule
