// Turns bytes into the words of a frame and back: SLIP framing, little-endian words, and a CRC-32.
module tw_link_framer
  import tw_link_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic        received_i,
    input  logic [ 7:0] byte_i,
    output logic        word_valid_o,  // a pulse; the frame's last word is its CRC
    output logic [31:0] word_o,
    output logic        frame_ends_o,  // a pulse
    output logic        frame_is_good_o,

    input  logic        word_valid_i,
    input  logic [31:0] word_i,
    input  logic        word_is_last_i,
    output logic        word_ready_o,
    output logic        send_o,
    output logic [ 7:0] byte_o,
    input  logic        ready_i
);

  logic escaped_q;
  logic [1:0] bytes_q;
  logic [31:0] received_crc_q;
  logic [7:0] data;

  assign data = !escaped_q ? byte_i : byte_i == EscapedEnd ? End : Escape;

  always_ff @(posedge clk_i) begin
    word_valid_o <= 1'b0;
    frame_ends_o <= received_i && byte_i == End;
    frame_is_good_o <= received_crc_q == CrcOfWholeFrame && bytes_q == '0;
    if (!rst_ni || (received_i && byte_i == End)) begin
      {escaped_q, bytes_q, received_crc_q} <= {1'b0, 2'd0, CrcStart};
    end else if (received_i) begin
      escaped_q <= byte_i == Escape;
      if (byte_i != Escape) begin
        {word_valid_o, bytes_q} <= 3'(bytes_q) + 1'b1;
        word_o <= {data, word_o[31:8]};
        received_crc_q <= next_crc(received_crc_q, data);
      end
    end
  end

  typedef enum logic [2:0] {
    IDLE,
    OPENING,
    BETWEEN_WORDS,
    DATA,
    LOADING_CRC,
    CRC,
    CLOSING
  } state_e;

  state_e state_q;
  logic [31:0] sending_q, sent_crc_q;
  logic [1:0] sent_q;
  logic last_q, escaping_q, special;

  assign special = sending_q[7:0] == End || sending_q[7:0] == Escape;
  assign word_ready_o = state_q == BETWEEN_WORDS;
  assign send_o = state_q inside {OPENING, DATA, CRC, CLOSING};

  always_comb begin
    if (state_q inside {OPENING, CLOSING}) byte_o = End;
    else if (!special) byte_o = sending_q[7:0];
    else if (!escaping_q) byte_o = Escape;
    else byte_o = sending_q[7:0] == End ? EscapedEnd : EscapedEscape;
  end

  always_ff @(posedge clk_i) begin
    case (state_q)
      IDLE: begin
        {sent_crc_q, sent_q, escaping_q} <= {CrcStart, 2'd0, 1'b0};
        if (word_valid_i) state_q <= OPENING;
      end
      OPENING: if (ready_i) state_q <= BETWEEN_WORDS;
      BETWEEN_WORDS: if (word_valid_i) {state_q, sending_q, last_q} <= {DATA, word_i, word_is_last_i};
      LOADING_CRC: {state_q, sending_q} <= {CRC, ~sent_crc_q};
      CLOSING: if (ready_i) state_q <= IDLE;
      default:
      if (ready_i) begin
        escaping_q <= special && !escaping_q;
        if (!special || escaping_q) begin
          sending_q <= sending_q >> 8;
          sent_q <= sent_q + 1'b1;
          sent_crc_q <= next_crc(sent_crc_q, sending_q[7:0]);
          if (sent_q == '1) state_q <= state_q == CRC ? CLOSING : last_q ? LOADING_CRC : BETWEEN_WORDS;
        end
      end
    endcase
    if (!rst_ni) state_q <= IDLE;
  end

endmodule
