// A processing element: register file, local memory with its address modifier, routing register,
// ALU and multiply-accumulator. tw_array_pkg lists the stages. It decodes nothing, never waits and
// has no reset.
//
// Local memory's first port serves operand b and stores, at an address of the PE's own. Its second
// port serves operand a, `route [...]` and transfers, at an address that comes from outside.
module tw_pe
  import tw_array_pkg::*;
#(
    parameter  int LocalWords  = 2048,
    localparam int AddressBits = $clog2(LocalWords)
) (
    input logic clk_i,
    input pe_control_t control_i,  // One cycle before its stages
    input logic [7:0] id_i,

    // The neighbours' routing registers, and this PE's
    input  word_t left_i,
    input  word_t right_i,
    input  word_t up_i,
    input  word_t down_i,
    output word_t rr_o,

    // Local memory's second port
    input  logic [AddressBits-1:0] port_address_i,  // t1
    input  logic                   port_write_i,    // t1
    input  word_t                  port_wdata_i,    // t1
    output word_t                  port_rdata_o,    // t3

    // To the reducer
    output logic        vote_o,  // t5
    output logic [16:0] term_o   // t8: what the PE adds to its column's sum
);

  // With its own copy of the controls, no path through a PE's logic starts far away.
  /* verilator lint_off UNUSEDSIGNAL */  // The row uses the rest
  pe_control_t control_q;
  /* verilator lint_on UNUSEDSIGNAL */
  logic [7:0] id_q;

  always_ff @(posedge clk_i) begin
    control_q <= control_i;
    id_q <= control_i.operand.a_id ? id_i : '0;
  end

  // Synthesis makes one copy for each read port, as narrow and as shallow as that port allows.
  (* ram_style = "distributed" *) word_t registers[32];

  word_t result;
  logic write_q, store_q;

  always_ff @(posedge clk_i) begin
    if (write_q) registers[control_q.write.d_reg] <= result;
  end

  // t0 to t2: local memory

  logic [AddressBits-1:0] address_q;
  word_t b_word, port_word, b_word_q;

  tw_local_ram #(.Words(LocalWords)) u_memory (
      .clk_i,
      .first_address_i (address_q),
      .first_write_i   (store_q),
      .first_wdata_i   (result),
      .first_rdata_o   (b_word),
      .second_address_i(port_address_i),
      .second_write_i  (port_write_i),
      .second_wdata_i  (port_wdata_i),
      .second_rdata_o  (port_word)
  );

  always_ff @(posedge clk_i) begin
    address_q <= registers[{1'b0, control_q.address.index}][AddressBits-1:0] +
        control_q.address.base[AddressBits-1:0];
    b_word_q <= control_q.b_memory ? b_word : '0;
    port_rdata_o <= port_word;
  end

  // t3: operands and routing

  word_t routed, a, own_b, b;
  logic [16:0] a_q, b_q;

  assign routed = (left_i & {16{control_q.operand.from.left}}) |
      (right_i & {16{control_q.operand.from.right}}) | (up_i & {16{control_q.operand.from.up}}) |
      (down_i & {16{control_q.operand.from.down}}) | (rr_o & {16{control_q.operand.from.own}});
  assign a = registers[control_q.operand.a_reg] | 16'(id_q) |
      (port_rdata_o & {16{control_q.operand.a_memory}});
  assign own_b = registers[control_q.operand.b_reg] | b_word_q | control_q.operand.b_constant;
  assign b = own_b | (routed & {16{control_q.operand.b_routed}});

  always_ff @(posedge clk_i) begin
    a_q <= {a[15] && control_q.operand.is_signed, a} ^ {17{control_q.operand.a_invert}};
    b_q <= {b[15] && control_q.operand.is_signed, b};
    if (control_q.operand.rr_write) begin
      rr_o <= (own_b & {16{control_q.operand.rr_operand}}) |
          (port_rdata_o & {16{control_q.operand.rr_memory}}) |
          (routed & {16{control_q.operand.rr_routed}});
    end
  end

  // t4: ALU and operand c

  word_t c_register;
  logic [17:0] x, c, c_operand;

  assign c_register = registers[{1'b0, control_q.factor.c_reg}];
  assign c_operand = {{2{c_register[15] && control_q.factor.c_signed}}, c_register} |
      control_q.factor.c_constant;

  tw_pe_alu u_alu (
      .clk_i,
      .control_i(control_q.alu),
      .a_i      (a_q),
      .b_i      (b_q),
      .c_i      (c_operand),
      .x_o      (x),
      .c_o      (c),
      .enabled_o(vote_o)
  );

  // t5 to t8: multiply, accumulate, write

  logic enabled_t6_q, enabled_t7_q;

  tw_pe_mac u_mac (
      .clk_i,
      .x_i      (x),
      .c_i      (c),
      .acc_i    (control_q.acc),
      .window_i (control_q.result.window),
      .enabled_i(enabled_t7_q),
      .result_o (result)
  );

  always_ff @(posedge clk_i) begin
    enabled_t6_q <= vote_o;
    enabled_t7_q <= enabled_t6_q;
    write_q <= enabled_t7_q && control_q.result.write;
    store_q <= enabled_t7_q && control_q.result.store;
  end

  assign term_o = {result[15] && control_q.write.is_signed, result};

endmodule
