// Checks the stream's framing, and gives each frame a free buffer. A frame that is not as set is
// reported by a pulse and abandoned, and capture goes on with the next start of frame.
module tw_video_frames (
    input logic clk_i,
    input logic rst_ni,

    // The settings
    input logic        enable_i,
    input logic [15:0] width_i,
    input logic [15:0] height_i,

    // The oldest pixel, which pop_o takes
    input  logic valid_i,
    input  logic starts_frame_i,
    input  logic ends_line_i,
    input  logic follows_loss_i,  // pixels before this one were lost
    output logic pop_o,

    // The writer: see tw_video_writer
    input  logic writer_ready_i,
    input  logic writer_idle_i,
    input  logic writer_error_i,
    output logic open_o,
    output logic push_o,
    output logic close_o,
    output logic filling_o,       // the buffer

    // The host: whole frames, and a pulse for each that was lost
    output logic        ready_o,
    output logic        oldest_o,   // the buffer
    output logic [31:0] number_o,
    input  logic        release_i,
    output logic        active_o,
    output logic        short_o,
    output logic        long_o,
    output logic        dropped_o,
    output logic        failed_o
);

  typedef enum logic [1:0] {
    SEEKING,
    CAPTURING,
    FINISHING,
    FINISHED    // the next pixel should start a frame
  } state_e;

  state_e state_q;
  logic [15:0] columns_left_q, rows_left_q;
  logic [31:0] starts_q, numbers_q[2];
  logic [1:0] full_q;
  logic failed_q, seeks, arrives, captures, breaks_off, misplaced_end, last_column, finishes, delivers;

  assign arrives = valid_i && writer_ready_i;
  assign seeks = enable_i && arrives && (state_q == SEEKING || state_q == FINISHED);
  assign open_o = seeks && starts_frame_i && !full_q[filling_o];

  // A start of frame that cuts this one off stays in the queue, for the next.
  assign breaks_off = state_q == CAPTURING && writer_ready_i &&
      (!enable_i || (valid_i && (starts_frame_i || follows_loss_i)));
  assign captures = open_o || (state_q == CAPTURING && arrives && !breaks_off);
  assign last_column = columns_left_q == 16'd1;
  assign misplaced_end = captures && ends_line_i != last_column;
  assign finishes = captures && ends_line_i && last_column && rows_left_q == 16'd1;
  assign delivers = state_q == FINISHING && writer_idle_i;

  assign push_o = captures;
  assign close_o = breaks_off || misplaced_end || finishes;
  assign pop_o = captures || seeks || (!enable_i && state_q == SEEKING);
  assign ready_o = full_q[oldest_o];
  assign number_o = numbers_q[oldest_o];
  assign active_o = enable_i || state_q != SEEKING || !writer_idle_i;

  always_ff @(posedge clk_i) begin
    short_o <= (misplaced_end && ends_line_i) || (breaks_off && enable_i && !follows_loss_i);
    long_o <= (misplaced_end && !ends_line_i) || (seeks && state_q == FINISHED && !starts_frame_i && !follows_loss_i);
    dropped_o <= (seeks && starts_frame_i && !open_o) || (breaks_off && enable_i && follows_loss_i) ||
        (seeks && state_q == FINISHED && follows_loss_i);
    failed_o <= delivers && failed_q;

    if (close_o || !(captures || state_q == CAPTURING)) {columns_left_q, rows_left_q} <= {width_i, height_i};
    else if (captures && last_column) {columns_left_q, rows_left_q} <= {width_i, rows_left_q - 1'b1};
    else if (captures) columns_left_q <= columns_left_q - 1'b1;

    failed_q <= writer_error_i || (failed_q && !open_o);
    if (open_o) numbers_q[filling_o] <= starts_q;

    if (!rst_ni) state_q <= SEEKING;
    else if (finishes) state_q <= FINISHING;
    else if (close_o) state_q <= SEEKING;
    else if (open_o) state_q <= CAPTURING;
    else if (delivers) state_q <= FINISHED;
    else if (state_q == FINISHED && (seeks || !enable_i)) state_q <= SEEKING;

    if (!enable_i) begin
      {starts_q, full_q, filling_o, oldest_o} <= '0;
    end else begin
      if (seeks && starts_frame_i) starts_q <= starts_q + 1'b1;
      if (delivers && !failed_q) {full_q[filling_o], filling_o} <= {1'b1, !filling_o};
      if (release_i && ready_o) {full_q[oldest_o], oldest_o} <= {1'b0, !oldest_o};
    end
  end

endmodule
