// In skewed storage, a line of Side^2 pixels and a window of Side x Side have one pixel in every PE, wherever they lie,
// and it is the one that the macros of asm/lib/skew.inc address. This is about the layout's arithmetic, for every side.
module skew_proof (
    input logic clk_i,
    input logic [14:0] x_i, y_i,
    input logic [7:0] first_i, second_i,  // two pixels of it, in reading order
    output logic [2:0][1:0][1:0] fails_o,
    output logic [2:0][1:0] covers_o
);

  logic started;
  proof_start u_start (.clk_i, .started_o(started));

  for (genvar size = 0; size < 3; size++) begin : g_side
    localparam int Side = 4 << size, Pes = Side * Side;

    function automatic int unsigned pe_of(int unsigned x, int unsigned y);
      return (x + (y << $clog2(Side))) & (Pes - 1);
    endfunction

    for (genvar is_window = 0; is_window < 2; is_window++) begin : g_shape
      localparam int Width = is_window ? Side : Pes;
      int unsigned first, second, first_pe, second_pe, place;

      assign {first, second} = {32'(first_i) & (Pes - 1), 32'(second_i) & (Pes - 1)};
      assign first_pe = pe_of(x_i + (first & (Width - 1)), y_i + (first >> $clog2(Width)));
      assign second_pe = pe_of(x_i + (second & (Width - 1)), y_i + (second >> $clog2(Width)));
      assign place = (first_pe - x_i - (32'(y_i) << $clog2(Side))) & (Pes - 1);
      assign fails_o[size][is_window] = {2{started}} & {first != second && first_pe == second_pe, place != first};
      assign covers_o[size][is_window] = started && first < second && first_pe > second_pe;
    end
  end

endmodule
