// Serves the host's requests over a serial line, one at a time: docs/integrate/board.md.
//
// A request takes effect only after all of it has passed its CRC. One that fails, or that arrives
// during another's answer, is ignored, and the host sends it again. A write that is repeated because
// its answer was lost is answered, but not done twice.
module tw_link
  import tw_link_pkg::*;
  import tw_isa_pkg::*;
#(
    parameter int ClocksPerBit = 20
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic line_i,
    output logic line_o,

    // One word at a time. All holds from the pulse of access_o to that of done_i.
    output logic        access_o,
    output logic        write_o,
    output logic        to_memory_o,
    output logic [31:0] address_o,
    output logic [31:0] wdata_o,
    input  logic        done_i,
    input  logic [31:0] rdata_i,
    input  logic        error_i
);

  logic received, send, ready, word_valid, frame_ends, frame_is_good, answer_valid, answer_ready;
  logic [7:0] received_byte, sent_byte;
  logic [31:0] word, answer_q;

  typedef enum logic [2:0] {
    LISTENING,
    ECHOING,
    FETCHING,
    ACCESSING,
    ANSWERING,
    CONCLUDING
  } state_e;

  state_e state_q;
  logic refused_q;

  tw_uart #(.ClocksPerBit(ClocksPerBit)) u_uart (
      .clk_i,
      .rst_ni,
      .line_i,
      .received_o(received),
      .byte_o    (received_byte),
      .line_o,
      .send_i    (send),
      .byte_i    (sent_byte),
      .ready_o   (ready)
  );

  tw_link_framer u_framer (
      .clk_i,
      .rst_ni,
      .received_i     (received),
      .byte_i         (received_byte),
      .word_valid_o   (word_valid),
      .word_o         (word),
      .frame_ends_o   (frame_ends),
      .frame_is_good_o(frame_is_good),
      .word_valid_i   (answer_valid),
      .word_i         (state_q == CONCLUDING ? 32'(refused_q) : answer_q),
      .word_is_last_i (state_q == CONCLUDING),
      .word_ready_o   (answer_ready),
      .send_o         (send),
      .byte_o         (sent_byte),
      .ready_i        (ready)
  );

  logic [31:0] words[512];
  logic [8:0] received_q, next_q;
  logic [15:0] last_number_q;
  header_t header_q;
  logic spoiled_q, is_last, is_repeat, ends_control_word;

  assign answer_valid = state_q inside {ECHOING, ANSWERING, CONCLUDING};
  assign write_o = header_q.write;
  assign to_memory_o = header_q.to_memory;
  assign is_last = next_q == 9'(header_q.words_m1) + 9'd3;
  assign is_repeat = header_q.write && header_q.number == last_number_q;
  // The unused addresses after a control word's five parts are skipped.
  assign ends_control_word = !to_memory_o && address_o >= 32'(REG_CONTROL_MEMORY) && address_o[4];

  always_ff @(posedge clk_i) begin
    if (word_valid && state_q == LISTENING) words[received_q] <= word;
    if (state_q == FETCHING) wdata_o <= words[next_q];
  end

  always_ff @(posedge clk_i) begin
    access_o <= state_q == FETCHING;
    if (frame_ends) begin
      {received_q, spoiled_q} <= '0;
    end else if (word_valid) begin
      received_q <= received_q + 1'b1;
      spoiled_q <= spoiled_q || state_q != LISTENING || received_q == '1;
    end

    case (state_q)
      LISTENING: begin
        if (word_valid && received_q == 9'd0) {header_q, answer_q} <= {word, word};
        if (word_valid && received_q == 9'd1) address_o <= word;
        next_q <= 9'd2;
        if (frame_ends && frame_is_good && !spoiled_q && header_q.reserved == '0 &&
            received_q == (header_q.write ? 9'(header_q.words_m1) + 9'd4 : 9'd3)) begin
          state_q <= ECHOING;
        end
      end
      ECHOING:
      if (answer_ready) begin
        state_q <= is_repeat ? CONCLUDING : FETCHING;
        refused_q <= is_repeat && refused_q;
        last_number_q <= header_q.number;
      end
      FETCHING: {state_q, next_q} <= {ACCESSING, next_q + 1'b1};
      ACCESSING:
      if (done_i) begin
        {answer_q, refused_q} <= {rdata_i, refused_q || error_i};
        address_o <= address_o + (ends_control_word ? 32'd16 : 32'd4);
        state_q <= !write_o ? ANSWERING : is_last ? CONCLUDING : FETCHING;
      end
      ANSWERING: if (answer_ready) state_q <= is_last ? CONCLUDING : FETCHING;
      default: if (answer_ready) state_q <= LISTENING;
    endcase

    if (!rst_ni) {state_q, received_q, spoiled_q, last_number_q, access_o} <= {LISTENING, 27'd0};
  end

endmodule
