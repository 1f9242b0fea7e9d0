// The pager and control memory, with any addresses, delays of the bus, aborts and new texts:
//
// - a word that is resident, or that the pager resumes at, has both halves of its own address. One arbitrary word
//   carries a mark to show that;
// - the pager acts only when fetch_proof allows it, and asks for the missing word's page unless that word faults;
// - during a run, control memory is written only while the pipeline waits for the pager.
//
// Control memory has two pages of two words here.
// Registers start at zero, but a run starts from whatever the last one left.
// With TextBits = 3.
module pager_proof
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
(
    input logic clk_i,
    input logic run_i, new_text_i, part_i, missing_i, drained_i, stopped_i, outside_i, wild_i,
    input text_word_t next_i, marked_i,
    output logic [4:0] fails_o,
    output logic [2:0] covers_o
);

  localparam int Mark = 7;  // a bit of each half

  // A run rests for a while before it starts. A new text moves the mark.

  logic started, run_q, new_text;
  logic [3:0] ran_q;
  text_word_t marked_q;

  proof_start u_start (.clk_i, .started_o(started));
  assign new_text = !started || (new_text_i && !run_q && ran_q == '0);

  always_ff @(posedge clk_i) begin
    ran_q <= {ran_q[2:0], run_q};
    run_q <= started && run_i && (run_q || ran_q == '0);
    if (new_text) marked_q <= marked_i;
  end

  // The pipeline, which holds still from the cycle in which the pager may act

  logic resume, missing, drained, loading_q, paging;
  logic [1:0] drained_q;
  fetched_t word, word_q;

  assign missing = missing_i || loading_q;
  assign drained = drained_i || loading_q;
  assign paging = loading_q || (run_q && missing && drained_q[1] && !stopped_i);
  assign word = loading_q ? word_q : '{'0, pc_t'(next_i), 1'b0, outside_i, wild_i};

  always_ff @(posedge clk_i) begin
    drained_q <= missing && drained ? {drained_q[0], 1'b1} : '0;
    loading_q <= run_q && paging && !resume;
    word_q <= word;
  end

  // The I/O controller

  logic wanted, part_valid, second_q, faults;
  logic [2:0] part_q;
  text_word_t page;

  assign part_valid = wanted && part_i;
  assign faults = word.outside || word.wild;

  always_ff @(posedge clk_i) begin
    if (!wanted) {second_q, part_q} <= '0;
    else if (part_valid) {second_q, part_q} <= part_q == 3'd4 ? 4'b1000 : {second_q, part_q + 1'b1};
  end

  // The design

  logic write, resident, checks_q, expected_q;
  logic [1:0] write_address;
  logic [2:0] write_part;
  logic [31:0] write_data;
  front_word_t front;
  array_op_t op;

  tw_cu_pager #(.ControlWords(4)) u_pager (
      .clk_i, .run_i(run_q), .text_words_i(pc_t'(2 ** TextBits)), .new_text_i(new_text), .host_write_i(1'b0),
      .host_address_i('0), .host_part_i('0), .host_data_i('0), .next_i, .resident_o(resident), .end_o(),
      .missing_i(missing), .word_i(word), .resume_o(resume), .drained_i(drained), .stopped_i, .page_wanted_o(wanted),
      .page_o(page), .part_valid_i(part_valid),
      .part_i(32'(part_q < 3'd2 && (page | text_word_t'(second_q)) == marked_q) << Mark), .write_o(write),
      .write_address_o(write_address), .write_part_o(write_part), .write_data_o(write_data)
  );

  tw_control_memory #(.ControlWords(4)) u_memory (
      .clk_i, .write_i(write), .write_address_i(write_address), .write_part_i(write_part), .write_data_i(write_data),
      .front_read_i(1'b1), .front_address_i(word.pc[1:0]), .front_o(front), .op_address_i(word.pc[1:0]), .op_o(op)
  );

  always_ff @(posedge clk_i) begin
    checks_q <= run_q && (loading_q ? resume && !faults : resident);
    expected_q <= word.pc == pc_t'(marked_q);
  end

  assign fails_o = {
    checks_q && front.scalar[Mark] != expected_q,
    checks_q && op[Mark] != expected_q,
    run_q && (wanted || resume) && !loading_q,
    run_q && wanted && (faults || page != {word.pc[TextBits-1:1], 1'b0}),
    run_q && (write || u_memory.store_q) && (!loading_q || resume)
  };
  assign covers_o = {checks_q && expected_q && marked_q[2], wanted && !run_q && second_q, run_q && resume && faults};

endmodule
