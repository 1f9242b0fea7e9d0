// Both kinds of tw_fifo give their entries in order, lose none that room_o allowed, and do not sit on one.
module fifo_proof (
    input logic clk_i,
    input logic clear_i,
    input logic [1:0] push_i,
    input logic [1:0] pop_i,
    input logic data_i,
    output logic [1:0][3:0] fails_o,
    output logic [1:0][1:0] covers_o
);

  localparam int Depth = 4, Margin = 2;

  logic started, clear;
  proof_start u_start (.clk_i, .started_o(started));
  assign clear = clear_i || !started;

  for (genvar kind = 0; kind < 2; kind++) begin : g_kind
    logic room, valid, data, push, pop;
    logic [7:0] entries_q;
    logic [2:0] count_q, kept;
    logic [1:0] credit_q, credit, hidden_q;

    assign credit = room ? 2'(Margin) : credit_q;
    assign push = push_i[kind] && credit != '0;
    assign pop = pop_i[kind] && valid;
    assign kept = count_q - 3'(pop);

    tw_fifo #(.Width(1), .Depth(Depth), .Margin(Margin), .BlockRam(kind)) u_fifo (
        .clk_i, .clear_i(clear), .push_i(push), .data_i, .room_o(room), .valid_o(valid), .data_o(data),
        .pop_i(pop_i[kind])
    );

    always_ff @(posedge clk_i) begin
      entries_q <= entries_q >> pop;
      if (push) entries_q[kept] <= data_i;
      count_q <= clear ? '0 : kept + 3'(push);
      credit_q <= clear ? '0 : credit - 2'(push);
      hidden_q <= clear || valid || count_q == '0 ? '0 : hidden_q + 1'b1;
    end

    assign fails_o[kind] = {4{started}} &
        {valid && count_q == '0, valid && data != entries_q[0], hidden_q == 2'd3,
        !room && count_q <= 3'(Depth - Margin)};
    assign covers_o[kind] = {2{started}} & {count_q > 3'(Depth), push && pop};
  end

endmodule
