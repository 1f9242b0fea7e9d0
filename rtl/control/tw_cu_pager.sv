// Makes control memory a direct-mapped cache of a text in the window, unless `text_words_i` is 0. It
// knows which page is in each place, and owns the way by which words are stored.
//
// The fetch unit stops at a word that is missing. That word may only follow a branch or a `break`, so
// nothing happens until every earlier word has left the pipeline. By then it is certain to run, and no
// word needs the page that it displaces. `resume_o` pulses once control memory holds it, or at once if
// its address is a fault.
//
// A place is empty from the start of a load to its last part, so a load may be cut short in any cycle.
module tw_cu_pager
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
#(
    parameter  int ControlWords = 4096,
    localparam int AddressBits  = $clog2(ControlWords)
) (
    input logic clk_i,
    input logic run_i,

    // From the host, while the CU rests
    input pc_t                    text_words_i,
    input logic                   new_text_i,      // empties every place, and serves as the reset
    input logic                   host_write_i,
    input logic [AddressBits-1:0] host_address_i,
    input logic [            2:0] host_part_i,
    input logic [           31:0] host_data_i,

    // The fetch unit: see tw_cu_fetch
    input  text_word_t next_i,
    output logic       resident_o,  // of next_i, within the cycle
    output pc_t        end_o,       // the first word that is outside
    input  logic       missing_i,
    /* verilator lint_off UNUSEDSIGNAL */  // Only where the word lies is of interest.
    input  fetched_t   word_i,
    /* verilator lint_on UNUSEDSIGNAL */
    output logic       resume_o,

    // The rest of the pipeline
    input logic drained_i,  // no word is in the decode or issue stage
    input logic stopped_i,

    // The I/O controller: see tw_dma_pages
    output logic              page_wanted_o,
    output text_word_t        page_o,
    input  logic              part_valid_i,
    input  logic       [31:0] part_i,

    // Control memory
    output logic                   write_o,
    output logic [AddressBits-1:0] write_address_o,
    output logic [            2:0] write_part_o,
    output logic [           31:0] write_data_o
);

  localparam int WordBits = $clog2(page_words(ControlWords));
  localparam int Places = ControlWords >> WordBits;
  localparam logic [2:0] LastPart = 3'd4;
  // From a page's last part to a read that sees it
  localparam int StoreCycles = 4;

  typedef struct packed {
    logic [TextBits-1:AddressBits] tag;
    logic [AddressBits-1:WordBits] place;
    logic [WordBits-1:0]           word;
  } split_t;

  // When to load. The last word to issue has reached `stopped_i` two cycles after it left that stage.

  logic [1:0] waited_q;
  logic [StoreCycles-1:0] storing_q;
  logic serving_q, starts, faults, page_ends;
  logic [2:0] part_q;
  split_t load_q;

  assign starts = missing_i && waited_q[1] && !stopped_i && !serving_q;
  assign faults = word_i.outside || word_i.wild;
  assign page_ends = page_wanted_o && part_valid_i && part_q == LastPart && load_q.word == '1;
  assign resume_o = storing_q[StoreCycles-1];
  assign page_o = {load_q.tag, load_q.place, WordBits'(0)};

  always_ff @(posedge clk_i) begin
    waited_q <= missing_i && drained_i ? {waited_q[0], 1'b1} : '0;
    serving_q <= run_i && (starts || (serving_q && !resume_o));
    page_wanted_o <= run_i && (starts ? !faults : page_wanted_o && !page_ends);
    storing_q <= run_i ? {storing_q[StoreCycles-2:0], page_ends || (starts && faults)} : '0;

    if (!serving_q) begin
      load_q <= {word_i.pc[TextBits-1:WordBits], WordBits'(0)};
      part_q <= '0;
    end else if (part_valid_i) begin
      part_q <= part_q == LastPart ? '0 : part_q + 1'b1;
      if (part_q == LastPart) load_q.word <= load_q.word + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    write_o <= page_wanted_o ? part_valid_i : host_write_i;
    write_address_o <= page_wanted_o ? {load_q.place, load_q.word} : host_address_i;
    write_part_o <= page_wanted_o ? part_q : host_part_i;
    write_data_o <= page_wanted_o ? part_i : host_data_i;
  end

  // What is where

  (* ram_style = "distributed" *) logic [TextBits-1:AddressBits] tags[Places];
  logic [Places-1:0] filled_q;
  logic paged_q, loaded_q;
  /* verilator lint_off UNUSEDSIGNAL */  // All words of a page share their fate.
  split_t next;
  /* verilator lint_on UNUSEDSIGNAL */

  always_ff @(posedge clk_i) begin
    if (page_wanted_o) tags[load_q.place] <= load_q.tag;
    for (int place = 0; place < Places; place++) begin
      if (new_text_i) filled_q[place] <= 1'b0;
      else if ((page_wanted_o || loaded_q) && 32'(load_q.place) == place) filled_q[place] <= !page_wanted_o;
    end
    loaded_q <= page_ends;
    paged_q <= text_words_i != '0;
    end_o <= paged_q ? text_words_i : pc_t'(ControlWords);
  end

  assign next = next_i;
  assign resident_o = !paged_q || (filled_q[next.place] && tags[next.place] == next.tag);

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) run_i && part_valid_i |-> page_wanted_o)
  else $error("a part came that nobody asked for");
  assert property (@(posedge clk_i) run_i && serving_q |-> missing_i && drained_i)
  else $error("the pipeline moved during a load");
`endif

endmodule
